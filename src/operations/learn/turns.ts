import { createHash } from "node:crypto";
import { isLive } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import { sourceOfTurn, TURN_MARK_LENGTH } from "../../model/learning.js";
import type { Notice } from "../../model/memory.js";
import type { ScopeKey } from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { parseMoment } from "../../text/dates/parse.js";
import { ofTurn } from "../../text/redaction.js";
import { typedIn, type UserMessage } from "../../text/speech/messages.js";
import { countIn, groupBy } from "../../util/collections.js";
import { selectAll } from "../lookup.js";
import { type Call, timeZoneOf } from "../operation.js";

/** Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973. */
const MOST_SECONDS = 1e11;

/** A time that cannot be read, or lies ahead, is no reason to lose what was said. */
export function timeOf({ timestamp }: Pick<UserMessage, "timestamp">, call: Call): Date | undefined {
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

export function unreadableTimeNotice(place: string): Notice {
  const message = `The time of ${place} cannot be read or is in the future, so it counts as said now. Give times as ISO 8601.`;
  return { code: "unreadable-time", message };
}

export interface Turn extends UserMessage {
  /** The same each time that the conversation is given. */
  mark: string;
  source: string;
  saidAt: Date | undefined;
}

/** What the user typed, in order. A turn is known by its words, its time, and how often they came before it. */
export function turnsOf(messages: readonly unknown[], conversation: string, call: Call): Turn[] {
  const seen = new Map<string, number>();
  return messages.flatMap((message, at) => {
    const typed = typedIn(message, `Message ${at + 1}`);
    if (!typed) return [];
    const saidAt = timeOf(typed, call);
    const said = JSON.stringify([typed.content.trim(), typed.timestamp]);
    const mark = createHash("sha256")
      .update(`${countIn(seen, said)}${said}`)
      .digest("hex")
      .slice(0, TURN_MARK_LENGTH);
    return [{ ...typed, mark, saidAt, source: sourceOfTurn(conversation, mark) }];
  });
}

/** The turns that are still to be read: no memory has come from them, not even one that has been erased since. */
export function* unheardAmong(
  db: Reader,
  { now }: Call,
  scope: ScopeKey,
  turns: readonly Turn[],
): Work<Turn[]> {
  const stored = yield* selectAll(
    db,
    { scope: "all", now },
    { status: "all", scope, turns: turns.map(({ mark }) => mark) },
  );
  const byMark = groupBy(stored, ({ source }) => source.slice(-TURN_MARK_LENGTH));
  const lastKnown = turns.findLast(({ mark }) => byMark.has(mark));
  const keys = yield* db.erasureKeys();
  const unheard: Turn[] = [];
  for (const turn of turns) {
    const memories = byMark.get(turn.mark) ?? [];
    // The same words in another conversation, with nothing known after them, are said anew.
    const isAnew =
      turn === lastKnown &&
      turn.saidAt === undefined &&
      memories.every((one) => one.source !== turn.source && !isLive(one, now));
    if (memories.length > 0 && !isAnew) continue;
    const marks = keys.flatMap((key) => ofTurn(key, { scope, source: turn.source, origin: "user" }));
    if (marks.length === 0 || (yield* db.erasedAs(marks)).length === 0) unheard.push(turn);
  }
  return unheard;
}
