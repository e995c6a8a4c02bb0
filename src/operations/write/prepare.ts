import { isLive } from "../../model/ageing.js";
import {
  type AttachedCheck,
  hintAfter,
  identityOf,
  MOST_CHECKS,
  mergeChecks,
} from "../../model/attached-checks.js";
import type { Verdict } from "../../model/check.js";
import type { AttachedCitation } from "../../model/citation.js";
import { mergeCitations } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import { folderOf } from "../../model/folder.js";
import type { Notice } from "../../model/memory.js";
import type { ScopeKey } from "../../model/scope.js";
import { fromScopeKey, projectOf } from "../../model/scope.js";
import type { Vector } from "../../search/vectors.js";
import { mapInOrder } from "../../storage/work.js";
import { codeOf } from "../../util/errors.js";
import { giveWay } from "../../util/turns.js";
import type { Call } from "../operation.js";
import { inspectorFor } from "../verify/inspect.js";
import { findNearby, LATEST } from "./compare.js";
import type { Draft } from "./draft.js";
import { MOST_ALIKE } from "./gather.js";
import { judgeAll, notJudged } from "./judge.js";
import { judgeWaiting } from "./relink.js";

export const NOT_CITED: Notice = {
  code: "citations-left-out",
  message:
    "The citations were left out. Only a memory that belongs to a project can cite files, and only where that project's files are available.",
};

export const falseAlready = ({ token, verdict }: { token: string; verdict: Verdict }): Notice => ({
  code: "claim-false",
  message: `${JSON.stringify(token)} looks false already: ${verdict.evidence}`,
});

/** A token's citations wait for a person to allow them in their project's folder. */
export function waitingOf(given: readonly AttachedCitation[], scope: ScopeKey): AttachedCitation[] {
  return projectOf(fromScopeKey(scope)) === undefined ? [] : given.filter(({ fromToken }) => fromToken);
}

/** With no files to look in, only a token's citations are kept, and they wait. A local write may get its own later. */
function ungrounded(call: Call, draft: Draft): Draft {
  const { record, inheritedCitations } = draft;
  const given = record.citations ?? [];
  const waiting = waitingOf(given, record.scope);
  const isFinal = call.remote !== undefined || record.verbatim || inheritedCitations.length > 0;
  return {
    ...draft,
    record: { ...record, citations: isFinal ? mergeCitations(waiting, inheritedCitations) : null },
    notices: waiting.length < given.length ? [...draft.notices, { ...NOT_CITED }] : draft.notices,
  };
}

/** Gives a function that adds, to any of these drafts, all that takes a look at the files. */
async function groundingFor(call: Call, drafts: readonly Draft[]): Promise<(draft: Draft) => Draft> {
  if (!call.root) return (draft) => ungrounded(call, draft);
  const [inspector, { groundsOf }, alike] = await Promise.all([
    inspectorFor(call),
    import("../../checks/grounds.js"),
    call.storage.read((db) => mapInOrder(drafts, ({ entry }) => db.withText(entry.textHash, MOST_ALIKE))),
  ]);
  const repeated = new Map(
    drafts.map((draft, at) => [draft, alike[at]?.find((old) => isLive(old, call.now))]),
  );

  return (draft) => {
    const { fact, scope, verbatim } = draft.record;
    const given = draft.record.checks.map((one) => ({
      ...one,
      foundIn: hintAfter(one, inspector.findingOf(one, draft.record).verdict),
    }));
    const existing = repeated.get(draft);
    const checked = {
      ...draft,
      record: { ...draft.record, checks: given },
      findings: existing && inspector.findingsOf(existing),
    };
    const files = verbatim ? undefined : inspector.ownFilesFor(scope);
    if (!files) return ungrounded(call, checked);

    const cited = inspector.attach(draft.record.citations ?? [], files);
    const found = groundsOf(fact, files, folderOf(draft.record));
    // "Postgres 15" in the words adds nothing to a given "dependency postgres 15".
    const isGiven = ({ check }: AttachedCheck) =>
      check.type === "dependency" &&
      given.some((one) => identityOf(one.check).toLowerCase() === identityOf(check).toLowerCase());
    const checks = mergeChecks(
      given,
      found.checks.filter((one) => !isGiven(one)),
    );
    const citations = mergeCitations(
      draft.inheritedCitations,
      cited,
      cited.length > 0 ? [] : found.citations,
    );
    return {
      ...checked,
      record: { ...draft.record, checks, citations },
      notices: found.falseAlready.slice(0, MOST_CHECKS).map(falseAlready),
    };
  };
}

/** The judge reads through the embedder's model, so it is unavailable when that is. */
function withVector({ localJudge, embeddings }: Call, draft: Draft, vector: Vector | undefined): Draft {
  if (vector || !localJudge || embeddings.isOff || draft.record.verbatim) return { ...draft, vector };
  return { ...draft, isUnjudged: true, notices: [...draft.notices, notJudged(embeddings.whyUnavailable)] };
}

/** How many memories that wait for a judge one write takes along. */
const CAUGHT_UP_BY_A_WRITE = 8;

/** Compares it with the stored facts, and has the judges rule on those. */
async function compare(call: Call, draft: Draft): Promise<Draft> {
  const { record, corrects } = draft;
  if (record.verbatim) return draft;
  const isOffline = draft.isUnjudged === true;
  const { isComplete } = isOffline
    ? { isComplete: false }
    : await judgeWaiting(call, { most: CAUGHT_UP_BY_A_WRITE, scope: record.scope });
  const compared = await call.storage.read(function* (db) {
    return {
      edition: yield* db.editionOf(record.scope),
      nearby: yield* findNearby(db, call, draft, LATEST),
    };
  });
  // What it corrects is retired whatever a judge says.
  for (const other of compared.nearby) other.isLikely &&= other.id !== corrects && !isOffline;
  const {
    rulings: [rulings],
    notices,
  } = await judgeAll(call, [{ record, nearby: compared.nearby }]);
  return { ...draft, compared, rulings, isUnjudged: !isComplete, notices: [...draft.notices, ...notices] };
}

/** Each of several writes changes what the next is near, so unless a judge needs it, to compare now would only do it twice. */
function comparesEarly(
  { judge, localJudge, llm, storage, isAlone }: Call,
  drafts: readonly Draft[],
): boolean {
  if (judge) return true;
  return drafts.length === 1 && Boolean(localJudge || llm || storage.address || isAlone());
}

/**
 * Adds to drafts all that is slow to learn, before the store is locked: what the files say, what they mean, and what is
 * near them. A draft whose citations are not in the files gives its error in its place.
 */
export async function prepareEach(call: Call, drafts: readonly Draft[]): Promise<(Draft | StilltrueError)[]> {
  const unembedded = drafts.filter(({ vector }) => !vector);
  const [ground, vectors] = await Promise.all([
    groundingFor(call, drafts),
    call.embeddings.attempt(unembedded.map(({ record }) => record.fact)),
  ]);
  const fresh = new Map(unembedded.map((draft, at) => [draft, vectors[at]]));
  const prepared: (Draft | StilltrueError)[] = [];
  for (const draft of drafts) {
    try {
      const grounded = withVector(call, ground(draft), draft.vector ?? fresh.get(draft));
      prepared.push(comparesEarly(call, drafts) ? await compare(call, grounded) : grounded);
    } catch (error) {
      if (codeOf(error) !== "invalid") throw error;
      prepared.push(error as StilltrueError);
    }
    if (drafts.length > 1) await giveWay();
  }
  return prepared;
}

export async function prepareAll(call: Call, drafts: readonly Draft[]): Promise<Draft[]> {
  return (await prepareEach(call, drafts)).map((draft) => {
    if (draft instanceof StilltrueError) throw draft;
    return draft;
  });
}

export async function prepare(call: Call, draft: Draft): Promise<Draft> {
  const [prepared = draft] = await prepareAll(call, [draft]);
  return prepared;
}
