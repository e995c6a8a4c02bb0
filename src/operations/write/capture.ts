import * as z from "zod";
import { statusOf } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import type { Kind, Notice } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { maySee } from "../../model/privacy.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey, scopesSeenFrom } from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import { mapInOrder, ready, type Work } from "../../storage/work.js";
import { relationOf } from "../../text/compare/relation.js";
import { isForeign } from "../../text/language.js";
import { screenFields } from "../../text/screen/fields.js";
import type { Cue } from "../../text/speech/cues.js";
import { unknownRoleNotices } from "../../text/speech/messages.js";
import { ownSpeech } from "../../text/speech/own-words.js";
import { type PlacedRemark, remarksOf } from "../../text/speech/remarks.js";
import { wordingOf } from "../../text/wording.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { writeInput } from "../input/write.js";
import { timeOf, unreadableTimeNotice } from "../learn/turns.js";
import { type Call, defineOperation } from "../operation.js";
import { transact } from "../transaction.js";
import { commit } from "./commit.js";
import { findNearby, LATEST } from "./compare.js";
import { type Draft, draftOf, indexEntryOf, scopeOfWrite } from "./draft.js";
import { refusalAsErased } from "./gather.js";
import { prepareAll } from "./prepare.js";

const MOST_REPEATS = 20;

/** Why a remark was not captured. Later releases may add codes. */
interface Objection {
  /** `known`: the same words are stored or pending. `outdated`: something later denies it. `ended`: it has expired by its own words. */
  code: "known" | "rejected" | "erased" | "outdated" | "ended" | "secret" | "personal-data" | (string & {});
  message: string;
  /** The memory that has the same words, or that denies it. */
  id?: string;
}

/** An old conversation is like an import: reading it again is not the person saying it anew. */
function* isErased(db: Reader, draft: Draft, scope: string): Work<boolean> {
  const asImport = { ...draft, record: { ...draft.record, scope, trigger: "import" as const } };
  return (yield* refusalAsErased(db, asImport)) !== undefined;
}

function asRepeatOf(stored: MemoryRecord, { record, backdated }: Draft, now: number): Objection | undefined {
  const { id } = stored;
  const status = statusOf(stored, now);
  if (status === "live") return { code: "known", id, message: `It is stored already, as ${id}.` };
  if (status === "pending") return { code: "known", id, message: `It is pending already, as ${id}.` };
  if (status === "rejected") return { code: "rejected", id, message: `A person rejected it, as ${id}.` };
  const isSaidAnew = backdated && record.confirmedAt > (stored.retiredAt ?? stored.createdAt);
  return isSaidAnew
    ? undefined
    : { code: "known", id, message: `It was stored as ${id}, which is ${status}.` };
}

/** What makes a draft a waste of a reviewer's time, if anything. `later` is what the user went on to say. */
function* objectionTo(
  db: Reader,
  call: Call,
  draft: Draft,
  later: readonly Draft[],
): Work<Objection | undefined> {
  const { record, statement } = draft;
  const scopes = scopesSeenFrom(fromScopeKey(record.scope));
  if ((yield* mapInOrder(scopes, (scope) => isErased(db, draft, scope))).includes(true))
    return { code: "erased", message: "A person has erased it." };

  const hasSameWords = ({ fact }: { fact: string }) => wordingOf(fact) === statement.wording;
  const candidates = yield* findNearby(db, call, draft, LATEST);
  const keyless = yield* mapInOrder(scopes, (scope) =>
    db.withText(indexEntryOf({ ...record, scope }, statement).textHash, MOST_REPEATS),
  );
  const keyed = yield* mapInOrder(candidates.filter(hasSameWords), ({ id }) => db.get(id));
  for (const stored of [...keyed, ...keyless.flat()]) {
    const isRepeat = stored && maySee(call, stored) && scopes.includes(stored.scope) && hasSameWords(stored);
    const objection = isRepeat && asRepeatOf(stored, draft, call.now);
    if (objection) return objection;
  }

  if (record.expiresAt !== null && record.expiresAt <= call.now)
    return { code: "ended", message: "By its own words it has expired already." };
  if (later.some((next) => relationOf(next.record, next.statement, record) === "denies"))
    return { code: "outdated", message: "The user said otherwise later in the conversation." };
  const newer = candidates.find(
    ({ id, relation, confirmedAt }) =>
      (draft.rulings?.get(id) ?? relation) === "denies" && confirmedAt > record.confirmedAt,
  );
  return newer && { code: "outdated", id: newer.id, message: `A later memory, ${newer.id}, says otherwise.` };
}

const WHY_HELD = "it was captured from a conversation";

export interface CaptureResult {
  /** In the order in which they were said. Each is pending until a person approves it, whoever made the call. */
  proposed: {
    /** Null in a dry run. */
    id: string | null;
    /** One sentence of at most 400 characters, in the user's words. */
    fact: string;
    kind: Kind;
    /** What marked the sentence as worth keeping. */
    cue: Cue;
    /** The source that was given, and the place in it: `chat 41, message 3`. */
    source: string;
    /** The time of its message, or of the call if the message has none. */
    saidAt: string;
  }[];
  /** The remarks that had a cue and were not captured, never with their words. */
  skipped: (Objection & { source: string })[];
  /** How many turns the user typed. */
  turns: number;
  /** How many earlier remarks were left out because of `limit`. */
  omitted: number;
  notices: Notice[];
  dryRun: boolean;
}

type Proposed = CaptureResult["proposed"][number];
type Skipped = CaptureResult["skipped"][number];
type Drafted = { draft: Draft; cue: Cue };

function tryDraft(remark: PlacedRemark, conversation: string, call: Call): Drafted | Skipped {
  const { fact, kind, cue, sentence, place } = remark;
  const source = `${conversation}, ${place}`;
  try {
    screenFields({ fact: sentence }, call);
    const write = {
      fact,
      kind,
      source,
      at: timeOf(remark, call),
      origin: "user",
      trigger: "conversation-close",
    };
    return { cue, draft: draftOf(parseInput(writeInput, write), call) };
  } catch (error) {
    if (error instanceof StilltrueError) return { source, code: error.code, message: error.message };
    throw error;
  }
}

function noticesOf(messages: unknown[], remarks: PlacedRemark[], limit: number, call: Call): Notice[] {
  const notices = unknownRoleNotices(messages);
  if (remarks.length > limit) {
    const message = `Only the latest ${limit} of ${remarks.length} remarks were considered. Raise the limit for the rest.`;
    notices.push({ code: "capped", message });
  }
  const undated = remarks
    .slice(-limit)
    .find((remark) => remark.timestamp !== undefined && !timeOf(remark, call));
  if (undated) notices.push(unreadableTimeNotice(undated.place));
  return notices;
}

/** The latest turns are enough to show a language. */
const MOST_SAMPLED = 200;
/** Now and then a terse English turn is taken for another language. */
const FOREIGN_SHARE = 0.1;

function languageNotices(barren: readonly string[]): Notice[] {
  const isUnread = (turn: string) =>
    isForeign(
      ownSpeech(turn)
        .map(({ text }) => text)
        .join(" "),
    );
  const message =
    "Some of what the user said is not in English, and nothing was captured from that. With a language model set as llm, learn reads any language.";
  const sample = barren.slice(-MOST_SAMPLED);
  return sample.filter(isUnread).length > sample.length * FOREIGN_SHARE
    ? [{ code: "unread-language", message }]
    : [];
}

export const capture = defineOperation({
  input: z.strictObject({
    messages: z.array(z.unknown()).describe("A list of messages, such as { role, content }."),
    source: field
      .text(1900)
      .default("conversation")
      .describe("A name for the conversation. The source of each memory begins with it."),
    limit: z.int().min(1).max(200).default(20).describe("How many of the latest remarks are considered."),
    dryRun: z.boolean().default(false).describe("Shows what would be captured, and stores nothing."),
  }),
  access: "anyone",
  async run({ messages, source, limit, dryRun }, call): Promise<CaptureResult> {
    // These would refuse every proposal alike, so they refuse the call.
    screenFields({ source }, call);
    scopeOfWrite(call.scope, undefined, "durable");

    const { remarks, turns, barren } = remarksOf(messages);
    // The cut does not depend on what is stored, or a second capture would bring the next batch.
    const latest = remarks.slice(-limit);
    const tried = latest.map((remark) => tryDraft(remark, source, call));
    const drafts = tried.flatMap((one) => ("draft" in one ? [one.draft] : []));
    const prepared = await prepareAll(call, drafts);

    const settleAll = (db: Reader, hold: (draft: Draft) => Work<string | null>) =>
      mapInOrder(tried, function* (one): Work<Proposed | Skipped> {
        if (!("draft" in one)) return one;
        const at = drafts.indexOf(one.draft);
        const draft = prepared[at] ?? one.draft;
        const { fact, kind, source, confirmedAt } = draft.record;
        const objection = yield* objectionTo(db, call, draft, drafts.slice(at + 1));
        if (objection) return { source, ...objection };
        const saidAt = toIso(confirmedAt);
        return { id: yield* hold(draft), fact, kind, cue: one.cue, source, saidAt };
      });
    const settled =
      dryRun || drafts.length === 0
        ? await call.storage.read((db) => settleAll(db, () => ready(null)))
        : await transact(call, (tx) =>
            settleAll(tx.db, function* (draft) {
              return (yield* commit(tx, { ...draft, holdBecause: WHY_HELD })).memory.id;
            }),
          );

    return {
      proposed: settled.filter((one) => "fact" in one),
      skipped: settled.filter((one) => "code" in one),
      turns,
      omitted: remarks.length - latest.length,
      notices: [...noticesOf(messages, remarks, limit, call), ...languageNotices(barren)],
      dryRun,
    };
  },
});
