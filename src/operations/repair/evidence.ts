import { moodOf } from "../../checks/derive.js";
import { bearingsOf, isCaseOf, readFact, valuesOf } from "../../checks/evidence/reading.js";
import { lackedBy, settledBy, stillRestsOn } from "../../checks/evidence/settle.js";
import { placesOfName } from "../../checks/evidence/suggest.js";
import { groundsOf } from "../../checks/grounds.js";
import { endWritten } from "../../checks/locate.js";
import { hasWord } from "../../checks/symbols.js";
import type { AttachedCheck } from "../../model/attached-checks.js";
import { fails } from "../../model/attached-checks.js";
import { type Check, type FileCheck, namesIn } from "../../model/check.js";
import type { AttachedCitation, Citation } from "../../model/citation.js";
import { changeOf } from "../../model/citation.js";
import { folderOf } from "../../model/folder.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Call } from "../operation.js";
import type { Inspector } from "../verify/inspector.js";

// What a confirmation and a correction make of the doubts about a memory. Both look at the files before the store is locked.

/** What a confirmation brings: lines to add, and the changed citations that they make up for. */
export function evidenceForConfirming(
  call: Call,
  inspector: Inspector,
  record: MemoryRecord,
  given: readonly AttachedCitation[],
) {
  const files = inspector.ownFilesFor(record.scope);
  const root = files?.root;
  if (!files || root === undefined) return undefined;
  const offered = inspector.attach(given, files);
  const changed = record.citations?.filter(changeOf) ?? [];
  if (call.actor === "person") {
    const seeksAnew =
      offered.length === 0 && (changed.length > 0 || !record.citations?.length) && !record.verbatim;
    const addedCitations = seeksAnew ? groundsOf(record.fact, files, folderOf(record)).citations : offered;
    return {
      addedCitations,
      isUnwatched:
        changed.length > 0 && changed.length === record.citations?.length && !addedCitations?.length,
    };
  }
  const settled = settledBy(offered, changed, record.fact, root);
  // Lines that do not bear on it would only make it look well founded.
  const bearing = offered.filter((one) => bearingsOf(readFact(record.fact), one.text).size > 0);
  const isSettled = settled.length === changed.length;
  return {
    addedCitations: settled.length > 0 || isSettled ? bearing : [],
    settled,
    lacked: [...new Set(changed.flatMap((cited) => lackedBy(offered, cited, record.fact, root) ?? []))],
  };
}

function isStillClaimed({ check }: AttachedCheck, before: string, fact: string): boolean {
  const named = namesIn(check).flatMap(
    (name) =>
      (check.type === "path" ? endWritten(before, name) : hasWord(before, name) ? name : undefined) ?? [],
  );
  const values =
    check.type === "constant" || check.type === "count"
      ? readFact(before)
          .numbers.filter((one) => valuesOf(one).some((value) => isCaseOf(value, String(check.equals))))
          .map(({ text }) => text)
      : [];
  const tokens = [...named, ...values];
  return (
    tokens.length > 0 &&
    tokens.every((text) =>
      placesOfName(fact, text).some((offset) => moodOf(fact, { text, offset, isCode: true }) !== "void"),
    )
  );
}

/** The check with the new number, where an edit has put just one in place of the one that it held to. */
function withNewNumber({ check }: AttachedCheck, before: string, fact: string): FileCheck[] {
  if (check.type !== "constant" && check.type !== "count") return [];
  const numbersIn = (words: string) => readFact(words).numbers.map(({ value }) => Number.parseFloat(value));
  const [old, now] = [numbersIn(before), numbersIn(fact)];
  const equals = now[old.indexOf(Number(check.equals))];
  const isOnlyChange = old.length === now.length && old.filter((one, at) => one !== now[at]).length === 1;
  return isOnlyChange && equals !== undefined && equals !== Number(check.equals)
    ? [{ ...check, equals }]
    : [];
}

const subjectOf = (check: Check) => (check.type === "count" ? check.path : namesIn(check)[0]);

/** What the files deny of a fact's new words, as checks that fail. What the old words claimed unchecked stays so. */
export function deniedClaims(inspector: Inspector, old: MemoryRecord, fact: string) {
  const files = old.verbatim ? undefined : inspector.ownFilesFor(old.scope);
  if (!files) return [];
  const { checks: holding, falseAlready } = groundsOf(fact, files, folderOf(old));
  const attached = (check: Check, foundIn?: string) => ({ check, derived: true, vouched: false, foundIn });
  const derived = old.checks.filter((one) => one.derived);
  const isTiedAnew = ({ check }: AttachedCheck) =>
    holding.some((one) => one.check.type === check.type && subjectOf(one.check) === subjectOf(check));
  const claims: AttachedCheck[] = [
    ...falseAlready.filter(({ token }) => !hasWord(old.fact, token)).map(({ check }) => attached(check)),
    ...derived
      .filter((one) => isStillClaimed(one, old.fact, fact))
      .map((one) => attached(one.check, one.foundIn)),
    ...derived.flatMap((one) =>
      withNewNumber(one, old.fact, fact).map((check) => attached(check, one.foundIn)),
    ),
  ];
  return claims.flatMap((one) => {
    const { verdict } = inspector.findingOf(one, { ...old, fact });
    if (verdict?.result !== "fails" || isTiedAnew(one)) return [];
    // The write has given a notice of its own for these.
    const isTold = falseAlready.some(({ check }) => subjectOf(check) === subjectOf(one.check));
    return [{ one, evidence: verdict.evidence, isTold }];
  });
}

/**
 * The grounds that a correction takes over. A writer's citations stay while the new words rest on them. So do the
 * doubts, unless a person corrects it or the new citations settle them: rewording a fact must not clear it.
 */
export function groundsForCorrecting(
  call: Call,
  inspector: Inspector,
  old: MemoryRecord,
  { fact, citations = [] }: { fact: string; citations?: Citation[] | undefined },
) {
  const files = inspector.ownFilesFor(old.scope);
  const relied = (old.citations ?? []).filter((one) => stillRestsOn(one, old.fact, fact));
  const changed = relied.filter(changeOf);
  const settled =
    call.actor === "person" && !call.mends
      ? changed
      : files?.root
        ? settledBy(inspector.attach(citations, files), changed, fact, files.root)
        : [];
  return {
    failing:
      call.actor === "person" || call.mends
        ? []
        : old.checks
            .filter((one) => one.derived && fails(one) && isStillClaimed(one, old.fact, fact))
            .map(({ finding: _ofThisCall, ...one }) => one),
    citations: relied
      .filter((one) => (changeOf(one) ? !settled.includes(one) : !one.derived && citations.length === 0))
      .map(({ followed: _ofThisCall, ...one }) => one),
  };
}
