import { unescapeAll } from "markdown-it/lib/common/utils.mjs";
import { CODE_SPAN } from "../../../notes/markup.js";

export interface Wording {
  /** As it was written. */
  markdown: string;
  /** As it reads, without emphasis and without words that were struck out. Code spans and links stay. */
  text: string;
  /** All of it was struck out. `text` is then what it said, and this any remark behind it, such as "(fixed)". */
  struck?: string;
}

const CODE = new RegExp(CODE_SPAN, "g");
/** Characters for private use stand in for code while the words around it are rewritten. */
const STAND_IN = /\uE000(\d+)\uE001/g;

const TASK = /^\[([ xX])\] +/;
const STRIKE = /~~(?=\S)([^~]+)~~|<(?:del|s|strike)>([^<]+)<\/(?:del|s|strike)>/g;
const OPENING_STRIKE = new RegExp(
  String.raw`^([^\p{L}~<]{0,30}|[^~<:]{1,30}: )(?:${STRIKE.source})([^]*)$`,
  "u",
);
const REMARK =
  /^(?:\([^()]*\)\.?$|[^\p{L}\uE000]*$|\P{L}*(?:done|fixed|resolved|obsolete|outdated|removed|deprecated|superseded|replaced|cancell?ed|completed?|shipped|merged|dropped|reverted|wrong|no longer|not any ?more)\b)/iu;

function wikiText(link: string): string {
  const [target = "", alias] = link.split(/\\?\|/);
  return alias ?? target.replace(/#\^.*/, "").split("#").filter(Boolean).join(": ");
}

/** A short line before a capital was ended on purpose. Any other was wrapped. */
function unwrapped(text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  const isEnded = (at: number) =>
    /^.{0,50}[^.,;:!?]$/.test(lines[at - 1] ?? "") && /^\p{Lu}/u.test(lines[at] ?? "");
  return lines.map((line, at) => (at === 0 ? "" : isEnded(at) ? "\n" : " ") + line).join("");
}

function undecorated(text: string): string {
  return unwrapped(text.replace(/ \^[\w-]+$/gm, ""))
    .replace(/^\[!(\w+)\][+-]?\s*/, (_, kind: string) =>
      /^(?:note|info|tip)$/i.test(kind) ? "" : `${kind}: `,
    )
    .replace(/!\[\[[^[\]]*\]\]|\[!\[[^[\]]*\]\([^()]*\)\]\([^()]*\)|!\[[^[\]]*\]\([^()]*\)|<img [^<>]*>/g, "")
    .replace(/\[\[(?! )([^[\]]+)\]\]/g, (_, link: string) => wikiText(link))
    .replaceAll("](mdc:", "](")
    .replace(/<br ?\/?>/g, " ")
    .replace(/<(b|i|em|strong|kbd|u|mark)>([^<]*)<\/\1>/g, "$2")
    .replace(/(?<![\w/\\*])(\*{1,3})(?![\s/.*])((?:[^*]|\*(?!\*)){0,500}?[^\s/\\*])\1(?![\w*])/g, "$2")
    .replace(/(?<!\S)(?:_([^\s_][^_]*)_|==([^\s=][^=]*)==)(?=[.,;:!?]?(?:\s|$))/g, "$1$2")
    .replace(/(?<=^|\s)\\[*_#>[\]<|~-]|\\[_[\]|]|&#?\w{2,8};/g, unescapeAll);
}

export function wordingOf(markdown: string): Wording {
  const spans: string[] = [];
  const masked = markdown.replace(CODE, (span) => `\uE000${spans.push(span) - 1}\uE001`);
  const [task = "", tick] = TASK.exec(masked) ?? [];
  const finished = (words: string) =>
    words
      .replace(STRIKE, "")
      .replace(/[ \t]+/g, " ")
      .trim()
      .replace(STAND_IN, (found, at: string) => spans[Number(at)] ?? found);
  const state = tick === undefined ? "" : tick === " " ? "To do: " : "Done: ";
  const words = undecorated(masked.slice(task.length));
  const [, before, marked, tagged, after = ""] = OPENING_STRIKE.exec(words) ?? [];
  if (before !== undefined && REMARK.test(after.trim())) {
    const text = finished(`${state}${before}${marked ?? tagged}${after === "." ? after : ""}`);
    return {
      markdown,
      text,
      struck: /\p{L}/u.test(after) ? finished(after).replace(/^[\s(—–:-]+|\)\.?$/g, "") : "",
    };
  }
  const text = finished(before === "" ? words.replace(STRIKE, "").replace(/^\s*(?:[—–→:]|->?)/, "") : words);
  return { markdown, text: text && state + text };
}

export function wordCount(text: string): number {
  // Chinese and Japanese have no spaces, and about two characters to a word.
  return text.match(/[\u3040-\u9fff]{1,2}|`[^`]*`|[^\s\u3040-\u9fff]+/g)?.length ?? 0;
}

/** Cut in the middle, since either end may hold a denial. */
export function clipped(text: string, most: number): string {
  const half = Math.floor(most / 2) - 2;
  return text.length <= most ? text : `${text.slice(0, half)} … ${text.slice(-half)}`;
}
