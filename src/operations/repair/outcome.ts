import { fails, verdictOf } from "../../model/attached-checks.js";
import { REPAIRED } from "../../model/bookkeeping.js";
import type { Citation } from "../../model/citation.js";
import { changesIn } from "../../model/citation.js";
import { whyHoldChange } from "../../model/holding.js";
import type { Memory, Notice } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import type { ReviewItem, Suggestion } from "../../model/review.js";
import { fromScopeKey } from "../../model/scope.js";
import { hasCode } from "../../util/errors.js";
import type { Call } from "../operation.js";
import { applyCorrection } from "../write/correct.js";

/** One fact that was corrected, or with `dryRun` would be. */
export interface Repaired {
  /** Of the new memory. Null in a dry run. */
  id: string | null;
  fact: string;
  /** The lines that the new fact rests on. */
  citations: Citation[];
  /** The memory that is now superseded. `restore` brings it back. */
  replaces: { id: string; fact: string };
  /** Why the old fact was wrong, in one line. */
  evidence: string;
  /** Only the path, name, number or version that failed was replaced. False if the language model worded it. */
  narrow: boolean;
}

export interface RepairResult {
  /** The corrections that took effect. They need no review, and are in the digest. */
  corrected: Repaired[];
  /** The language model found lines that show these are still true, and the store found those in committed code. */
  confirmed: Pick<Memory, "id" | "fact" | "citations">[];
  /** Up to 1,000 review items that still fail a check or whose cited lines changed, including those whose correction is pending. */
  left: ReviewItem[];
  notices: Notice[];
}

export function evidenceAgainst(record: MemoryRecord): string {
  const [failing] = record.checks.filter(fails);
  return failing ? verdictOf(failing).evidence : `${changesIn(record.citations)[0]?.path} has changed`;
}

/** The repair of one project, in its root. */
export class Repair {
  readonly result: Omit<RepairResult, "left"> = { corrected: [], confirmed: [], notices: [] };

  constructor(
    readonly call: Call,
    readonly dryRun: boolean,
  ) {}

  /** A correction that cannot be made is left, and stops no other. */
  async correct(
    as: Call,
    old: MemoryRecord,
    { fact, citations }: Suggestion,
    evidence: string,
  ): Promise<void> {
    const narrow = as.mends !== undefined;
    const entry = { id: null, fact, citations, replaces: { id: old.id, fact: old.fact }, evidence, narrow };
    if (this.dryRun) {
      if (whyHoldChange(as, old.scope) === undefined) this.result.corrected.push(entry);
      return;
    }
    // Lines that the store found are found again. Given as a writer's, they would be watched word for word.
    const given = narrow && old.citations?.every(({ derived }) => derived) !== false ? undefined : citations;
    const correction = {
      fact,
      citations: given,
      source: old.source,
      origin: "agent",
      trigger: "correction",
      reason: `${REPAIRED}${evidence}`,
    } as const;
    const written = await this.attempt(old, () => applyCorrection(as, old, correction));
    if (written?.replaced.some(({ id }) => id === old.id))
      this.result.corrected.push({ ...entry, id: written.memory.id, citations: written.memory.citations });
  }

  async attempt<Result>({ id }: MemoryRecord, change: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await change();
    } catch (error) {
      if (!hasCode(error, /^(?:invalid|stale|secret|personal-data|erased|not-found)$/)) throw error;
      this.result.notices.push({
        code: "not-repaired",
        message: `${id} was not repaired: ${(error as Error).message}`,
      });
      return undefined;
    }
  }
}

/** An agent of the memory's own scope, whose limits then apply. */
export function asAgentOf(call: Call, { scope }: MemoryRecord): Call {
  return call.actor === "agent" ? call : { ...call, actor: "agent", scope: fromScopeKey(scope) };
}
