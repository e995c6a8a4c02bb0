import type { Block, Paragraph } from "./blocks.js";
import { clipped, wordCount } from "./wording.js";

/** A lead is repeated before each of its items, so its length is bounded. */
export const LONGEST_LEAD = 200;

const TURNS_SENSE = new RegExp(
  String.raw`\b(?:${`never|(?:do|does|must|should|will|what|when) not|^\\P{L}*not|don['’]?ts?|avoid(?:ed)?|forbidden|banned|prohibited|disallowed|discouraged|anti[- ]?patterns?|bad|wrong|
  incorrect|mistakes|pitfalls|red flags|dislikes?|deprecated|obsolete|removed|rejected|abandoned|unsupported|excluded|non-?goals|out of scope|
  off[- ]limits|ask first|to-?dos?|planned|roadmap|backlog|future|next steps|ideas|proposed|alternatives`.replace(
    /\n */g,
    "",
  )})\b|^no\b|[❌✗✘🚫⛔]|禁止|不要|しない|今後|予定`,
  "iu",
);

/** Whether what stands beneath these words would say something else without them. */
export function turnsSense(heading: string): boolean {
  // A longer one is a sentence, and what is beneath it explains it.
  return wordCount(heading) <= 8 && TURNS_SENSE.test(heading);
}

const ENDS_OPEN = /[:：]$/;
const ENDS_SENTENCE = /[.!?。！]$/;
const SENTENCE_BREAK = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.) (?=[^\p{Ll}])|(?<=。)(?!$)|\n/u;
const RUNS_ON =
  /(?:\b(?:never|not|avoid)|n['’]t)\b(?: \S+){0,2}[:：]?$|\b(?:always|must|should|do)[:：]?$|^\P{L}*$/iu;
const POINTS_ON = /\b(?:following|follows|these|below)\b|以下|次の/i;

export function endsOpen(text: string): boolean {
  return ENDS_OPEN.test(text);
}

export function isFragment(text: string, words: number): boolean {
  return !ENDS_SENTENCE.test(text) && wordCount(text) <= words;
}

export interface Lead {
  /** What is repeated before each entry that it leads into. */
  lead: string;
  /** What it says besides, which is an entry of its own. */
  own?: string;
}

/** How a paragraph leads into the block after it, if it does. An item always leads into what is nested in it. */
export function leadOf({ text, markdown }: Paragraph, next: Block, isItem: boolean): Lead | undefined {
  const sentences = text.split(SENTENCE_BREAK);
  const last = sentences.at(-1) ?? "";
  const isListed = next.type === "list" || next.type === "table";
  const isLabel =
    isFragment(text, 8) && (/^\*\*[^*]+\*\*$/.test(markdown) || (isListed && !/: |^[@#]/.test(text)));
  if (isLabel || endsOpen(text) || (isListed && POINTS_ON.test(last))) {
    if (text.length <= LONGEST_LEAD / 2 || (sentences.length === 1 && text.length <= LONGEST_LEAD))
      return { lead: text };
    const own = last.length > LONGEST_LEAD ? text : text.slice(0, -last.length).trim();
    // "For example:" alone would say nothing.
    const lead = wordCount(last) < 4 ? sentences.slice(-2).join(" ") : last;
    return { lead: clipped(lead, LONGEST_LEAD), own };
  }
  if (!isItem || !isListed) return undefined;
  const label = /^[^:`]{1,60}(?=: )/.exec(text)?.[0];
  return { lead: clipped(label ?? sentences[0] ?? text, LONGEST_LEAD), own: text };
}

/** Leads and what they lead into, as one sentence. */
export function joined(parts: readonly string[]): string {
  const mark = (part: string, next: string) =>
    (/[:：—,，]$/.test(part) || ENDS_SENTENCE.test(part) ? "" : ":") +
    (/^(?:`{3}|- |1\. ).*\n/.test(next) ? "\n" : " ");
  return parts.map((part, at) => (at === 0 ? "" : mark(parts[at - 1] ?? "", part)) + part).join("");
}

/**
 * A lead as it stands before one of several items. After a colon each would read as the one value of a setting,
 * and so contradict the others. But a dash would cut "Never" off from what it denies.
 */
export function beforeOneOfMany(lead: string): string {
  return ENDS_SENTENCE.test(lead) || RUNS_ON.test(lead) ? lead : `${lead.replace(ENDS_OPEN, "")} —`;
}
