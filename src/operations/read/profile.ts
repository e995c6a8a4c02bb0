import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey, type ScopeKey, scopesSeenFrom, toScopeKey } from "../../model/scope.js";
import { MODEL_DIMENSIONS, MODEL_NAME } from "../../search/embedders/embedder.js";
import { isPackedBlank, toUnitLength, unpack } from "../../search/vectors.js";
import type { Reader, Storage } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { mapInOrder } from "../../storage/work.js";
import { sentencesOf } from "../../text/sentences.js";
import { sortOf } from "../../text/speech/sorts.js";
import { BoundedCache } from "../../util/collections.js";
import * as field from "../input/fields.js";
import { presentAll } from "../lookup.js";
import { type Call, defineOperation, requireOneUser } from "../operation.js";
import { withCurrentChecks } from "../verify/inspect.js";
import { readingAs } from "./filters.js";
import { firstAdmitted } from "./search.js";

// The user's standing facts, whatever is asked and however they were stored. Events are left to the query.
// A writer can set a memory's place with `metadata: { weight: "vital" }` or `"standing"`.

/** A rank above this is of what must never be got wrong. Below it come who they are and what they prefer. */
const VITAL = 2;
const LEAST_VITAL = 0.12;
const LEAST_STANDING = 0.4;
const LONGEST_FACT = 1000;

const mayStand = ({ fact, kind, tier, verbatim }: MemoryRecord) =>
  tier === "durable" && !verbatim && fact.length <= LONGEST_FACT && kind !== "hypothesis";

/** 0 if it has no place in the profile. */
function rankOf(record: MemoryRecord, packed: Buffer | undefined): number {
  if (!mayStand(record)) return 0;
  const { fact, kind, metadata } = record;
  const vector = packed && !isPackedBlank(packed) ? toUnitLength(unpack(packed)) : undefined;
  const { vital, standing } = sortOf(fact, vector);
  // A language model has weighed what it learned, in whatever language.
  if (metadata.weight === "vital") return VITAL + 1 + vital;
  const parts = sentencesOf(fact);
  const mostVital = Math.max(
    vital,
    ...(parts.length > 1 ? parts.map((part) => sortOf(part).vital - LEAST_VITAL) : []),
  );
  if (mostVital >= LEAST_VITAL) return VITAL + mostVital;
  if (metadata.weight === "standing" || kind === "preference") return 1 + standing / 2;
  return metadata.weight !== "episode" && vital + standing >= LEAST_STANDING ? vital + standing : 0;
}

interface Ranked {
  record: MemoryRecord;
  rank: number;
}

function* ranked(db: Reader, records: readonly MemoryRecord[]): Work<Ranked[]> {
  const vectors = yield* db.packedVectors(
    `${MODEL_NAME}/${MODEL_DIMENSIONS}`,
    records.map(({ seq }) => seq),
  );
  return records.map((record) => ({ record, rank: rankOf(record, vectors.get(record.seq)) }));
}

/** What has been ranked in one scope, in any status. A memory's words do not change, so only new ones need be read. */
interface Known {
  upTo: number;
  /** By `seq`, of those that have a place. */
  ranks: Map<number, number>;
}

const MOST_KEPT = 500_000;
const known = new WeakMap<Storage, BoundedCache<Known>>();

/** The first page is read each time, since writers may commit out of order. */
const [FIRST_PAGE, PAGE] = [20, 500];

async function ranksIn({ storage, now }: Call, scope: ScopeKey): Promise<Map<number, number>> {
  const cache = known.get(storage) ?? new BoundedCache<Known>(MOST_KEPT);
  known.set(storage, cache);
  const { upTo, ranks } = cache.get(scope) ?? { upTo: 0, ranks: new Map<number, number>() };
  let latest = 0;
  for (let before: number | undefined, limit = FIRST_PAGE; ; limit = PAGE) {
    const page = { limit, before };
    const found = await storage.read(function* (db) {
      return yield* ranked(db, yield* db.select({ scope: "all", now }, { status: "all", scope }, page));
    });
    for (const { record, rank } of found) if (rank > 0) ranks.set(record.seq, rank);
    latest ||= found[0]?.record.seq ?? 0;
    before = found[limit - 1]?.record.seq;
    if (before === undefined || before <= upTo) break;
  }
  cache.set(scope, { upTo: latest, ranks }, ranks.size + 1);
  return ranks;
}

const SHOWN = { status: ["live"], pinned: false } as const;

/** With a user, only what is that user's own. */
function scopesOfUser({ scope }: Call): ScopeKey[] {
  if (scope === "all") return [];
  const hasUser = (key: ScopeKey) => {
    const one = fromScopeKey(key);
    return one !== "shared" && one.user !== undefined;
  };
  const seen = scopesSeenFrom(scope);
  return seen.some(hasUser) ? seen.filter(hasUser) : seen;
}

const MOST_HEIRS = 20;

/** "I moved from Leeds to Bristol" reads as an event, but it takes the place of "I live in Leeds". */
function* heirsAmong(db: Reader, call: Call, seqs: readonly number[]): Work<Ranked[]> {
  const replaced = yield* firstAdmitted(
    db,
    call,
    { status: ["superseded"], onceBelieved: true },
    seqs,
    MOST_HEIRS,
  );
  const versions = yield* mapInOrder(replaced, (record) => db.versions(record));
  const later = [...new Set(versions.flat().map(({ seq }) => seq))];
  const heirs = yield* firstAdmitted(db, call, SHOWN, later, MOST_HEIRS);
  return heirs.filter(mayStand).map((record) => ({ record, rank: LEAST_STANDING }));
}

/** The live memories of the profile, most needed first, and the ids of the vital ones. */
export async function profileOf(
  call: Call,
  most: number,
): Promise<{ records: MemoryRecord[]; vital: Set<string> }> {
  const candidates: [seq: number, rank: number][] = [];
  for (const scope of scopesOfUser(call)) for (const one of await ranksIn(call, scope)) candidates.push(one);
  const seqs = candidates.sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([seq]) => seq);
  const best = await call.storage.read(function* (db) {
    // Ranked anew, since a vector may have come or a text been redacted meanwhile.
    const read = yield* ranked(db, yield* firstAdmitted(db, call, SHOWN, seqs, 2 * most));
    const own = read.filter(({ rank }) => rank > 0);
    const heirs = yield* heirsAmong(db, call, seqs);
    return [...own, ...heirs.filter((heir) => !own.some(({ record }) => record.seq === heir.record.seq))];
  });
  const chosen = best.sort((a, b) => b.rank - a.rank || b.record.seq - a.record.seq).slice(0, most);
  return {
    records: chosen.map(({ record }) => record),
    vital: new Set(chosen.filter(({ rank }) => rank > VITAL).map(({ record }) => record.id)),
  };
}

const AGE_CODES = ["low-confidence", "likely-stale"];

/** The usual warnings of age tell a model not to rely on a fact. With an allergy, that is the dangerous mistake. */
export function asVital(memory: Memory): Memory {
  const isOld = memory.warnings.some(({ code }) => AGE_CODES.includes(code));
  const message = "Not confirmed for a long time. Go by it until the user says otherwise.";
  const others = memory.warnings.filter(({ code }) => !AGE_CODES.includes(code));
  return isOld ? { ...memory, warnings: [...others, { code: "low-confidence", message }] } : memory;
}

export interface ProfileResult {
  /** What must never be got wrong, such as an allergy. */
  vital: Memory[];
  /** Who the user is and what they prefer, most needed first. */
  standing: Memory[];
  /** These are in every `context`, whoever they are about. */
  pinned: Memory[];
}

export const profile = defineOperation({
  input: z.strictObject({
    scope: field.scope("shared").optional().describe("Whose it is, for a handle on all scopes."),
    limit: z
      .int()
      .min(1)
      .max(1000)
      .default(200)
      .describe("The most vital and standing facts to give, and the most pinned ones."),
  }),
  access: "anyone",
  async run({ scope, limit }, given): Promise<ProfileResult> {
    const call = readingAs(given, scope);
    if (scope !== undefined && call.scope !== "all" && toScopeKey(scope) !== toScopeKey(call.scope))
      throw new StilltrueError(
        "forbidden",
        "Only a handle on all scopes may read another scope's profile. Leave scope out.",
      );
    requireOneUser(call, "The profile");
    const { records, vital } = await profileOf(call, limit);
    const shown = await call.storage.read(function* (db) {
      const pinned = yield* db.select(call, { status: ["live"], pinned: true }, { limit });
      return yield* presentAll(db, call, [...records, ...pinned]);
    });
    const memories = await withCurrentChecks(given, shown);
    return {
      vital: memories.filter(({ id }) => vital.has(id)).map(asVital),
      standing: memories.filter(({ id, pinned }) => !pinned && !vital.has(id)),
      pinned: memories.filter(({ pinned }) => pinned),
    };
  },
});
