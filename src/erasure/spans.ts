import type { SpanShape } from "../model/erasure.js";
import { fingerprint } from "./fingerprints.js";

const MULTIPLIER = 0x01000193;
const ENDS_IN_A_WORD = /[\p{L}\p{M}\p{N}]$/u;
const STARTS_A_WORD = /^[\p{L}\p{M}\p{N}]/u;

/** A place in a text that is the redacted span if one of these fingerprints is known. */
export interface Candidate {
  start: number;
  end: number;
  fingerprints: string[];
}

export interface KeyedShape extends SpanShape {
  key: string;
}

/** Lower case in which every character keeps its place. */
function folded(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** Only 16 bits, so that it says next to nothing about the text. */
const hintOf = (hash: number) => Math.imul(hash, MULTIPLIER) >>> 16;

export function shapeOf(span: string): SpanShape {
  const text = folded(span);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, MULTIPLIER) + text.charCodeAt(at)) | 0;
  return { length: text.length, hint: hintOf(hash) };
}

/** In another case only whole words count: redacting "Ana" takes "ANA", and leaves "banana". */
export function fingerprintsOfSpan(key: string, reach: readonly string[], span: string, isWhole = true) {
  return reach.flatMap((place) => [
    fingerprint(key, "text", place, span),
    ...(isWhole ? [fingerprint(key, "word", place, folded(span))] : []),
  ]);
}

/** Where each window of this length has this hint, by a hash that rolls along the text. */
function* startsOf(text: string, { length, hint }: SpanShape): Generator<number> {
  if (length > text.length) return;
  let hash = 0;
  let leaving = 1;
  for (let at = 0; at < text.length; at++) {
    hash = (Math.imul(hash, MULTIPLIER) + text.charCodeAt(at)) | 0;
    if (at < length) leaving = Math.imul(leaving, MULTIPLIER);
    else hash = (hash - Math.imul(leaving, text.charCodeAt(at - length))) | 0;
    if (at >= length - 1 && hintOf(hash) === hint) yield at - length + 1;
  }
}

/** `reach` names all under which a redaction could cover this text: its scope, its memory, or the whole store. */
export function candidatesIn(
  text: string,
  shapes: readonly KeyedShape[],
  reach: readonly string[],
): Candidate[] {
  const lower = folded(text);
  const candidates: Candidate[] = [];
  for (const shape of shapes) {
    let previous: Candidate | undefined;
    for (const start of startsOf(lower, shape)) {
      const end = start + shape.length;
      const span = text.slice(start, end);
      // In a run of one letter every window is alike, and to fingerprint each would take quadratic time.
      if (previous && start < previous.end && text.startsWith(span, previous.start)) continue;
      const isWhole =
        !ENDS_IN_A_WORD.test(text.slice(Math.max(0, start - 2), start)) &&
        !STARTS_A_WORD.test(text.slice(end, end + 2));
      previous = { start, end, fingerprints: fingerprintsOfSpan(shape.key, reach, span, isWhole) };
      candidates.push(previous);
    }
  }
  return candidates.sort((a, b) => a.start - b.start);
}
