import type { Relation } from "../../model/succession.js";
import { verbOf } from "../clause.js";
import { isValue, type Word } from "../word.js";
import {
  areOfDifferentCases,
  circumstancesOf,
  contrast,
  haveOneVerb,
  haveOtherSubjects,
  lacking,
  purposesOf,
} from "./cases.js";
import { type Pair, SAME_CLAIM, SAME_PROPERTY, standing } from "./pair.js";

/** Whether one fact denies, in other words, what the other affirms. That is never sure. */
export function byRewordedDenial({ said, known, similarity }: Pair): Relation | undefined {
  const [a, b] = [said.clause, known.clause];
  const [denial, claim] = a.isDenial ? [said, known] : [known, said];
  const [denied, claimed] = [denial.clause.content, standing(claim)];
  const [onlyDenied, onlyClaimed] = [lacking(denied, claimed), lacking(claimed, denied)];
  const shared = lacking(denied, onlyDenied);
  if (shared.length === 0 || areOfDifferentCases(a, b)) return undefined;
  const isParallel = haveOneVerb(a, b) && verbOf(a)?.text !== "be";
  // "The API calls the worker" leaves open whether the worker calls the API.
  if (isParallel && contrast(a.subject, b.subject)) return undefined;
  if (onlyDenied.length === 0) {
    const deniesPredicate = lacking(shared, denial.clause.subject).length > 0;
    const isAboutIt = deniesPredicate || onlyClaimed.length <= 2 || similarity >= SAME_PROPERTY;
    return isAboutIt && onlyClaimed.length <= 3 * shared.length ? "conflicts" : undefined;
  }
  // A denial of one case, or of another value, leaves the claim standing.
  const narrowing = [...purposesOf(denial.clause), ...circumstancesOf(denial.clause)];
  const isOtherValue = (word: Word) => (onlyClaimed.length > 0 ? isValue(word) : word.sort !== "plain");
  if (onlyDenied.some((word) => isOtherValue(word) || narrowing.includes(word))) return undefined;
  if (haveOtherSubjects(a, b)) return undefined;
  if (onlyClaimed.length === 0)
    return a.isNews || (!isParallel && similarity >= SAME_CLAIM) ? "conflicts" : undefined;
  // With the verb unchanged, what differs is the thing denied: "eats fish", "does not eat pork".
  if (isParallel && !a.isNews) return undefined;
  const isMostlyShared = !isParallel && onlyClaimed.length <= 3 && shared.length > onlyDenied.length;
  const isClose =
    similarity >= (a.isNews && !isParallel ? SAME_PROPERTY : SAME_CLAIM) && onlyDenied.length <= 3;
  return isMostlyShared || isClose ? "conflicts" : undefined;
}
