import type { Memory } from "../model/memory.js";
import { dayOf } from "../model/time/days.js";
import { asUnicodeEscapes } from "../util/escapes.js";

/** What could end a line, open a tag or hide text from the person who reads the prompt. Joiners belong to words. */
const UNSAFE =
  /[<＜﹤](?=[\s\p{Cf}\p{M}]*[/／]|[\p{Cf}\p{M}]*[!?|\p{L}])|(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function escapeUnsafe(text: string): string {
  return text.replace(UNSAFE, asUnicodeEscapes);
}

/** A JSON string that stays on one line and holds no tag. */
export function quote(text: string): string {
  return escapeUnsafe(JSON.stringify(text));
}

export function lineOf(memory: Memory, timeZone: string): string {
  const day = (iso: string) => dayOf(Date.parse(iso), timeZone);
  const details = [
    memory.subject !== null && `about ${quote(memory.subject)}`,
    `source ${quote(memory.source)}`,
    memory.reported && "user's words as reported by an agent",
    memory.confirmedAt !== null && `confirmed ${day(memory.confirmedAt)}`,
    memory.expiresAt !== null && `ends ${day(memory.expiresAt)}`,
    memory.kind === "hypothesis" && "a hypothesis",
    memory.pinned && "pinned",
  ];
  const warnings = memory.warnings.map(({ message }) => ` ${escapeUnsafe(message)}`).join("");
  const line = `- [${escapeUnsafe(memory.id)}] ${quote(memory.fact)} (${details.filter(Boolean).join("; ")})`;
  return warnings ? `${line} WARNING:${warnings}` : line;
}
