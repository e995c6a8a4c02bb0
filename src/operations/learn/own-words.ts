import type { Notice } from "../../model/memory.js";
import { MODEL_NAME } from "../../search/embedders/embedder.js";
import { isBlankVector, type Vector } from "../../search/vectors.js";
import { expiryInWords } from "../../text/dates/ends.js";
import { sortOf } from "../../text/speech/sorts.js";
import { statementsIn } from "../../text/speech/statements.js";
import type { WriteInput } from "../input/write.js";
import type { Call } from "../operation.js";
import { timeZoneOf } from "../operation.js";
import type { Turn } from "./turns.js";

/** Something to store, as one of the two readers has it. */
export interface Said {
  turn: Turn;
  write: Pick<WriteInput, "fact"> & Partial<Pick<WriteInput, "kind" | "expires" | "metadata">>;
  /** The language model's name for what it is about. */
  key?: string | undefined;
  vector?: Vector | undefined;
}

export interface Reading {
  said: Said[];
  notices: Notice[];
}

const FOREIGN: Notice = {
  code: "unread-language",
  message:
    "Some of what the user said is not in English, and nothing was learned from that. Set a language model as llm to learn from any language.",
};

/** With no language model: the user's own statements, word for word. */
export async function readOwnWords(call: Call, turns: readonly Turn[]): Promise<Reading> {
  const { embeddings } = call;
  const vectors = new Map<string, Vector | undefined>();
  async function sort(sentences: string[]) {
    const fresh = [...new Set(sentences)].filter((sentence) => !vectors.has(sentence));
    // Sentences that will not be stored go to no embedder on another machine.
    const found = embeddings.isOf(MODEL_NAME) ? await embeddings.attempt(fresh) : [];
    for (const [at, sentence] of fresh.entries()) vectors.set(sentence, found[at]);
    return sentences.map((sentence) => {
      const vector = vectors.get(sentence);
      return sortOf(sentence, vector && !isBlankVector(vector) ? vector.values : undefined);
    });
  }

  const reading: Reading = { said: [], notices: [] };
  for (const turn of turns) {
    const saidAt = turn.saidAt?.getTime() ?? call.now;
    const expires = (text: string) => expiryInWords(text, saidAt, timeZoneOf(call)) !== undefined;
    const { statements, isForeign } = await statementsIn(turn.content, sort, expires);
    reading.said.push(...statements.map((fact) => ({ turn, write: { fact }, vector: vectors.get(fact) })));
    if (isForeign) reading.notices = [{ ...FOREIGN }];
  }
  return reading;
}
