import * as z from "zod";
import { isLive } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import { whyHoldWrite } from "../../model/holding.js";
import type { Notice } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { fromScopeKey, type ScopeKey, scopesSeenFrom } from "../../model/scope.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { screenFields } from "../../text/screen/fields.js";
import { unknownRoleNotices } from "../../text/speech/messages.js";
import { wordingOf } from "../../text/wording.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { writeInput } from "../input/write.js";
import { oneOfEachCode } from "../notices.js";
import { type Call, defineOperation, requireOneUser } from "../operation.js";
import { type Transaction, transact } from "../transaction.js";
import { applyConfirmation } from "../write/apply.js";
import { commit } from "../write/commit.js";
import { type Draft, draftOf, indexEntryOf, scopeOfWrite } from "../write/draft.js";
import { earlierRepeats, refusalAsErased } from "../write/gather.js";
import { prepareAll } from "../write/prepare.js";
import { judgeWaiting } from "../write/relink.js";
import { type Reading, readOwnWords, type Said } from "./own-words.js";
import { type Turn, turnsOf, unheardAmong, unreadableTimeNotice } from "./turns.js";

export interface LearnResult {
  /** What is new, in the order in which it was said. */
  learned: {
    /** Null in a dry run. */
    id: string | null;
    fact: string;
    /** It is pending until a person approves it. A dry run does not look at what it would replace, such as a pinned memory. */
    pending: boolean;
    /** The source that was given, then a mark by which the turn is recognised: `chat 41 #3fa9c1d207`. */
    source: string;
    /** The time of its turn, or of the call if the turn has none. */
    saidAt: string;
    expiresAt: string | null;
  }[];
  /** What was said and not learned, never with its words. The codes include `secret`, `personal-data`, `erased` and `outdated`. */
  skipped: { source: string; code: string; message: string }[];
  /** How many turns the user typed. */
  turns: number;
  /** `unread-language`, `unknown-role`, `unreadable-time`, and `turn-too-long` for a turn of over 20,000 characters. */
  notices: Notice[];
  dryRun: boolean;
}

type Outcome = LearnResult["learned"][number] | LearnResult["skipped"][number];
type Drafted = { draft: Draft; key: string | undefined };

const MOST_MESSAGES = 20_000;
/** Nobody types more. */
const LONGEST_TURN = 20_000;
/** For one call to the language model, and one commit. */
const MOST_AT_ONCE = { turns: 40, characters: 30_000 };

function batchesOf(turns: readonly Turn[]): Turn[][] {
  const batches: Turn[][] = [];
  let characters = 0;
  for (const turn of turns) {
    const batch = batches.at(-1);
    characters += turn.content.length;
    if (batch && batch.length < MOST_AT_ONCE.turns && characters <= MOST_AT_ONCE.characters) batch.push(turn);
    else {
      batches.push([turn]);
      characters = turn.content.length;
    }
  }
  return batches;
}

async function read(call: Call, scope: ScopeKey, turns: readonly Turn[]): Promise<Reading> {
  const byLlm = call.llm && (await (await import("./by-llm.js")).readByLlm(call, scope, turns));
  if (byLlm && "said" in byLlm) return byLlm;
  const { said, notices } = await readOwnWords(call, turns);
  return { said, notices: [...(byLlm?.notices ?? []), ...notices] };
}

function skippedFor(source: string, error: unknown): LearnResult["skipped"][number] {
  if (error instanceof StilltrueError) return { source, code: error.code, message: error.message };
  throw error;
}

function tryDraft({ turn, write, key, vector }: Said, call: Call): Drafted | Outcome {
  const { source, saidAt } = turn;
  const holdBecause =
    turn.unattested && "its coding agent does not record whether a person typed it or a program sent it";
  try {
    const input = parseInput(writeInput, {
      ...write,
      source,
      at: saidAt,
      origin: "user",
      trigger: "conversation-close",
    });
    return { key, draft: { ...draftOf(input, call), vector, isSaidAnew: !holdBecause, holdBecause } };
  } catch (error) {
    return skippedFor(source, error);
  }
}

/** A key that a model chose replaces and hides nothing. Where it is taken, the fact is linked to those that have it. */
function* withKey({ db, call }: Transaction, { draft, key }: Drafted): Work<Draft> {
  if (key === undefined) return draft;
  const { scope, fact } = draft.record;
  const onKey = yield* mapInOrder(scopesSeenFrom(fromScopeKey(scope)), (seen) => db.onKey(seen, key));
  const holders = onKey.flat().filter((one) => isLive(one, call.now));
  if (holders.every((one) => one.scope === scope && wordingOf(one.fact) === wordingOf(fact))) {
    const record = { ...draft.record, key };
    return { ...draft, record, entry: indexEntryOf(record, draft.statement) };
  }
  const linked = yield* mapInOrder(
    (yield* mapInOrder(holders, ({ id }) => db.links(id))).flat(),
    ({ queuedId }) => db.get(queuedId),
  );
  const rivals = [...holders, ...linked.filter((one) => one?.metadata.key === key)].flatMap((one) =>
    one?.scope === scope ? [one.id] : [],
  );
  return {
    ...draft,
    rulings: new Map([...(draft.rulings ?? []), ...rivals.map((id) => [id, "conflicts"] as const)]),
  };
}

function learnedOf({ record }: Draft, id: string | null, pending: boolean): Outcome {
  const { fact, source, confirmedAt, expiresAt } = record;
  return { id, fact, pending, source, saidAt: toIso(confirmedAt), expiresAt: toIso(expiresAt) };
}

function* store(tx: Transaction, drafted: Drafted): Work<Outcome[]> {
  const draft = yield* withKey(tx, drafted);
  const refusal = yield* refusalAsErased(tx.db, draft);
  if (refusal) return [skippedFor(draft.record.source, refusal)];
  const { outcome, memory } = yield* commit(tx, draft);
  if (outcome === "outdated") {
    const message = `A later memory, ${memory.supersededBy}, says otherwise, so this is kept only in its history.`;
    return [{ source: draft.record.source, code: "outdated", message }];
  }
  if (outcome !== "duplicate") return [learnedOf(draft, memory.id, outcome === "pending")];
  // Without a time of its own, the turn may be an old one that was passed in again, which confirms nothing.
  const [known, at] = [yield* tx.db.get(memory.id), draft.record.confirmedAt];
  if (known && isLive(known, tx.call.now) && draft.backdated && !draft.holdBecause && at > known.confirmedAt)
    yield* applyConfirmation(tx, known, { at, reason: "the user said it again" });
  return [];
}

async function storeAll(call: Call, drafted: readonly Drafted[]): Promise<Outcome[]> {
  const drafts = await prepareAll(
    call,
    drafted.map(({ draft }) => draft),
  );
  const ready = drafted.map((one, at) => ({ ...one, draft: drafts[at] ?? one.draft }));
  return (await transact(call, (tx) => mapInOrder(ready, (one) => store(tx, one)))).flat();
}

async function preview(call: Call, drafted: readonly Drafted[]): Promise<Outcome[]> {
  const outcomes = await call.storage.read((db) =>
    mapInOrder(drafted, function* ({ draft }) {
      const refusal = yield* refusalAsErased(db, draft);
      if (refusal) return [skippedFor(draft.record.source, refusal)];
      const why = draft.holdBecause ?? whyHoldWrite(call, draft.record, draft.record.instructionLike);
      const isKnown = (yield* earlierRepeats(db, draft)).some((one) => isLive(one, call.now));
      return isKnown ? [] : [learnedOf(draft, null, why !== undefined)];
    }),
  );
  return outcomes.flat();
}

function noticesOn(messages: readonly unknown[], turns: readonly Turn[]): Notice[] {
  const notices = unknownRoleNotices(messages);
  if (turns.some(({ content }) => content.length > LONGEST_TURN))
    notices.push({
      code: "turn-too-long",
      message: `A turn of over ${LONGEST_TURN} characters was not read, because it is probably pasted text.`,
    });
  if (turns.some(({ timestamp, saidAt }) => timestamp !== undefined && !saidAt))
    notices.push(unreadableTimeNotice("a turn"));
  return notices;
}

export const learn = defineOperation({
  input: z.strictObject({
    messages: z
      .array(z.unknown())
      .max(MOST_MESSAGES)
      .describe("A list of messages, such as { role, content }."),
    source: field
      .text(1900)
      .default("conversation")
      .describe("A name for the conversation. The source of each memory begins with it."),
    dryRun: z.boolean().default(false).describe("Shows what would be learned, and stores nothing."),
  }),
  access: "anyone",
  async run({ messages, source, dryRun }, given): Promise<LearnResult> {
    const scope = scopeOfWrite(given.scope, undefined, "durable");
    requireOneUser(given, "learn");
    screenFields({ source }, given);
    // Pasted text can look typed, so this has only an agent's rights. What is said of oneself rests on no files.
    const call: Call = { ...given, actor: "agent", learns: true, root: undefined };
    const turns = turnsOf(messages, source, call);
    const notices = noticesOn(messages, turns);
    const readable = turns.filter(({ content }) => content.length <= LONGEST_TURN);

    const outcomes: Outcome[] = [];
    for (const batch of batchesOf(await call.storage.read((db) => unheardAmong(db, call, scope, readable)))) {
      const reading = await read(call, scope, batch);
      notices.push(...reading.notices);
      const tried = reading.said.map((said) => tryDraft(said, call));
      const drafted = tried.filter((one) => "draft" in one);
      outcomes.push(...tried.flatMap((one) => ("draft" in one ? [] : [one])));
      if (drafted.length > 0) outcomes.push(...(await (dryRun ? preview : storeAll)(call, drafted)));
    }
    if (!dryRun && outcomes.length > 0) notices.push(...(await judgeWaiting(call, { scope })).notices);
    return {
      learned: outcomes.filter((one) => "fact" in one),
      skipped: outcomes.filter((one) => "code" in one),
      turns: turns.length,
      notices: oneOfEachCode([...notices, ...call.embeddings.takeNotices()]),
      dryRun,
    };
  },
});
