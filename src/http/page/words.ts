import { diffArrays } from "diff";
import type { Memory, Status } from "../../model/memory.js";
import type { Scope } from "../../model/scope.js";
import type { ScopesResult } from "../../operations/review/reports.js";
import { oneLine } from "../../text/display/values.js";

export const STATUS_NAMES: Record<Status, string> = {
  live: "Live",
  pending: "Pending",
  expired: "Expired",
  superseded: "Superseded",
  forgotten: "Forgotten",
  rejected: "Rejected",
  archived: "Archived",
};

/** For all that are neither live nor pending. */
export const DEAD_STATUSES_NAME = "expired, rejected or retired";

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const figure = (count: number) => count.toLocaleString("en");

export function day(iso: string): string {
  return new Date(iso).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

export function speakerOf({ origin, reported, actor }: Memory): string {
  if (reported && actor === "agent") return "The user, as an agent reports";
  return { user: "The user", agent: "An agent", tool: "A tool or web page", import: "An import" }[origin];
}

const withoutDigest = (project: string) => project.replace(/-[0-9a-f]{8}$/, "");

/** A project goes by its folder's name, unless another has the same. */
export function scopeName(scope: Scope, known: ScopesResult["scopes"]): string {
  if (scope === "shared") return "Shared";
  const { project, ...others } = scope;
  const short = project && withoutDigest(project);
  const hasNamesake = known.some(
    ({ scope: other }) =>
      other !== "shared" &&
      other.project &&
      other.project !== project &&
      withoutDigest(other.project) === short,
  );
  const rest = Object.entries(others).map(([name, id]) => `${name} ${id}`);
  return oneLine([hasNamesake ? project : short, ...rest].filter(Boolean).join(", "));
}

const UNSEEN = /(?:(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])+/gu;
/** Emoji, Persian and Indic scripts are spelt with these. */
const JOINER = /^\ufe0e$|^\ufe0f?[\u200c\u200d]?$/;
const FIRST_TAG = 0xe0000;

interface Piece {
  text: string;
  isHidden: boolean;
}

/** Splits a text into what shows by itself, and what a model reads although no person would see it. */
export function piecesOf(original: string): Piece[] {
  const text = original.replaceAll("\r\n", "\n");
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: run, index } of text.matchAll(UNSEEN)) {
    if (JOINER.test(run) && text.charCodeAt(index - 1) > 0x7f) continue;
    pieces.push({ text: text.slice(from, index), isHidden: false }, { text: run, isHidden: true });
    from = index + run.length;
  }
  return [...pieces, { text: text.slice(from), isHidden: false }].filter((piece) => piece.text !== "");
}

export const hasHidden = (text: string) => piecesOf(text).some(({ isHidden }) => isHidden);

export function withoutHidden(text: string): string {
  return piecesOf(text)
    .map((piece) => (piece.isHidden ? "" : piece.text))
    .join("");
}

/** Tag characters are an invisible copy of ASCII, so they are given as the words that they spell. */
export function spelt(run: string): string {
  const codeOf = (character: string) => character.codePointAt(0) ?? 0;
  const parts = [...run.matchAll(/([\u{e0020}-\u{e007e}]+)|./gsu)].map(([character, tags]) =>
    tags
      ? `hidden: ${[...tags].map((tag) => String.fromCharCode(codeOf(tag) - FIRST_TAG)).join("")}`
      : `U+${codeOf(character).toString(16).toUpperCase().padStart(4, "0")}`,
  );
  return parts.join(" ");
}

export interface Run {
  text: string;
  differs: boolean;
}

/** A word keeps its inner dots and hyphens, so that `15.2` or `eu-west-1` is marked whole. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*(?:[-.:'’_][\p{L}\p{N}]+)*/gu;
/** Keeps the time linear in the length of the texts. */
const MOST_EDITS = 1000;
/** Where fewer words than this are shared, marks would cover everything and point to nothing. */
const LEAST_SHARED = 0.3;

/** The places in `ours` of the longest sequence of words that both have. */
function sharedPlaces(ours: string[], theirs: string[]): Set<number> {
  const isShared = (diffArrays(ours, theirs, { maxEditLength: MOST_EDITS }) ?? []).flatMap(
    ({ added, removed, value }) => (added ? [] : value.map(() => !removed)),
  );
  return new Set(isShared.flatMap((shared, place) => (shared ? [place] : [])));
}

/** The text in runs, of which those differ whose words the other text lacks at that place. */
export function differences(text: string, other: string): Run[] {
  const unmarked = [{ text, differs: false }];
  if (text === other) return unmarked;
  const [ours, theirs] = [[...text.matchAll(WORD)], [...other.matchAll(WORD)]];
  const folded = (words: typeof ours) => words.map(([word]) => word.toLowerCase());
  const shared = sharedPlaces(folded(ours), folded(theirs));
  if (shared.size < LEAST_SHARED * Math.min(ours.length, theirs.length)) return unmarked;

  const runs: Run[] = [];
  let copied = 0;
  for (const [place, { 0: word, index }] of ours.entries()) {
    if (shared.has(place)) continue;
    const last = runs.at(-1);
    if (last && !shared.has(place - 1)) last.text += text.slice(copied, index) + word;
    else runs.push({ text: text.slice(copied, index), differs: false }, { text: word, differs: true });
    copied = index + word.length;
  }
  return [...runs, { text: text.slice(copied), differs: false }];
}

/** Cuts the middle out of each long run that does not differ, so that every difference shows. */
export function abridged(runs: readonly Run[], longest: number): Run[] {
  const kept = Math.max(40, Math.floor(longest / 2 / runs.length));
  return runs.map(({ text, differs }) => ({
    differs,
    text:
      differs || text.length < 3 * kept
        ? text
        : `${text.slice(0, kept)} … ${text.slice(-kept)}`.toWellFormed(),
  }));
}
