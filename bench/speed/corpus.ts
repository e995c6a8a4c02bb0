import { readLocomo } from "../locomo/data.js";
import { pick, seededRandom, seedOf } from "./random.js";

const FEWEST_WORDS = 8;
const MOST_WORDS = 30;
/** Two words of context alone would mostly repeat the source, a word or two apart. */
const SHARE_WITH_ONE_WORD_OF_CONTEXT = 0.15;
const SHARE_OF_NAMES_INVENTED = 0.3;
const MOST_ATTEMPTS = 10_000;
const BOUNDARY = "";
const CAPITALISED = /^[A-Z][a-z]{2,}/;
const SYLLABLES = [..."bdfghklmnprstvz"].flatMap((consonant) =>
  [..."aeiou"].map((vowel) => consonant + vowel),
);

function readSentences(locomo: string): string[][] {
  return readLocomo(locomo)
    .flatMap(({ observations, turns }) => [
      ...observations.map(({ text }) => text),
      ...turns.map(({ text }) => text.replace(/^[^:]+: /, "")),
    ])
    .flatMap((text) => text.trim().split(/(?<=[.!?])\s+/))
    .map((sentence) => sentence.split(/\s+/))
    .filter((words) => words.length >= FEWEST_WORDS && !words.at(-1)?.endsWith("?"));
}

/** A name is capitalised inside a sentence, and never written in lower case. */
function findNames(sentences: string[][]): Set<string> {
  const plainWords = new Set(sentences.flat().map((word) => word.match(/^[a-z]+/)?.[0]));
  const capitalised = sentences.flatMap((words) =>
    words.slice(1).flatMap((word) => word.match(CAPITALISED) ?? []),
  );
  return new Set(capitalised.filter((word) => !plainWords.has(word.toLowerCase())));
}

function inventedName(rank: number): string {
  const random = seededRandom(seedOf(`name ${rank}`));
  const name = pick(SYLLABLES, random) + pick(SYLLABLES, random) + pick(SYLLABLES, random);
  return name.charAt(0).toUpperCase() + name.slice(1) + pick(["", "n", "l", "r"], random);
}

/** Distinct sentences from a Markov chain over LoCoMo's words. One file always gives the same ones, in order. */
export class Corpus {
  readonly #random = seededRandom(1);
  readonly #followers = new Map<string, string[]>();
  readonly #given = new Set<string>();
  readonly #names: Set<string>;

  constructor(locomo: string) {
    const sentences = readSentences(locomo);
    this.#names = findNames(sentences);
    for (const words of sentences) {
      for (const [at, word] of [...words, BOUNDARY].entries()) {
        const last = words[at - 1] ?? BOUNDARY;
        this.#learn(last, word);
        this.#learn(`${words[at - 2] ?? BOUNDARY} ${last}`, word);
      }
    }
  }

  take(count: number): string[] {
    return Array.from({ length: count }, () => this.#newSentence());
  }

  *batches(count: number, batchSize = 1000): Generator<string[]> {
    for (let left = count; left > 0; left -= batchSize) yield this.take(Math.min(left, batchSize));
  }

  #learn(context: string, word: string): void {
    const followers = this.#followers.get(context);
    if (followers) followers.push(word);
    else this.#followers.set(context, [word]);
  }

  #walk(): string[] {
    const words: string[] = [];
    while (words.length <= MOST_WORDS) {
      const last = words.at(-1) ?? BOUNDARY;
      const context =
        this.#random() < SHARE_WITH_ONE_WORD_OF_CONTEXT ? last : `${words.at(-2) ?? BOUNDARY} ${last}`;
      const word = pick(this.#followers.get(context) ?? [], this.#random);
      if (word === BOUNDARY) break;
      words.push(word);
    }
    return words;
  }

  /** The names in use grow as a power of the text's length (Heaps' law), and most of them are rare. */
  #perhapsInvent(word: string): string {
    if (!this.#names.has(word) || this.#random() >= SHARE_OF_NAMES_INVENTED) return word;
    const namesInUse = 20 * (this.#given.size + 1) ** 0.6;
    return inventedName(Math.floor(namesInUse * this.#random() ** 3));
  }

  #newSentence(): string {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const words = this.#walk();
      if (words.length < FEWEST_WORDS || words.length > MOST_WORDS) continue;
      const sentence = words
        .map((word) => word.replace(CAPITALISED, (name) => this.#perhapsInvent(name)))
        .join(" ");
      if (this.#given.has(sentence)) continue;
      this.#given.add(sentence);
      return sentence;
    }
    throw new Error(`The file is too small to give more than ${this.#given.size} distinct sentences.`);
  }
}
