import { hasForeignMarks, showsEnglish } from "./language.js";
import { BAN, DO_NOT } from "./negation.js";
import { anyOf, caseless, wordPattern } from "./patterns.js";

const DUTY =
  wordPattern(`must should shall ought (?:has|have|needs?)~to required? requires mandatory always never
  ${DO_NOT} ${BAN} (?:may|can)~(?:not|only) cannot can['’]t allowed permitted supposed~to meant~to is~to~(?:be|stay)
  stays? remains? at~(?:most|least) no~(?:more|fewer|less)~than pinned locked frozen
  on~purpose deliberate(?:ly)? intentional(?:ly)? by~design because policy rule agreed decided chose wants? prefer(?:s|red)?`);

/** English has no mark for an order but the bare verb at the start of a clause. These are the verbs that fix a value. */
const ORDER = caseless`(?:^|[.;:!—]|\s-)[\s*_>]*(?:please |only )?${anyOf(
  "use keep stay pin stick set limit cap target require ensure make hold leave maintain enforce lock restrict allow give",
)}\s`;

const ENGLISH = wordPattern("the is are and of to for with by on at from has have uses it its our we");

/** The sentence model is too unsure of short technical sentences, so only grammar counts. "In" is also German, Dutch and Italian. */
const readsAsEnglish = (prose: string) =>
  ENGLISH.test(prose) || showsEnglish(prose) || (/ in /.test(prose) && !hasForeignMarks(prose));

/** Whether a sentence says what should be, and not only what is. It errs towards yes. */
export function prescribes(fact: string): boolean {
  const prose = fact.slice(0, 4000).replace(/`[^`]*`/g, "¤");
  if (DUTY.test(prose) || ORDER.test(prose)) return true;
  // A duty in another language would go unread.
  const plainWords = prose.match(/(?<!\S)\p{Ll}{2,}(?!\S)/gu) ?? [];
  const isOtherLanguage =
    (plainWords.length > 2 && !readsAsEnglish(prose) && !/[:|—]| - /.test(prose)) ||
    /(?![a-zA-Z])\p{L}/u.test(prose);
  return isOtherLanguage;
}
