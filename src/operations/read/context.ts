import { posix } from "node:path";
import * as z from "zod";
import { confidenceOf } from "../../model/ageing.js";
import { isBorneOut } from "../../model/attached-checks.js";
import { bearsOn, folderOf } from "../../model/folder.js";
import type { Memory, Notice } from "../../model/memory.js";
import { toMemory } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import { byUrgency, type ReviewReason } from "../../model/review.js";
import { isWiderThanOwn } from "../../model/scope.js";
import type { Filter, Reader, View } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { SYSTEM_ZONE } from "../../text/dates/calendar.js";
import { startOfDay } from "../../text/dates/days.js";
import { relevantTo } from "../../text/relevance.js";
import { queryTerms, tellingTerms } from "../../text/terms.js";
import { DAY, startOfUtcDay } from "../../util/time.js";
import * as field from "../input/fields.js";
import { selectAll } from "../lookup.js";
import { type Call, defineOperation, isOneUsers, requireOneUser } from "../operation.js";
import { isForAgent } from "../review/parties.js";
import { queueEntry } from "../review/queue.js";
import { inspecting } from "../verify/inspect.js";
import { framed, type Profile, questionAbout, renderBlock, renderProfile } from "./block.js";
import { type Found, type Hit, withConflicts } from "./search.js";
import { searchFor } from "./time.js";
import { prepareQuery } from "./vectors.js";

/** A "yes" or a "no" settles these. The others need an operator's eye. */
const ANSWERABLE: readonly ReviewReason[] = ["conflict", "recheck", "low-confidence", "unconfirmed"];
const LONGEST_FACT = 300;

/** The ids of those that the user could be asked about, most urgent first. One user cannot speak for a wider scope. */
function* worthAsking(
  db: Reader,
  view: View,
  records: readonly MemoryRecord[],
  asOf: number,
): Work<string[]> {
  const own = records
    .filter((record) => !isBorneOut(record) || record.recheck !== null)
    .filter(
      ({ scope, fact, tier, verbatim }) =>
        tier === "durable" && !verbatim && fact.length <= LONGEST_FACT && !isWiderThanOwn(view.scope, scope),
    );
  const queued = yield* mapInOrder(own, (record) => queueEntry(db, record, asOf));
  return queued
    .map((entry) => ({ ...entry, reasons: entry.reasons.filter((reason) => ANSWERABLE.includes(reason)) }))
    .filter(({ reasons }) => reasons.length > 0)
    .sort(byUrgency)
    .map(({ record }) => record.id);
}

/** No line is shorter, so a budget bounds how many memories are worth reading. */
const FEWEST_TOKENS_A_LINE = 20;
const USUAL_TOKENS_A_LINE = 100;
const UNPINNED: Filter = { status: ["live"], pinned: false };

/** Something to ask the user about a memory that is old, of low confidence, due for a recheck or in conflict. */
export interface Question {
  /** The memory's id, which `answer` takes. */
  id: string;
  /** Such as: As of May 2027: “Lives in Lagos” Is that still true? */
  text: string;
}

export interface ContextResult {
  /** The block for the prompt. It stays the same all day while no memory changes. Empty if there is nothing to say, or no room. */
  text: string;
  /** How many matches were left out. With no query, how many of all live memories. */
  omitted: number;
  /** The memories that are in the text. */
  memories: Memory[];
  /** With `profile`: the same as two blocks. The first does not depend on the query, so a prompt cache can hold it. */
  parts?: { profile: string; rest: string };
  /** With `ask`, if one of the memories is due for review. It comes again until it is answered or dismissed. */
  question?: Question;
  notices: Notice[];
}

const MOST_CHANGED = 5;
const MOST_USED = 10;
const LATELY = 14 * DAY;
const IN_USE = 60 * DAY;

/** What is worth its tokens before anything has been asked: what has changed lately, and what is used most. */
function* openers(db: Reader, call: Call): Work<MemoryRecord[]> {
  const today = startOfUtcDay(call.now);
  const lasting = { ...UNPINNED, tier: "durable" } as const;
  const changed = yield* db.select(
    call,
    { ...lasting, replacingSince: today - LATELY },
    { limit: MOST_CHANGED },
  );
  const used = yield* db.mostUsed(call, lasting, today - IN_USE, MOST_USED);
  return [...changed, ...used].filter(({ verbatim }) => !verbatim);
}

/** The pinned facts and the matches, each with its rivals. */
function* contentsOf(
  db: Reader,
  call: Call,
  found: Found | undefined,
  exclude: ReadonlySet<string>,
  folders: readonly string[],
) {
  const pinned = (yield* selectAll(db, call, { status: ["live"], pinned: true })).reverse();
  const others =
    found?.records ?? (yield* openers(db, call)).filter((record) => bearsOn(folderOf(record), folders));
  const best = yield* withConflicts(db, call, [...pinned, ...others]);
  // Weaker matches do not take the place of excluded ones, since the prompt has the best answer already.
  const groups = best.filter((group) => group.some(({ record }) => !exclude.has(record.id)));
  const known = best.flat().length - groups.flat().length;
  return {
    groups,
    matched: found?.records ?? [],
    total:
      groups.length === 0 && found
        ? 0
        : pinned.length + (yield* countOthers(db, call, found?.matching(), best.flat())) - known,
  };
}

/** A conflicting memory comes along even if it matches no word, so it counts too. So does one that has ended. */
function* countOthers(db: Reader, call: Call, ranking: number[] | undefined, hits: Hit[]): Work<number> {
  const ended = hits.filter(({ record }) => record.ending).length;
  return (
    ended +
    (yield* db.count(call, { ...UNPINNED, seqs: ranking?.concat(hits.map(({ record }) => record.seq)) }))
  );
}

/** People call a folder by its last name: "the API" for packages/api. */
function isAbout(folder: string | undefined, folders: readonly string[], query: string): boolean {
  if (folder === undefined || bearsOn(folder, folders)) return true;
  const wordsOf = (text: string) =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `;
  return wordsOf(query).includes(wordsOf(posix.basename(folder)));
}

/** Confidence as of the morning keeps a block the same all day, and so keeps a prompt cache warm. */
async function presented(call: Call, groups: readonly Hit[][]) {
  const morning = startOfDay(call.now, call.timeZone ?? SYSTEM_ZONE);
  const inspect = await inspecting(
    call,
    groups.flat().map(({ record }) => record),
  );
  return {
    morning,
    records: groups.flat().flatMap(({ record }) => (record.ending ? [] : inspect(record))),
    memories: groups.map((group) =>
      group.map(({ record, rivals }) =>
        toMemory(inspect(record), rivals, call.now, confidenceOf(record, morning)),
      ),
    ),
  };
}

async function profileFor(call: Call, wanted: boolean | "if-own", maxTokens: number): Promise<Profile> {
  if (wanted === true) requireOneUser(call, "The profile");
  if (!wanted || !isOneUsers(call)) return { lines: [], shown: [] };
  const { asVital, profileOf } = await import("./profile.js");
  const { records, vital } = await profileOf(call, Math.max(1, Math.ceil(maxTokens / FEWEST_TOKENS_A_LINE)));
  const hits = await call.storage.read(function* (db) {
    const pinned = yield* selectAll(db, call, { status: ["live"], pinned: true });
    return { pinned: yield* withConflicts(db, call, pinned), own: yield* withConflicts(db, call, records) };
  });
  const [pinned, own] = [await presented(call, hits.pinned), await presented(call, hits.own)];
  return renderProfile({
    groups: own.memories.map((group) => group.map((one) => (vital.has(one.id) ? asVital(one) : one))),
    vital,
    pinned: pinned.memories.flat(),
    maxTokens,
    timeZone: call.timeZone ?? SYSTEM_ZONE,
  });
}

export const context = defineOperation({
  input: z.strictObject({
    query: z.preprocess(
      (query) => (typeof query === "string" && !query.trim() ? undefined : query),
      field.query.optional(),
    ),
    maxTokens: z
      .int()
      .min(0)
      .max(1_000_000)
      .default(1000)
      .describe("The most tokens that the text may take, by an estimate that errs on the high side."),
    limit: z.int().min(1).max(1000).optional().describe("The most matches to show, besides pinned facts."),
    exclude: z
      .array(field.id)
      .max(10_000)
      .default([])
      .describe("The ids of memories that the prompt has already."),
    ask: z
      .boolean()
      .default(false)
      .describe(
        "Adds one question for the user, if a memory is due for review. Pass it once in a conversation.",
      ),
    profile: z
      .union([z.boolean(), z.literal("if-own")])
      .default(false)
      .describe(
        "Adds the user's standing facts, whatever the query. On a store that others share, true needs a scope with a user, while if-own then gives no profile and no error.",
      ),
    strict: z
      .boolean()
      .default(false)
      .describe(
        "For a whole prompt as the query: searches by words alone, and shows only memories that share enough words with it.",
      ),
    folders: z
      .array(field.text(4096))
      .max(100)
      .default([])
      .describe(
        "The folders being worked in, relative to the root. Memories for other folders are left out, unless the query names those folders.",
      ),
  }),
  access: "anyone",
  async run(
    { query, maxTokens, limit, exclude, ask, profile: wanted, strict, folders },
    call,
  ): Promise<ContextResult> {
    const timeZone = call.timeZone ?? SYSTEM_ZONE;
    const profile = await profileFor(call, wanted, maxTokens);
    const known = new Set([...exclude, ...profile.shown.map(({ id }) => id)]);
    const most = limit ?? Math.ceil(maxTokens / FEWEST_TOKENS_A_LINE);
    const terms = (strict ? tellingTerms : queryTerms)(query ?? "");
    const { vector, notices = [] } =
      query && terms.length > 0 && !strict ? await prepareQuery(call, query) : {};
    const choose = (candidates: MemoryRecord[], topic = query ?? "") => {
      const here = candidates.filter((record) => isAbout(folderOf(record), folders, query ?? ""));
      return strict && topic ? relevantTo(topic, here) : here;
    };
    const sought = {
      view: call,
      filter: UNPINNED,
      query: {
        terms,
        text: strict ? undefined : query,
        vector,
        minSimilarity: call.embeddings.minSimilarity,
      },
      limit: Math.max(1, most),
      choose: strict || folders.length > 0 ? choose : undefined,
    };
    const search = await searchFor(call, query ?? "", {
      mayBeOver: true,
      room: Math.ceil(maxTokens / USUAL_TOKENS_A_LINE),
    });
    const read = (db: Reader, found?: Found) => contentsOf(db, call, found, known, folders);
    const { groups, matched, total } = await (query
      ? search(call.storage, sought, read)
      : call.storage.read(read));

    const { morning, records, memories } = await presented(call, groups);
    const settles =
      call.actor === "agent" ? records.filter((record) => isForAgent(call, record)).map(({ id }) => id) : [];
    const inProfile = matched.filter(({ id }) => profile.shown.some((memory) => memory.id === id));
    const askable = ask
      ? await call.storage.read((db) => worthAsking(db, call, [...inProfile, ...records], morning))
      : [];
    const { text, lines, shown, asked } = renderBlock({
      profile,
      groups: memories,
      total,
      isOpening: !query,
      settles,
      askable,
      maxTokens,
      timeZone,
    });
    const question = asked && { question: { id: asked.id, text: questionAbout(asked, timeZone) } };
    const ids = new Set(shown.map(({ id }) => id));
    call.usage.record(
      // Being shown with no query does not count as a use, or the most used would stay so for ever.
      [...inProfile, ...records.filter(({ id, pinned }) => ids.has(id) && (query || pinned))],
      call.now,
    );
    const parts = wanted && { parts: { profile: framed(profile.lines), rest: framed(lines) } };
    return {
      text,
      omitted: total - shown.length,
      memories: [...profile.shown, ...shown],
      ...parts,
      ...question,
      notices,
    };
  },
});
