import { NUMBER_WORDS } from "../../text/compare/vocabulary.js";
import { COMMON_WORDS, stemOf } from "../../text/terms.js";
import { cached } from "../../util/collections.js";
import { isDistinctive } from "../claims/code.js";
import { isSameValue } from "../probes/constant.js";
import { hasWord, partsOf } from "../symbols.js";

/** Something in a fact that code could spell the same way. */
export interface Mention {
  text: string;
  offset: number;
  /** It stands in a code span or a command, so it is meant to the letter. */
  isCode: boolean;
}

export interface NumberMention extends Mention {
  /** In digits, with no separators. */
  value: string;
  /** What code may multiply it by, to have it in its own unit. The first is 1. */
  scales: number[];
}

/** What a fact has that code can bear out. */
export interface Reading {
  fact: string;
  names: Mention[];
  numbers: NumberMention[];
  /**
   * The telling words, and the parts of names, by their English stems. A fact in another language has only its names
   * and numbers to match.
   */
  words: Map<string, string>;
}

/** Bounds the work of a write. A longer text is a document, which `audit` is for. */
export const MOST_READ = 4000;
const MOST_NAMES = 16;
const MOST_WORDS = 40;

const SPAN = /``?([^`]{1,1000})``?|"([^"\s]{2,80})"/dg;
const LINK_TARGET = /\]\([^()\s]{1,500}\)|\b[a-z]{2,10}:\/\/(?!localhost)[^\s`]{1,500}/g;
const TOKEN = /(?<![\w-])--?[a-z][\w-]*\w|[./]?[\w@](?:[\w@./-]|::|:(?=\w))*(?<![.:/-])/g;
const NUMBER =
  /(?<=^|[^\w.#-]|\bv)(?<!\d,)\d+(?:[,_]\d{3})*(?:\.\d+){0,2}(?![.,]?\d|[_.]\w|[a-z]{4})|\b[A-Za-z]{3,9}\b/g;

/** Where the command ends, if the fact is a line of a shell with no backticks around it. */
export function endOfCommand(fact: string): number | undefined {
  const [whole, command = ""] =
    /^((?:\$ )?[a-z./][\w./-]*(?: +[^\s#`]+){0,30}?)(?: +#.*| *\\)?$/.exec(fact) ?? [];
  const words = command.split(/ +/);
  const looksTyped = whole !== command || words.some((word) => /^--?[a-z]|\w[/:]\w/.test(word));
  return whole &&
    looksTyped &&
    !words.some((word) => word.length < 5 && /^(?:the|is|are|we|of|in)$/.test(word))
    ? command.length
    : undefined;
}

function tokensIn(text: string, start: number, isCode: boolean): Mention[] {
  return [...text.matchAll(TOKEN)].flatMap(({ 0: token, index }) => {
    const segments = [...token.matchAll(/[\w-]+/g)].filter(
      ([segment]) => segment !== token && (!token.includes("/") || partsOf(segment).length > 1),
    );
    const pieces = [{ text: token, at: 0 }, ...segments.map((one) => ({ text: one[0], at: one.index }))];
    return pieces
      .filter(({ text }) => text.length > 1 && text.length <= 100 && /[A-Za-z]/.test(text))
      .filter(({ text }) => isCode || text.startsWith("--") || (/^\w+$/.test(text) && isDistinctive(text)))
      .map(({ text, at }) => ({ text, offset: start + index + at, isCode }));
  });
}

const isTelling = (word: string) =>
  word.length > 2 && /^[a-z]/.test(word) && !COMMON_WORDS.has(word) && !/^us(?:e[ds]?|ing)$|^via$/.test(word);

export const wordsOfCode = (text: string): string[] => partsOf(text).filter(isTelling);

const SCALES: [unit: RegExp, factors: number[]][] = [
  [/^(?:s|secs?|seconds?)\b/, [1000]],
  [/^(?:m|mins?|minutes?)\b/, [60, 60_000]],
  [/^(?:h|hrs?|hours?)\b/, [60, 3600, 3_600_000]],
  [/^days?\b/, [24, 86_400, 86_400_000]],
  [/^ki?b?\b/, [1000, 1024]],
  [/^mi?b?\b/, [1e6, 1024 ** 2]],
  [/^(?:%|percent\b)/, [0.01]],
];

function scalesBefore(rest: string): number[] {
  const unit = rest.slice(0, 12).replace(/^[ -]/, "").toLowerCase();
  return [1, ...SCALES.flatMap(([written, factors]) => (written.test(unit) ? factors : []))];
}

export function scaled(value: string, factor: number): string {
  return factor === 1 ? value : String(Number((Number(value) * factor).toPrecision(12)));
}

/** The numbers by which code may mean this one. */
export const valuesOf = ({ value, scales }: NumberMention) => scales.map((factor) => scaled(value, factor));

export const readFact = cached(200, MOST_READ, readAnew);

function readAnew(whole: string): Reading {
  const fact = whole.slice(0, MOST_READ);
  const text = fact.replace(LINK_TARGET, (target) => " ".repeat(target.length));
  const commandEnd = endOfCommand(text);
  const spans = commandEnd
    ? [[0, commandEnd] as const]
    : [...text.matchAll(SPAN)].flatMap(({ indices }) => {
        const span = indices?.[1] ?? indices?.[2];
        return span ? [span] : [];
      });
  const isInSpan = (offset: number) => spans.some(([start, end]) => start <= offset && offset < end);
  const names = [
    ...spans.flatMap(([start, end]) => tokensIn(text.slice(start, end), start, true)),
    ...tokensIn(text, 0, false).filter(({ offset }) => !isInSpan(offset)),
  ];
  const numbers = [...text.matchAll(NUMBER)].flatMap(({ 0: written, index: offset }) => {
    const value = /^\d/.test(written)
      ? written.replace(/[,_]/g, "")
      : NUMBER_WORDS.get(written.toLowerCase());
    const isListMark = offset === 0 && /^\d+[.)] /.test(text);
    return value === undefined || /^one$/i.test(written) || isListMark
      ? []
      : [
          {
            text: written,
            value,
            scales: scalesBefore(text.slice(offset + written.length)),
            offset,
            isCode: isInSpan(offset),
          },
        ];
  });
  return {
    fact,
    names: names
      .filter((name, at) => names.findIndex(({ text }) => text === name.text) === at)
      .slice(0, MOST_NAMES),
    numbers: numbers.slice(0, MOST_NAMES),
    words: new Map([...new Map(wordsOfCode(text).map((word) => [stemOf(word), word]))].slice(0, MOST_WORDS)),
  };
}

/** The ways in which code may inflect a word. */
export function formsOf(word: string): string[] {
  const root = word.replace(/(?:ies|ied|ing|e[sd]?|[sy])$/, "");
  const forms = ["", "s", "e", "es", "ed", "ing", "y", "ies"].map((ending) => root + ending);
  return [...new Set([word, stemOf(word), ...forms])].filter(
    (form) => stemOf(form) === stemOf(word) || form === word,
  );
}

/** "2.3" stands for 2.3.1 as well. */
export function isCaseOf(stated: string, number: string): boolean {
  return isSameValue(stated, number) || (stated.includes(".") && number.startsWith(`${stated}.`));
}

// A bearing is one thing that a fact and a piece of code can share: a word's stem, `=name` or `#number`.
export const ofName = (name: string) => `=${name}`;
export const ofNumber = (value: string) => `#${value}`;
export const isName = (bearing: string) => bearing.startsWith("=");

/** What a piece of code has of a fact. */
export function bearingsOf({ names, numbers, words }: Reading, code: string): Set<string> {
  const digits = new Set(
    code.match(/(?<=^|[^\w.]|\bv)\d[\d_]*(?:\.\d+){0,3}/g)?.map((number) => number.replaceAll("_", "")),
  );
  return new Set([
    ...names.filter(({ text }) => hasWord(code, text)).map(({ text }) => ofName(text)),
    ...numbers
      .filter((mention) =>
        [...digits].some((number) => valuesOf(mention).some((value) => isCaseOf(value, number))),
      )
      .map(({ value }) => ofNumber(value)),
    ...wordsOfCode(code)
      .map(stemOf)
      .filter((stem) => words.has(stem)),
  ]);
}

export const isWord = (bearing: string) => !/^[=#]/.test(bearing);

/** All that code could have of a fact. */
export function termsOfFact({ names, numbers, words }: Reading): Set<string> {
  return new Set([
    ...names.map(({ text }) => ofName(text)),
    ...numbers.map(({ value }) => ofNumber(value)),
    ...words.keys(),
  ]);
}
