import { readFileSync } from "node:fs";
import * as z from "zod";

/** A text to remember, and the turns of the conversation that it stands for. */
export interface Passage {
  text: string;
  turnIds: string[];
}

export interface Question {
  text: string;
  /** The turns that hold the answer. */
  evidence: string[];
}

export interface Conversation {
  id: string;
  observations: Passage[];
  turns: Passage[];
  questions: Question[];
}

/** Category 5 asks what the conversation does not answer. */
const SCORED_CATEGORIES = [1, 2, 3, 4];

const ids = z.union([z.string(), z.array(z.string())]);
const session = z.array(z.object({ speaker: z.string(), dia_id: z.string(), text: z.string() }));
const samples = z.array(
  z.object({
    sample_id: z.string(),
    conversation: z.record(z.string(), z.union([session, z.string()])),
    observation: z.record(z.string(), z.record(z.string(), z.array(z.tuple([z.string(), ids])))),
    qa: z.array(z.object({ question: z.string(), evidence: ids, category: z.number() })),
  }),
);

/** Some labels hold several ids. A malformed id is kept as it is, and so counts as a miss. */
function splitIds(labels: z.output<typeof ids>): string[] {
  return [...new Set([labels].flat().flatMap((label) => label.match(/[^\s,;]+/g) ?? []))];
}

/** Reads LoCoMo (Maharana et al., ACL 2024) as its authors publish it. */
export function readLocomo(path: string): Conversation[] {
  return samples.parse(JSON.parse(readFileSync(path, "utf8"))).map((sample) => ({
    id: sample.sample_id,
    observations: Object.values(sample.observation)
      .flatMap((bySpeaker) => Object.values(bySpeaker).flat())
      .map(([text, labels]) => ({ text, turnIds: splitIds(labels) })),
    turns: Object.values(sample.conversation)
      .flatMap((entry) => (typeof entry === "string" ? [] : entry))
      .map(({ speaker, text, dia_id }) => ({ text: `${speaker}: ${text}`, turnIds: [dia_id] })),
    questions: sample.qa
      .filter(({ category }) => SCORED_CATEGORIES.includes(category))
      .map(({ question, evidence }) => ({ text: question, evidence: splitIds(evidence) }))
      .filter(({ evidence }) => evidence.length > 0),
  }));
}
