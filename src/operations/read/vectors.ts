import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { isBlankVector, type Vector } from "../../search/vectors.js";
import type { Embeddable, Writer } from "../../storage/storage.js";
import { once } from "../../util/collections.js";
import * as field from "../input/fields.js";
import { type Call, defineOperation } from "../operation.js";

/** Few enough that a read is not held up for long. */
const FILLED_BY_A_READ = 32;

const STILL_MISSING: Notice = {
  code: "vectors-missing",
  message:
    "Some memories are found by keywords only, because they have no vector from this embedding model yet. Run: stilltrue embed",
};

/** By these an endpoint says that the text itself is at fault. Any other failure may pass. */
const REFUSALS: unknown[] = [400, 413, 422];
/** A refused text is halved while it is longer than this, since most are refused for their length. */
const SHORTEST_CUT = 256;

function isRefusal(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("status" in error && REFUSALS.includes(error.status)) || isRefusal(error.cause);
}

type Ask = (texts: string[]) => Promise<Vector[]>;

async function askFor(ask: Ask, text: string): Promise<Vector | StilltrueError> {
  try {
    return (await ask([text]))[0] as Vector;
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    if (!isRefusal(error) || text.length <= SHORTEST_CUT) return error;
    return askFor(ask, text.slice(0, text.length / 2).toWellFormed());
  }
}

/** One text must not hold up the rest. Throws once the model answers for no text at all. */
async function* embedEach(ask: Ask, texts: string[]): AsyncGenerator<Vector | StilltrueError> {
  const together = texts.length > 1 && (await ask(texts).catch(() => undefined));
  if (together) return yield* together;
  for (const text of texts) {
    const answer = await askFor(ask, text);
    if (!(answer instanceof StilltrueError)) {
      yield answer;
      continue;
    }
    const [{ model, values }] = (await ask(["memory"])) as [Vector];
    // A blank keeps reads from asking for it again. `embed` still does.
    yield isRefusal(answer) ? { model, values: new Float32Array(values.length) } : answer;
  }
}

interface Filled {
  embedded: number;
  /** The model refused them, or cannot read them. */
  wordsOnly: number;
  /** One for each memory that is left without a vector, to be tried again. */
  failures: StilltrueError[];
}

/** A read waits neither for a slow model nor for the lock. */
async function fillVectors(
  { embeddings, storage }: Call,
  lacking: readonly Embeddable[],
  { wait } = { wait: true },
): Promise<Filled> {
  const ask: Ask = (texts) => (wait ? embeddings.require(texts) : embeddings.requireInTime(texts));
  const found: [Embeddable, Vector][] = [];
  const failures: StilltrueError[] = [];
  const texts = lacking.map(({ fact }) => fact);
  try {
    for await (const answer of embedEach(ask, texts)) {
      const memory = lacking[found.length + failures.length] as Embeddable;
      if (answer instanceof StilltrueError) {
        failures.push(answer);
        embeddings.noteSetback(memory.seq);
      } else found.push([memory, answer]);
    }
  } finally {
    // Also when a quota ran out halfway, so that every run gets further.
    function* save(db: Writer) {
      for (const [memory, vector] of found) {
        if (!isBlankVector(vector)) yield* db.dropBlankVector(memory.seq, vector.model);
        yield* db.saveVector(memory, vector);
      }
    }
    if (found.length > 0) await storage.write(save, { wait });
  }
  const wordsOnly = found.filter(([, vector]) => isBlankVector(vector)).length;
  return { embedded: found.length - wordsOnly, wordsOnly, failures };
}

const loadScreen = once(() => import("../../text/screen/secrets.js"));

/** The vector of a query, once a few of the memories that were written without this model have theirs. */
export async function prepareQuery(
  call: Call,
  query: string,
): Promise<{ vector?: Vector; notices: Notice[] }> {
  if (call.embeddings.isOff) return { notices: [] };
  // The embedder may be on another machine. A search by keywords alone need not load the screen.
  const [vector] = await call.embeddings.attempt([(await loadScreen()).maskSecrets(query)]);
  if (!vector) return { notices: call.embeddings.takeNotices() };
  if (isBlankVector(vector)) return { notices: [] };
  return { vector, notices: (await fillSomeVectors(call, vector.model)) ? [] : [{ ...STILL_MISSING }] };
}

/** Tells whether every memory that the call sees now has its vector. */
export async function fillSomeVectors(call: Call, model: string): Promise<boolean> {
  const { resting } = call.embeddings;
  const lacking = await call.storage.read((db) =>
    db.unembedded(call.scope, model, FILLED_BY_A_READ + resting.size + 1),
  );
  const due = lacking.filter(({ seq }) => !resting.has(seq)).slice(0, FILLED_BY_A_READ);
  try {
    const { failures } = await fillVectors(call, due, { wait: false });
    return failures.length === 0 && due.length === lacking.length;
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    return false;
  }
}

/** Each batch is committed, so that an interrupted run loses no more than this. */
const BATCH_SIZE = 64;
const DROPPED_AT_ONCE = 2000;

export interface EmbedResult {
  /** The embedding model's id, and its number of dimensions. */
  model: string;
  /** How many memories got a vector. */
  embedded: number;
  /** How many the embedding model refuses or cannot read. They are found by their words, and each run asks again. */
  wordsOnly: number;
  /** How many failed for a reason that may pass, such as a time-out. The next run tries them again. */
  failed: number;
  notices: Notice[];
}

export const embed = defineOperation({
  input: z.strictObject({
    dropOthers: z
      .boolean()
      .default(false)
      .describe("Afterwards deletes the vectors of other embedding models, unless a memory failed."),
    onProgress: field
      .callback<(progress: { done: number }) => void>()
      .optional()
      .describe("Called after each batch, with how many have got a vector."),
    signal: z.instanceof(AbortSignal).optional().describe("Stops the run after the current batch."),
  }),
  access: "anyone",
  async run({ dropOthers, onProgress, signal }, call): Promise<EmbedResult> {
    // Only an answer tells an endpoint's number of dimensions.
    const [{ model = "" } = {}] = await call.embeddings.require(["memory"]);
    const result: EmbedResult = { model, embedded: 0, wordsOnly: 0, failed: 0, notices: [] };
    let cause = "";
    // Blanks first, or those that this run stores would be asked for twice.
    for (const find of ["blanklyEmbedded", "unembedded"] as const) {
      for (let after = 0; !signal?.aborted; ) {
        const batch = await call.storage.read((db) => db[find](call.scope, model, BATCH_SIZE, after));
        if (batch.length === 0) break;
        after = batch.at(-1)?.seq ?? after;
        const due = batch.filter(({ fact }) => find === "unembedded" || call.embeddings.reads(fact));
        const { embedded, wordsOnly, failures } = await fillVectors(call, due);
        result.embedded += embedded;
        result.wordsOnly += wordsOnly + batch.length - due.length;
        result.failed += failures.length;
        cause = failures[0]?.message ?? cause;
        onProgress?.({ done: result.embedded });
      }
    }
    if (result.failed > 0) {
      const message = `${result.failed} of the memories got no vector. The next run will try them again. ${cause}`;
      result.notices.push({ code: "vectors-missing", message });
    }
    // The other vectors are all that those memories have.
    const drops = dropOthers && result.failed === 0 && !signal?.aborted;
    while (
      drops &&
      (await call.storage.write((db) => db.dropOtherVectors(call.scope, model, DROPPED_AT_ONCE))) > 0
    );
    return result;
  },
});
