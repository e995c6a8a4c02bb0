import { sentencesOf } from "../sentences.js";
import { wordsOf } from "../words.js";
import { LIST_MARK } from "./own-words.js";

// A form and a transcript are both lines of "Label: text". In a form no label comes twice or is a role, and most
// values are a few words that nobody speaks.

const LABELLED = /^(?<label>[A-Z][\w-]{0,20}(?: [\w-]{1,20}){0,2}): (?<value>\S.*)$/;
const ROLE = /^(?:q|a|question|answer|me|you|agent|bot|customer|patient|interviewer|speaker(?: \w+)?)$/i;
const SPOKEN = /\b(?:i|me|my|we|us|our|you|your)\b|[!?]/i;
const MOST_WORDS = 6;

/** One item, or a list of them. */
const isPlainValue = (value: string) =>
  !SPOKEN.test(value) && value.split(/[,;]/).every((item) => wordsOf(item).length <= MOST_WORDS);

interface Form {
  /** Each as "Label: value". */
  fields: string[];
  /** The sentences of the other lines. */
  around: string[];
}

export function formIn(lines: readonly string[]): Form | undefined {
  const bare = lines.map((line) => line.replace(LIST_MARK, ""));
  const fields = bare.filter((line) => LABELLED.test(line));
  const parts = fields.map((line) => LABELLED.exec(line)?.groups ?? {});
  const labels = parts.map(({ label = "" }) => label.toLowerCase());
  const isTranscript = new Set(labels).size < labels.length || labels.some((label) => ROLE.test(label));
  const plain = parts.filter(({ value = "" }) => isPlainValue(value));
  if (isTranscript || plain.length <= fields.length / 2) return undefined;
  return { fields, around: bare.filter((line) => !LABELLED.test(line)).flatMap((line) => sentencesOf(line)) };
}
