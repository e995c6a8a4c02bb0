import * as z from "zod";
import type { Memory } from "../../model/memory.js";
import { maySee, withoutOthersRequest, withoutPrivateReason } from "../../model/privacy.js";
import type { Extent, FullRecord, MemoryRecord } from "../../model/record.js";
import { fromScopeKey, projectOf, type ScopeKey } from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import { ready, type Work } from "../../storage/work.js";
import { pushTo } from "../../util/collections.js";
import { presentAll, scan, selectAll } from "../lookup.js";
import { type Call, defineOperation, isBeyondToken, timeZoneOf } from "../operation.js";
import { withCurrentChecks } from "../verify/inspect.js";
import { CSV_HEADER, csvRow, entry, scopeHeading, subjectHeading, title } from "./export-formats.js";
import { EXPORT_FORMATS, erasureLine, firstLine, lastLine, memoryLine, projectLine } from "./export-lines.js";

const PAGE_SIZE = 200;

/** A token exports what is its user's, and not what it only reads in a wider scope. */
function isExported(call: Call, record: MemoryRecord): boolean {
  return maySee(call, record) && (record.author !== null || !isBeyondToken(call, record.scope));
}

/** A pointer set by hand may lead nowhere, or into another scope. */
function* withSoundPointer(db: Reader, call: Call, full: FullRecord): Work<FullRecord> {
  const { record } = full;
  if (record.supersededBy === null) return full;
  const successor = yield* db.get(record.supersededBy);
  if (successor && maySee(call, successor)) return full;
  return { ...full, record: { ...record, supersededBy: null } };
}

function withoutOthersWords(call: Call, { record, events, ...rest }: FullRecord): FullRecord {
  return {
    ...rest,
    record: withoutOthersRequest(call, record),
    events: events.map((event) => withoutPrivateReason(call, record.scope, event)),
  };
}

/** No transaction stays open between pages, so a slow reader holds up no erasure. Each page is wound back to `until`. */
async function* fullRecordsUntil(call: Call, until: Extent): AsyncGenerator<FullRecord> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    const { fullRecords, next } = await call.storage.read(function* (db) {
      const page = yield* db.fullRecords(call.scope, until, from, PAGE_SIZE);
      const fullRecords: FullRecord[] = [];
      for (const full of page.filter(({ record }) => isExported(call, record)))
        fullRecords.push(yield* withSoundPointer(db, call, withoutOthersWords(call, full)));
      return { fullRecords, next: page[PAGE_SIZE - 1]?.record.seq };
    });
    yield* fullRecords;
    after = next;
  }
}

async function* asJsonLines(call: Call): AsyncGenerator<string> {
  const { scope } = call;
  const { until, projects, erasures } = await call.storage.read(function* (db) {
    return {
      until: yield* db.extent(),
      // A project's line names folders of this machine.
      projects: call.remote
        ? []
        : (yield* db.projects()).filter(({ id }) => scope === "all" || id === projectOf(scope)),
      // Nothing tells to which scope a fingerprint belongs.
      erasures: scope === "all" ? yield* db.erasures() : [],
    };
  });
  yield firstLine(scope);
  for (const project of projects) yield projectLine(project);
  for (const erasure of erasures) yield erasureLine(erasure);
  let count = projects.length + erasures.length;
  for await (const full of fullRecordsUntil(call, until)) {
    yield memoryLine(full);
    count++;
  }
  yield lastLine(count);
}

async function* asCsv(call: Call): AsyncGenerator<string> {
  const until = await call.storage.read((db) => db.extent());
  yield CSV_HEADER;
  for await (const { record } of fullRecordsUntil(call, until)) yield csvRow(record, call.now);
}

/** By scope and subject, the `seq` of each live memory, newest first. No subject is the empty one. */
type Outline = Map<ScopeKey, Map<string, number[]>>;

const byName = <Value>(map: Map<string, Value>) => [...map].sort(([a], [b]) => a.localeCompare(b, "en"));

function outlineOf(call: Call): Promise<Outline> {
  return call.storage.read(function* (db) {
    const outline: Outline = new Map();
    yield* scan(db, call, { status: ["live"] }, (page) => {
      for (const { scope, subject, seq } of page.filter((record) => isExported(call, record))) {
        const subjects = outline.get(scope) ?? new Map<string, number[]>();
        pushTo(subjects, subject ?? "", seq);
        outline.set(scope, subjects);
      }
      return ready(undefined);
    });
    return outline;
  });
}

/** Oldest first. What has been retired since the outline was made is left out. */
async function* memoriesOf(call: Call, newestFirst: number[]): AsyncGenerator<Memory> {
  for (let end = newestFirst.length; end > 0; end -= PAGE_SIZE) {
    const seqs = newestFirst.slice(Math.max(0, end - PAGE_SIZE), end);
    const page = await call.storage.read(function* (db) {
      return yield* presentAll(db, call, yield* selectAll(db, call, { status: ["live"], seqs }));
    });
    yield* await withCurrentChecks(call, page.reverse());
  }
}

async function* asMarkdown(call: Call): AsyncGenerator<string> {
  const timeZone = timeZoneOf(call);
  const outline = await outlineOf(call);
  yield title(call.now, timeZone);
  for (const [scope, subjects] of byName(outline)) {
    yield scopeHeading(fromScopeKey(scope));
    for (const [subject, seqs] of byName(subjects)) {
      yield `${subject && subjectHeading(subject)}\n`;
      for await (const memory of memoriesOf(call, seqs)) yield entry(memory, timeZone);
    }
  }
}

const WRITERS = { jsonl: asJsonLines, markdown: asMarkdown, csv: asCsv };

/** It does not count as a use of the memories, and erasing does not reach what it wrote. */
const exportText = defineOperation({
  input: z.strictObject({
    format: z
      .enum(EXPORT_FORMATS)
      .default("jsonl")
      .describe(
        "jsonl has every memory with its history, csv every memory without history, and markdown the live ones.",
      ),
  }),
  access: "anyone",
  async run({ format }, call): Promise<AsyncIterable<string>> {
    await call.usage.flush();
    return WRITERS[format](call);
  },
});

export { exportText as export };
