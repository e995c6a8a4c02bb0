import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import * as field from "../input/fields.js";
import { defineOperation, perform } from "../operation.js";
import type { Changed } from "../transaction.js";
import { confirm } from "../write/confirm.js";
import { correct } from "../write/correct.js";
import { forget } from "../write/forget.js";

/** `memory` is the one that was asked about or, after a correction, the new one. */
export type AnswerResult = Changed<"confirmed" | "corrected" | "forgotten">;

const SOURCE = "the user's answer to a question";

export const answer = defineOperation({
  input: z.strictObject({
    id: field.id,
    stillTrue: z.boolean().describe("True confirms the memory. False forgets it, or with fact corrects it."),
    fact: field.fact.optional().describe("What is true instead."),
  }),
  access: "person",
  async run({ id, stillTrue, fact }, call): Promise<AnswerResult> {
    if (stillTrue && fact !== undefined)
      throw new StilltrueError("invalid", "fact replaces the memory, so give it only with stillTrue: false.");
    if (stillTrue) {
      const { memory } = await perform("confirm", confirm, { id, evidence: SOURCE }, call);
      return { outcome: "confirmed", memory };
    }
    if (fact === undefined) {
      const { memory } = await perform("forget", forget, { id, reason: SOURCE }, call);
      return { outcome: "forgotten", memory };
    }
    const { memory } = await perform("correct", correct, { id, fact, source: SOURCE, origin: "user" }, call);
    return { outcome: "corrected", memory };
  },
});
