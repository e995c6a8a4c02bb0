import * as z from "zod";
import * as field from "./input/fields.js";
import { fillVectors } from "./meaning/fill.js";
import { defineOperation } from "./operation.js";

/** Each batch is committed, so that an interrupted run loses no more than this. */
const BATCH_SIZE = 64;
const DROPPED_AT_ONCE = 2000;

export interface EmbedResult {
  model: string;
  /** How many memories got a vector. */
  embedded: number;
}

export const embed = defineOperation({
  input: z.strictObject({
    dropOthers: z.boolean().default(false).describe("Afterwards deletes the vectors of other models."),
    onProgress: field.callback<(progress: { done: number }) => void>().optional(),
    signal: z.instanceof(AbortSignal).optional().describe("Ends the run after the batch in hand."),
  }),
  access: "anyone",
  async run({ dropOthers, onProgress, signal }, call): Promise<EmbedResult> {
    // Only an answer tells an endpoint's number of dimensions.
    const [{ model = "" } = {}] = await call.embeddings.require(["memory"]);
    let embedded = 0;
    for (;;) {
      if (signal?.aborted) return { model, embedded };
      const lacking = await call.storage.read((db) => db.unembedded(call.scope, model, BATCH_SIZE));
      if (lacking.length === 0) break;
      await fillVectors(call, lacking);
      embedded += lacking.length;
      onProgress?.({ done: embedded });
    }
    while (
      dropOthers &&
      (await call.storage.write((db) => db.dropOtherVectors(call.scope, model, DROPPED_AT_ONCE))) > 0
    );
    return { model, embedded };
  },
});
