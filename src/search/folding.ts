import { stemmer } from "stemmer";
import { cached } from "../util/caches.js";

const ACCENTS =
  /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05bf-\u05c7]|[\u064b-\u065f]|\u0670|\u0640|\p{Cf}|\ufe0f/gu;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};
const MARKED_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
const RUSSIAN_ENDING =
  /(?<=^[а-я]{3,})(?:ами|ями|ого|его|ому|ему|ыми|ими|[аеиоуыюя][еиюямх]|ов|ев|[аеиоуыьюя])$/;
const ARABIC_ARTICLE = /^[وبفك]?ال(?=..)/;

/** Takes off accents, and gives full-width forms and ligatures their plain spelling. */
export function withoutAccents(text: string): string {
  if (!/\P{ASCII}/u.test(text)) return text;
  // Decomposing splits one Thai and one Lao vowel, which the word dictionary knows only whole.
  return text
    .normalize("NFKD")
    .replace(ACCENTS, "")
    .normalize("NFC")
    .replaceAll("\u0e4d\u0e32", "\u0e33")
    .replaceAll("\u0ecd\u0eb2", "\u0eb3");
}

const MOST_STEMS = 20_000;
const LONGEST_KEPT = 12;

/** The form that a lower-case word shares with its inflections. */
export const stemOf = cached(MOST_STEMS, LONGEST_KEPT, findStem);

function findStem(word: string): string {
  if (/^[a-z]+$/.test(word)) return stemmer(word);
  const plain = word.replace(MARKED_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return /^[a-z]+$/.test(plain)
    ? stemmer(plain)
    : plain.replace(RUSSIAN_ENDING, "").replace(ARABIC_ARTICLE, "");
}
