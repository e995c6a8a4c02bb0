import * as z from "zod";
import { isLive } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import { toMemory } from "../../model/presentation.js";
import { mapForATurn, ready, type Work } from "../../storage/work.js";
import { giveWay, mapInTurns } from "../../util/turns.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { writeInput } from "../input/write.js";
import { presentAll, rivalsOf } from "../lookup.js";
import { type Call, defineOperation } from "../operation.js";
import { type Transaction, transact, transactOnOne } from "../transaction.js";
import { withCurrentChecks } from "../verify/inspect.js";
import { attestWrite, withAttestation } from "./attest.js";
import type { WriteResult } from "./commit.js";
import { commit } from "./commit.js";
import { type Draft, draftInTurns, draftOf } from "./draft.js";
import { prepare, prepareEach } from "./prepare.js";
import { judgeWaiting } from "./relink.js";

export const remember = defineOperation({
  input: writeInput.extend({ quote: field.quote.optional() }),
  access: "anyone",
  async run({ quote, ...input }, unattested) {
    const { call, draft, attestation } = await attestWrite(unattested, quote, (as) =>
      draftInTurns(input, as),
    );
    const prepared = await prepare(call, draft);
    return withAttestation(attestation, await transactOnOne(call, (tx) => commit(tx, prepared)));
  },
});

/** So many are embedded at a time. They are committed in as many parts as it takes to let other callers in. */
const BATCH_SIZE = 1000;

type Failure = { error: StilltrueError };

export interface RememberManyResult {
  /** For each input in order, its answer or `{ error }`. */
  results: (WriteResult | Failure)[];
}

function failure(error: unknown): Failure {
  if (error instanceof StilltrueError) return { error };
  throw error;
}

function tryDraft(input: unknown, call: Call): Draft | Failure {
  try {
    return draftOf(parseInput(writeInput, input), call);
  } catch (error) {
    return failure(error);
  }
}

/** This one refusal comes before anything is written, so the rest of the batch can go on. */
function* tryCommit(tx: Transaction, draft: Draft): Work<WriteResult | Failure> {
  try {
    return yield* commit(tx, draft);
  } catch (error) {
    if (error instanceof StilltrueError && error.code === "erased") return { error };
    throw error;
  }
}

/** The facts of a batch are judged once they are stored, so their answers are brought up to date. */
async function judgeBatch(call: Call, answers: readonly WriteResult[]): Promise<void> {
  if (!call.localJudge && !call.llm) return;
  const { notices } = await judgeWaiting(call);
  const stored = answers.filter(({ outcome }) => outcome === "stored");
  stored[0]?.notices.push(...notices);
  for (const answer of stored) {
    await giveWay();
    await call.storage.read(function* (db) {
      const record = yield* db.get(answer.memory.id);
      if (!record || !isLive(record, call.now)) return;
      const rivals = yield* rivalsOf(db, call, record);
      const earlier = rivals.conflicts.filter(({ seq }) => seq < record.seq);
      answer.memory = toMemory(record, { ...rivals, conflicts: earlier }, call.now);
      answer.conflicts = yield* presentAll(db, call, earlier);
    });
  }
}

async function prepareBatch(call: Call, inputs: readonly unknown[]): Promise<(Draft | Failure)[]> {
  const drafts = await mapInTurns(inputs, (input) => tryDraft(input, call));
  const sound = drafts.flatMap((draft) => ("error" in draft ? [] : [draft]));
  const prepared = (await prepareEach(call, sound)).values();
  return drafts.map((draft) => {
    const next = "error" in draft ? draft : (prepared.next().value ?? draft);
    return next instanceof StilltrueError ? { error: next } : next;
  });
}

/** Adds to `results` as it commits, so that they tell what is stored if a later part fails. */
async function writeBatch(
  call: Call,
  inputs: readonly unknown[],
  results: RememberManyResult["results"],
): Promise<void> {
  const drafts = await prepareBatch(call, inputs);
  const first = results.length;
  while (results.length - first < drafts.length) {
    const written = await transact(call, (tx) =>
      mapForATurn<Draft | Failure, WriteResult | Failure>(drafts.slice(results.length - first), (draft) =>
        "error" in draft ? ready(draft) : tryCommit(tx, draft),
      ),
    );
    results.push(...written);
  }
  const answers = results.slice(first).flatMap((answer) => ("error" in answer ? [] : [answer]));
  await judgeBatch(call, answers);
  const current = await withCurrentChecks(
    call,
    answers.map(({ memory }) => memory),
  );
  for (const [at, answer] of answers.entries()) answer.memory = current[at] ?? answer.memory;
}

export const rememberMany = defineOperation({
  input: z.strictObject({ inputs: z.array(z.unknown()).describe("A list of what remember takes.") }),
  access: "anyone",
  async run({ inputs }, call): Promise<RememberManyResult> {
    const results: RememberManyResult["results"] = [];
    // A judge must see each fact stored before it is asked about the next.
    const batchSize = call.judge ? 1 : BATCH_SIZE;
    while (results.length < inputs.length) {
      try {
        await writeBatch(call, inputs.slice(results.length, results.length + batchSize), results);
      } catch (error) {
        if (results.length === 0) throw error;
        // Earlier batches are committed, and the caller must learn which those are.
        return { results: inputs.map((_, at) => results[at] ?? failure(error)) };
      }
    }
    return { results };
  },
});
