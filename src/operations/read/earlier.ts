import { isLive } from "../../model/ageing.js";
import type { Warning } from "../../model/memory.js";
import { byNewest } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Filter, Reader, View } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { dayOf } from "../../text/dates/days.js";
import { shortened } from "../../text/display/values.js";
import { indexTerms, tellingTerms } from "../../text/terms.js";
import { wordingOf } from "../../text/wording.js";
import { headOfChain, selectAll } from "../lookup.js";
import { firstAdmitted, type Search } from "./search.js";

const MOST_VERSIONS = 4;
const LONGEST_QUOTE = 100;

/**
 * Widens a filter of live memories to those that were live once. A pinned fact has a past too. Nothing forgotten,
 * rejected, pending or archived comes back, and nor does an expired working note or hypothesis, or verbatim data.
 */
export function alsoEnded(filter: Filter): Filter {
  const pinned = filter.pinned || undefined;
  return { ...filter, pinned, status: ["live", "superseded", "expired"], onceBelieved: true };
}

/** The store cannot tell a mistake that was mended from a change that was entered as a correction. */
function* wasCorrected(db: Reader, record: MemoryRecord, successor: MemoryRecord | undefined): Work<boolean> {
  const last = (yield* db.events([record])).findLast(({ type }) => type === "superseded");
  if (!last) return false;
  return successor?.trigger === "correction" || /^corrected$| was restored$/.test(last.reason ?? "");
}

/** A successor that was said before it was recorded ended this one then. */
function* replacedAt(db: Reader, record: MemoryRecord, successor: MemoryRecord | undefined): Work<number> {
  const recorded = record.retiredAt ?? record.confirmedAt;
  const said = successor && (yield* db.firstSaid(successor.seq));
  return said !== undefined && said >= record.confirmedAt ? Math.min(said, recorded) : recorded;
}

function nameOf({ id, fact, instructionLike }: MemoryRecord): string {
  return instructionLike ? id : `${id}, ${JSON.stringify(shortened(fact, LONGEST_QUOTE))}`;
}

/** Says when a memory ended, and what took its place. */
function* endingOf(
  db: Reader,
  view: View,
  record: MemoryRecord,
  present: MemoryRecord | undefined,
  timeZone: string,
): Work<Warning> {
  const { state, expiresAt, endsByKind, supersededBy } = record;
  if (state !== "superseded") {
    const how = endsByKind ? "expired without being confirmed" : "expired";
    const when = expiresAt === null ? "" : ` on ${dayOf(expiresAt, timeZone)}`;
    const now = present ? ` In its place is ${nameOf(present)}.` : "";
    return { code: "no-longer-true", message: `No longer true: it ${how}${when}.${now}` };
  }
  const next = supersededBy === null ? undefined : yield* db.get(supersededBy);
  const [seen] = next
    ? yield* selectAll(db, view, { ...alsoEnded({ status: "all" }), seqs: [next.seq] })
    : [];
  const at = Math.min(yield* replacedAt(db, record, next), expiresAt ?? Number.POSITIVE_INFINITY);
  const end = `on ${dayOf(at, timeZone)}${seen ? ` by ${nameOf(seen)}` : ""}.`;
  return (yield* wasCorrected(db, record, next))
    ? { code: "corrected", message: `No longer true, and perhaps a mistake from the start: corrected ${end}` }
    : { code: "no-longer-true", message: `No longer true: superseded ${end}` };
}

/** To forget a fact is to forget its earlier wordings too. */
function* leadsToForgotten(db: Reader, record: MemoryRecord): Work<boolean> {
  return !["live", "superseded", "expired"].includes((yield* headOfChain(db, record)).state);
}

/** What is served in a memory's place, which a narrower scope may hold, and its versions that have ended. */
function* versionsOf(db: Reader, { view, filter }: Search, match: MemoryRecord) {
  const seqs = (yield* db.versions(match)).map(({ seq }) => seq);
  const versions = yield* selectAll(db, view, { ...alsoEnded(filter), seqs });
  const served = { ...alsoEnded(filter), status: ["live"] } as const;
  const [present] = [
    ...[match, ...versions].filter((record) => isLive(record, view.now)),
    ...(match.key !== null && view.scope !== "all" && (filter.key ?? match.key) === match.key
      ? yield* selectAll(db, view, { ...served, key: match.key })
      : []),
  ];
  return { present, ended: versions.filter((record) => !isLive(record, view.now)).sort(byNewest) };
}

/** "Before pnpm" asks for what did not have that word, where a later version has it. "Before lunch" finds none. */
function precedes(record: MemoryRecord, line: readonly MemoryRecord[], successor: string): boolean {
  const wanted = tellingTerms(successor);
  const names = ({ fact }: MemoryRecord) => {
    const terms = indexTerms(fact);
    return wanted.every((term) => terms.includes(term)) && !/\b(?:before|after|prior to)\b/i.test(fact);
  };
  return !names(record) && line.slice(0, line.indexOf(record)).some(names);
}

/**
 * For each match that has a past: the present fact, and then its earlier versions, latest first and each with its
 * `ending`. Of a long line, those are given that match, then the first and the latest.
 */
export function* withEarlierVersions(
  db: Reader,
  sought: Search,
  candidates: readonly MemoryRecord[],
  { successor, timeZone }: { successor: string | undefined; timeZone: string },
): Work<MemoryRecord[]> {
  const { view, filter, limit } = sought;
  const seqs = candidates.map(({ seq }) => seq);
  const matches = yield* firstAdmitted(db, view, alsoEnded(filter), seqs, limit);
  // Words that were said anew are still true.
  const known = new Set(matches.filter((one) => isLive(one, view.now)).map(({ fact }) => wordingOf(fact)));
  const given = new Map<number, MemoryRecord>();
  const seen = new Set<number>();
  for (const match of matches) {
    if (given.size >= limit) break;
    if (seen.has(match.seq)) continue;
    const { present, ended } = yield* versionsOf(db, sought, match);
    const line = present ? [present, ...ended] : ended;
    for (const { seq } of line) seen.add(seq);
    if (present) known.add(wordingOf(present.fact));

    const matching = matches.flatMap(({ seq }) => ended.filter((record) => record.seq === seq));
    const wanted = new Set([...ended.slice(0, 1), ...matching.slice(0, 2), ...ended.slice(-1), ...ended]);
    const chosen: MemoryRecord[] = [];
    for (const record of wanted) {
      if (chosen.length === MOST_VERSIONS) break;
      if (known.has(wordingOf(record.fact)) || (successor && !precedes(record, line, successor))) continue;
      if (!(yield* leadsToForgotten(db, record))) chosen.push(record);
    }
    const labelled = yield* mapInOrder(chosen.sort(byNewest), function* (record) {
      // Its pin has passed on.
      return { ...record, pinned: false, ending: yield* endingOf(db, view, record, present, timeZone) };
    });
    if (present && (labelled.length > 0 || present.seq === match.seq)) given.set(present.seq, present);
    for (const record of labelled) given.set(record.seq, record);
  }
  return [...given.values()];
}
