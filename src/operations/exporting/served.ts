import { entry, scopeHeading, subjectHeading, title } from "../../export/markdown.js";
import type { Memory } from "../../model/memory.js";
import { fromScopeKey, type ScopeKey } from "../../model/scope.js";
import { ready } from "../../storage/work.js";
import { pushTo } from "../../util/maps.js";
import { withCurrentChecks } from "../checking/inspect.js";
import { type Call, timeZoneOf } from "../operation.js";
import { presentAll } from "../reading/present.js";
import { scan, selectAll } from "../reading/scan.js";
import { PAGE_SIZE } from "./everything.js";

/** By scope and subject, the `seq` of each served memory, newest first. No subject is the empty one. */
type Outline = Map<ScopeKey, Map<string, number[]>>;

const byName = <Value>(map: Map<string, Value>) => [...map].sort(([a], [b]) => a.localeCompare(b, "en"));

function outlineOf(call: Call): Promise<Outline> {
  return call.storage.read(function* (db) {
    const outline: Outline = new Map();
    yield* scan(db, call, { status: ["live"] }, (page) => {
      for (const { scope, subject, seq } of page) {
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

export async function* asMarkdown(call: Call): AsyncGenerator<string> {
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
