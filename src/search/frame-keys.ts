import { hash } from "node:crypto";

const LONGEST_KEY = 72;

/** A key, and the start that another must share with it to be worth a comparison. */
export interface FrameKey {
  key: string;
  stem: string;
}

/**
 * A statement's words, forwards and backwards. In an index of each, its neighbours are the statements that differ
 * from it only at the end or only at the start, which is where another value stands.
 */
export interface FrameKeys {
  opening: FrameKey;
  closing: FrameKey;
}

function keyOf(words: string[]): FrameKey {
  const whole = `${words.join(" ")} `;
  const stem = `${words.slice(0, Math.max(words.length > 2 ? 2 : 1, Math.ceil(words.length / 3))).join(" ")} `;
  const cut = (text: string) => text.slice(0, LONGEST_KEY).toWellFormed();
  // The digest keeps equal frames next to each other, however many begin alike.
  const key = whole.length > LONGEST_KEY ? cut(whole) + hash("sha256", whole).slice(0, 8) : whole;
  return { key, stem: cut(stem) };
}

export function frameKeysOf(frame: string): FrameKeys {
  const words = frame.split(" ");
  return { opening: keyOf(words), closing: keyOf(words.toReversed()) };
}
