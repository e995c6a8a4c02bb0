import * as z from "zod";
import { type PlacedRemark, remarksOf } from "../capture/conversation.js";
import type { Cue } from "../capture/cues.js";
import { hasUnknownRole, unknownRoleNotice } from "../capture/message.js";
import { StilltrueError } from "../model/errors.js";
import type { Kind, Notice } from "../model/memory.js";
import { parseMoment } from "../model/time/moment.js";
import { screenFields } from "../screen/fields.js";
import type { Reader } from "../storage/storage.js";
import { mapInOrder, ready, type Work } from "../storage/work.js";
import { type Objection, objectionTo } from "./capturing/objections.js";
import * as field from "./input/fields.js";
import { parseInput } from "./input/parse.js";
import { writeInput } from "./input/write.js";
import { type Call, defineOperation, timeZoneOf } from "./operation.js";
import { commit } from "./writing/commit.js";
import { type Draft, draftOf } from "./writing/draft.js";
import { transact } from "./writing/ledger.js";
import { prepareAll } from "./writing/prepare.js";
import { scopeOfWrite } from "./writing/write-scope.js";

const WHY_HELD = "it was captured from a conversation";

/** Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973. */
const MOST_SECONDS = 1e11;

export interface CaptureResult {
  /** In the order in which they were said. Each waits in review. */
  proposed: {
    /** Null in a dry run. */
    id: string | null;
    fact: string;
    kind: Kind;
    cue: Cue;
    source: string;
    saidAt: string;
  }[];
  /** What had a cue and was not proposed. It never holds the words. */
  skipped: (Objection & { source: string })[];
  /** How many turns the user typed. */
  turns: number;
  /** How many earlier remarks lay beyond `limit`. */
  omitted: number;
  notices: Notice[];
  dryRun: boolean;
}

type Proposed = CaptureResult["proposed"][number];
type Skipped = CaptureResult["skipped"][number];
type Drafted = { draft: Draft; cue: Cue };

/** A time that cannot be read, or lies ahead, is no reason to lose what was said. */
function timeOf({ timestamp }: PlacedRemark, call: Call): Date | undefined {
  if (timestamp === undefined) return undefined;
  const given =
    typeof timestamp === "number" ? new Date(timestamp * (timestamp < MOST_SECONDS ? 1000 : 1)) : timestamp;
  try {
    const time = parseMoment(given, "timestamp", call.now, timeZoneOf(call), "start");
    return time > 0 && time <= call.now ? new Date(time) : undefined;
  } catch (error) {
    if (error instanceof StilltrueError) return undefined;
    throw error;
  }
}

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
  const stranger = messages.findIndex(hasUnknownRole);
  const notices = stranger < 0 ? [] : [unknownRoleNotice(`Message ${stranger + 1}`)];
  if (remarks.length > limit) {
    const message = `Only the latest ${limit} of ${remarks.length} remarks were considered. Raise the limit for the rest.`;
    notices.push({ code: "capped", message });
  }
  const undated = remarks
    .slice(-limit)
    .find((remark) => remark.timestamp !== undefined && !timeOf(remark, call));
  if (undated) {
    const message = `The time of ${undated.place} cannot be read or lies ahead, so it counts as said now. Give times as ISO 8601.`;
    notices.push({ code: "unreadable-time", message });
  }
  return notices;
}

export const capture = defineOperation({
  input: z.strictObject({
    messages: z.array(z.unknown()).describe("A list of messages, such as { role, content }."),
    source: field.text(1900).default("conversation").describe("What names the conversation."),
    limit: z.int().min(1).max(200).default(20).describe("The most to propose."),
    dryRun: z.boolean().default(false),
  }),
  access: "anyone",
  async run({ messages, source, limit, dryRun }, call): Promise<CaptureResult> {
    // These would refuse every proposal alike, so they refuse the call.
    screenFields({ source }, call);
    scopeOfWrite(call.scope, undefined, "durable");

    const { remarks, turns } = remarksOf(messages);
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
        const saidAt = new Date(confirmedAt).toISOString();
        return { id: yield* hold(draft), fact, kind, cue: one.cue, source, saidAt };
      });
    const settled =
      dryRun || drafts.length === 0
        ? await call.storage.read((db) => settleAll(db, () => ready(null)))
        : await transact(call, (ledger) =>
            settleAll(ledger.db, function* (draft) {
              return (yield* commit(ledger, draft, [], WHY_HELD)).memory.id;
            }),
          );

    return {
      proposed: settled.filter((one) => "fact" in one),
      skipped: settled.filter((one) => "code" in one),
      turns,
      omitted: remarks.length - latest.length,
      notices: noticesOf(messages, remarks, limit, call),
      dryRun,
    };
  },
});
