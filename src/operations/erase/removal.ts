import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Erasure } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { withPredecessors } from "../../model/lineage.js";
import type { EventRecord, MemoryRecord } from "../../model/record.js";
import { enclosingScopes, type HandleScope, type ScopeKey } from "../../model/scope.js";
import type { Reader, Storage, Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import {
  contentMarks,
  fingerprint,
  fingerprintsOfSpan,
  ofLineage,
  ofOneMemory,
  ofScope,
  ofSlot,
  possibleSpansIn,
  reachesOf,
  redactRecord,
  redactText,
  type SpanFinder,
  shapeOf,
} from "../../text/redaction.js";
import { groupBy } from "../../util/collections.js";
import { scan } from "../lookup.js";
import { indexEntryOf } from "../write/draft.js";

export type Blank = Pick<Erasure, "at" | "key">;

export function* blankErasure(db: Reader, at: number): Work<Blank> {
  const [key = randomBytes(32).toString("base64url")] = yield* db.erasureKeys();
  return { at, key };
}

export function erasureOf(blank: Blank, kind: Erasure["kind"], fingerprints: readonly string[]): Erasure {
  return { ...blank, id: randomUUID(), kind, span: null, fingerprints: [...new Set(fingerprints)] };
}

/** One for each way in which the text's accents can be encoded. */
export function erasuresOfText(blank: Blank, text: string, reach: readonly string[]): Erasure[] {
  return [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])].map((form) => ({
    ...erasureOf(blank, "text", fingerprintsOfSpan(blank.key, reach, form)),
    span: shapeOf(form),
  }));
}

const MOST_NAMED = 5;

export function someOf(ids: readonly string[]): string {
  return (
    ids.slice(0, MOST_NAMED).join(", ") +
    (ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : "")
  );
}

interface Rewrite {
  record: MemoryRecord;
  /** The reasons in its history that change. */
  reasons: [before: string, after: string][];
}

/** What erasures take out of one database. */
export interface Removal {
  deletes: MemoryRecord[];
  rewrites: Rewrite[];
}

const NEVER = Number.NEGATIVE_INFINITY;

/**
 * Knows the memories and the spans that some erasures took, by their fingerprints.
 * The fingerprints' key is in the store, so whoever has the store can test a guess at an erased text, but cannot read it.
 */
export class Recogniser {
  /** When each fingerprint was last erased. */
  readonly #known: Map<string, number>;
  readonly #keys: string[];
  readonly #shapes;
  readonly #scopes = new Map<string, number>();

  constructor(erasures: readonly Erasure[]) {
    this.#known = new Map(erasures.flatMap(({ fingerprints, at }) => fingerprints.map((one) => [one, at])));
    this.#keys = [...new Set(erasures.flatMap(({ key, kind }) => (kind === "text" ? [] : [key])))];
    this.#shapes = erasures.flatMap(({ key, span }) => (span ? [{ key, ...span }] : []));
  }

  get knowsSpans(): boolean {
    return this.#shapes.length > 0;
  }

  /** `NEVER` if none of them was. */
  #erasedAt(fingerprintsFor: (key: string) => string[]): number {
    return Math.max(
      NEVER,
      ...this.#keys.flatMap(fingerprintsFor).map((one) => this.#known.get(one) ?? NEVER),
    );
  }

  // A key or a scope may be used again by a store that never learnt of the erasure, such as one made anew.
  knowsLineage(record: MemoryRecord): boolean {
    return (
      this.#erasedAt((key) => [ofLineage(key, record)]) > NEVER ||
      this.#erasedAt((key) => ofSlot(key, record)) >= record.createdAt
    );
  }

  #scopeErasedAt(scope: ScopeKey): number {
    const at =
      this.#scopes.get(scope) ??
      this.#erasedAt((key) => enclosingScopes(scope).map((one) => ofScope(key, one)));
    this.#scopes.set(scope, at);
    return at;
  }

  knows(record: MemoryRecord): boolean {
    const { scope, author, createdAt } = record;
    return (
      Math.max(this.#scopeErasedAt(scope), this.#scopeErasedAt(author ?? scope)) >= createdAt ||
      this.#erasedAt((key) => [ofOneMemory(key, record), ...contentMarks(key, record)]) > NEVER
    );
  }

  /** A request goes with its author, as a pending write does. */
  knowsRequest({ request }: MemoryRecord): boolean {
    return request?.author !== undefined && this.#scopeErasedAt(request.author) >= request.at;
  }

  rewriteOf(before: MemoryRecord, events: readonly EventRecord[]): Rewrite[] {
    const find: SpanFinder = (text) =>
      possibleSpansIn(text, this.#shapes, reachesOf(before)).filter(({ fingerprints }) =>
        fingerprints.some((one) => this.#known.has(one)),
      );
    const key = this.#shapes[0]?.key ?? "";
    const kept = this.knowsRequest(before) ? { ...before, request: null } : before;
    const record = redactRecord(kept, find, (slot) => fingerprint(key, "tag", slot).slice(0, 6));
    const reasons = events.flatMap(({ reason }): Rewrite["reasons"] =>
      reason && find(reason).length > 0 ? [[reason, redactText(reason, find)]] : [],
    );
    return reasons.length > 0 || !isDeepStrictEqual(before, record) ? [{ record, reasons }] : [];
  }
}

/** Finds what these erasures would take from a database that they have not been applied to. */
export function* removalFor(
  db: Reader,
  erasures: readonly Erasure[],
  scope: HandleScope = "all",
): Work<Removal> {
  const recogniser = new Recogniser(erasures);
  const deletes = new Map<string, MemoryRecord>();
  const rewrites: Rewrite[] = [];
  if (erasures.length === 0) return { deletes: [], rewrites };
  yield* scan(db, { scope, now: 0 }, { status: "all", alsoPrivate: true }, function* (page) {
    const events = groupBy(recogniser.knowsSpans ? yield* db.events(page) : [], ({ memoryId }) => memoryId);
    for (const record of page) {
      if (deletes.has(record.id)) continue;
      if (recogniser.knowsLineage(record)) {
        for (const version of withPredecessors([record], yield* db.versions(record)))
          if (version.scope === record.scope) deletes.set(version.id, version);
      } else if (recogniser.knows(record)) deletes.set(record.id, record);
      else if (recogniser.knowsSpans || recogniser.knowsRequest(record))
        rewrites.push(...recogniser.rewriteOf(record, events.get(record.id) ?? []));
    }
  });
  return {
    deletes: [...deletes.values()].sort((a, b) => a.seq - b.seq),
    rewrites: rewrites.filter(({ record }) => !deletes.has(record.id)).reverse(),
  };
}

/** Leaves the bytes in free pages and the log: `Storage.scrub` must follow. */
export function* carryOut(
  db: Writer,
  erasures: readonly Erasure[],
  { deletes, rewrites }: Removal,
): Work<void> {
  for (const record of deletes) yield* db.delete(record);
  const at = erasures.at(-1)?.at ?? 0;
  for (const { record, reasons } of rewrites) {
    yield* db.rewrite(record, indexEntryOf(record), { type: "redacted", at, actor: "person", reason: null });
    // A tie holds a digest of the old words, and perhaps a file's name.
    for (const tie of yield* db.importTiesOf(record.id)) yield* db.deleteImportTie(tie);
    for (const [before, after] of reasons) yield* db.rewriteReason(record, before, after);
  }
  for (const erasure of erasures) yield* db.addErasure(erasure);
}

/** Of these erasures, those that were made after this database was copied, or in another store. */
export function* missingFrom(db: Reader, erasures: readonly Erasure[]): Work<Erasure[]> {
  const applied = new Set((yield* db.erasures()).map(({ id }) => id));
  return erasures.filter(({ id }) => !applied.has(id));
}

/** Brings a copy of a store up to date with these erasures. `Storage.scrub` must follow. */
export function* replayErasures(db: Writer, erasures: readonly Erasure[]): Work<Removal> {
  const missing = yield* missingFrom(db, erasures);
  const removal = yield* removalFor(db, missing);
  yield* carryOut(db, missing, removal);
  return removal;
}

/** Takes the bytes of earlier erasures out of the store's files, if any are left. Gives what kept it from that. */
export async function finishErasing(storage: Storage): Promise<StilltrueError | undefined> {
  try {
    if ((await storage.read((db) => db.unscrubbedErasures())).length > 0) await storage.scrub();
    return undefined;
  } catch (error) {
    if (error instanceof StilltrueError) return error;
    throw error;
  }
}
