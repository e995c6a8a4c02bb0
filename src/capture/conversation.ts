import { wordingOf } from "../compare/wording.js";
import { typedIn, type UserMessage } from "./message.js";
import { type Remark, remarksIn } from "./remarks.js";

export interface PlacedRemark extends Remark {
  /** Such as `message 3` or `line 120`. */
  place: string;
  timestamp: UserMessage["timestamp"];
}

/** All that a conversation gives to propose, each thing where it was last said, and how many turns the user typed. */
export function remarksOf(messages: readonly unknown[]): { remarks: PlacedRemark[]; turns: number } {
  const byTurn: PlacedRemark[][] = [];
  for (const [at, message] of messages.entries()) {
    const turn = typedIn(message, `Message ${at + 1}`);
    if (!turn) continue;
    const { remarks, takesBack } = remarksIn(turn.content);
    if (takesBack) byTurn.at(-1)?.pop();
    const place = turn.line === undefined ? `message ${at + 1}` : `line ${turn.line}`;
    byTurn.push(remarks.map((remark) => ({ ...remark, place, timestamp: turn.timestamp })));
  }
  const byWording = new Map<string, PlacedRemark>();
  for (const remark of byTurn.flat()) {
    const wording = wordingOf(remark.fact);
    byWording.delete(wording);
    byWording.set(wording, remark);
  }
  return { remarks: [...byWording.values()], turns: byTurn.length };
}
