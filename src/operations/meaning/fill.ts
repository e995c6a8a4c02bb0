import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { isBlank, type Vector } from "../../search/vectors/vector.js";
import type { Embeddable } from "../../storage/storage.js";
import { mapInOrder } from "../../storage/work.js";
import type { Call } from "../operation.js";

/** Few enough that a read is not held up for long. */
const FILLED_BY_A_READ = 32;

const STILL_MISSING: Notice = {
  code: "vectors-missing",
  message:
    "Some memories are found by keywords only, since they have no vector from this model yet. Run: stilltrue embed",
};

/** One text that a working model refuses must not hold up the rest for ever. It gets a blank, and is found by its words. */
async function embedEach({ embeddings }: Call, texts: string[]): Promise<Vector[]> {
  const together = await embeddings.require(texts).catch(() => undefined);
  if (together) return together;
  const vectors: Vector[] = [];
  for (const text of texts) {
    const alone = await embeddings.require([text]).catch(async () => {
      const probes = await embeddings.require(["memory"]);
      const blanks = probes.map(({ model, values }) => ({ model, values: new Float32Array(values.length) }));
      return embeddings.require([text]).catch(() => blanks);
    });
    vectors.push(...alone);
  }
  return vectors;
}

export async function fillVectors(
  call: Call,
  lacking: readonly Embeddable[],
  options?: { wait: boolean },
): Promise<void> {
  const vectors = await embedEach(
    call,
    lacking.map(({ fact }) => fact),
  );
  await call.storage.write(
    (db) => mapInOrder(vectors.entries(), ([at, vector]) => db.saveVector(lacking[at] as Embeddable, vector)),
    options,
  );
}

let screen: Promise<typeof import("../../screen/secrets.js")> | undefined;

/** The vector of a query, once a few of the memories that were written without this model have theirs. */
export async function prepareQuery(
  call: Call,
  query: string,
): Promise<{ vector?: Vector; notices: Notice[] }> {
  if (call.embeddings.isOff) return { notices: [] };
  // The embedder may be on another machine. A search by keywords alone need not load the screen.
  screen ??= import("../../screen/secrets.js");
  const [vector] = await call.embeddings.attempt([(await screen).maskSecrets(query)]);
  if (!vector) return { notices: call.embeddings.takeNotices() };
  if (isBlank(vector)) return { notices: [] };
  const lacking = await call.storage.read((db) =>
    db.unembedded(call.scope, vector.model, FILLED_BY_A_READ + 1),
  );
  let isComplete = lacking.length <= FILLED_BY_A_READ;
  try {
    if (lacking.length > 0) await fillVectors(call, lacking.slice(0, FILLED_BY_A_READ), { wait: false });
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    isComplete = false;
  }
  return { vector, notices: isComplete ? [] : [{ ...STILL_MISSING }] };
}
