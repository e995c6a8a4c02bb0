import {
  type AttachedCheck,
  hintAfter,
  identityOf,
  MOST_CHECKS,
  mergeChecks,
} from "../../model/attached-checks.js";
import type { Check } from "../../model/check.js";
import type { Notice } from "../../model/memory.js";
import { mayDerive } from "../../model/root.js";
import { isLive } from "../../model/status.js";
import { mapInOrder } from "../../storage/work.js";
import type { Call } from "../operation.js";
import type { Draft } from "../writing/draft.js";
import { inspectorFor } from "./inspect.js";

/** A repeat is of the one live memory among the latest few in the same words. */
const MOST_ALIKE = 20;

/** Gives a function that adds, to any of these drafts, all that takes a look at the files. */
export async function groundingFor(call: Call, drafts: readonly Draft[]): Promise<(draft: Draft) => Draft> {
  const { root } = call;
  if (!root) return (draft) => draft;
  const [inspector, { deriveChecks }, alike] = await Promise.all([
    inspectorFor(call),
    import("../../checks/derive.js"),
    call.storage.read((db) => mapInOrder(drafts, ({ entry }) => db.withText(entry.textHash, MOST_ALIKE))),
  ]);
  const repeated = new Map(
    drafts.map((draft, at) => [draft, alike[at]?.find((old) => isLive(old, call.now))]),
  );

  return (draft) => {
    const { fact, scope, checks, verbatim } = draft.record;
    const files = inspector.filesFor(scope);
    if (!files) return draft;
    const given = checks.map((one) => ({
      ...one,
      foundIn: hintAfter(one, inspector.findingOf(one, scope).verdict),
    }));
    const { holding = [], falseAlready = [] } =
      !verbatim && mayDerive(root, scope) ? deriveChecks(fact, files) : {};
    // "Postgres 15" in the words adds nothing to a given "dependency postgres 15".
    const isGiven = (check: Check) =>
      check.type === "dependency" &&
      given.some((one) => identityOf(one.check).toLowerCase() === identityOf(check).toLowerCase());
    const derived = holding
      .filter(({ check }) => !isGiven(check))
      .map(
        ({ check, verdict }): AttachedCheck => ({
          check,
          derived: true,
          vouched: false,
          foundIn: verdict.foundIn,
        }),
      );
    const existing = repeated.get(draft);
    return {
      ...draft,
      record: { ...draft.record, checks: mergeChecks(given, derived) },
      findings: existing && inspector.findingsOf(existing),
      notices: falseAlready.slice(0, MOST_CHECKS).map(
        ({ token, verdict }): Notice => ({
          code: "claim-false",
          message: `${JSON.stringify(token)} looks false already: ${verdict.evidence}`,
        }),
      ),
    };
  };
}

/** A repeat adds no row, so its writer must hear when it did not add the checks either. */
export function checksLeftOut({ record }: Draft, kept: readonly AttachedCheck[]): Notice[] {
  const has = (check: Check) => kept.some((one) => identityOf(one.check) === identityOf(check));
  if (record.checks.every(({ check, derived }) => derived || has(check))) return [];
  const message = `Checks were left out: only a person's repeat adds them, up to ${MOST_CHECKS}. Use correct to set a memory's checks.`;
  return [{ code: "checks-left-out", message }];
}
