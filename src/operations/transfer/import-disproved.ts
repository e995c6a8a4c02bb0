import { mergeChecks } from "../../model/attached-checks.js";
import type { FileCheck } from "../../model/check.js";
import type { Call } from "../operation.js";
import { inspectorFor } from "../verify/inspect.js";
import type { Draft } from "../write/draft.js";
import { falseAlready } from "../write/prepare.js";

/** A claim of a line that the project's history proves false. */
export interface Disproved {
  token: string;
  check: FileCheck;
  foundIn?: string | undefined;
}

/** A write keeps only the checks that hold, since absence alone proves little. With a proof, it keeps these too. */
export async function withDisproved(call: Call, draft: Draft, claims: readonly Disproved[]): Promise<Draft> {
  const { record } = draft;
  const made = claims.filter(({ token }) => record.fact.includes(token));
  const inspector = made.length > 0 ? await inspectorFor(call) : undefined;
  if (!inspector?.ownFilesFor(record.scope)) return draft;
  const failing = made.flatMap(({ token, check, foundIn }) => {
    const attached = { check, foundIn, derived: true, vouched: false };
    const { verdict } = inspector.findingOf(attached, record);
    return verdict?.result === "fails" ? [{ attached, notice: falseAlready({ token, verdict }) }] : [];
  });
  const notices = [...draft.notices, ...failing.map(({ notice }) => notice)];
  const checks = failing.map(({ attached }) => attached);
  return {
    ...draft,
    record: { ...record, checks: mergeChecks(checks, record.checks) },
    notices: [...new Map(notices.map((notice) => [notice.message, notice])).values()],
  };
}
