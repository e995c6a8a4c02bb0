import { StilltrueError } from "../../model/errors.js";
import { maskSecrets } from "../../screen/secrets.js";
import type { StepName } from "./step-names.js";

export interface MaintainStep {
  /** Later releases may add steps. */
  name: StepName | (string & {});
  status: "done" | "skipped" | "failed";
  /** Counts and paths, and never the text of a memory. */
  summary: string;
  error?: { code: string; message: string };
  milliseconds: number;
}

export type Ending = Pick<MaintainStep, "status" | "summary">;

export const done = (summary: string): Ending => ({ status: "done", summary });
export const skipped = (summary: string): Ending => ({ status: "skipped", summary });

export function explained(error: unknown): StilltrueError {
  if (error instanceof StilltrueError) return error;
  return new StilltrueError("failed", maskSecrets(error instanceof Error ? error.message : String(error)));
}

/** Never rejects. */
export async function runStep(
  name: MaintainStep["name"],
  work: () => Promise<Ending>,
): Promise<MaintainStep> {
  const start = performance.now();
  const ending = await work().catch((thrown: unknown) => {
    const error = explained(thrown).toJSON();
    return { status: "failed", summary: error.message, error } as const;
  });
  return { name, ...ending, milliseconds: Math.round(performance.now() - start) };
}
