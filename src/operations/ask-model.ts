import * as z from "zod";
import type { LanguageModel } from "../llm/language-model.js";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { maskSecrets } from "../text/screen/secrets.js";
import { codeOf, TOO_LATE, withTimeLimit } from "../util/errors.js";
import { isFields } from "../util/json.js";
import type { Call } from "./operation.js";

const MOST_FAILURES = 2;

interface ModelQuestion<Answer> {
  system: string;
  /** Mask a text before you put it in here as JSON: escaped quotes and line breaks can hide a secret. */
  prompt: string;
  /** A server enforces it only if it is an object with no optional field at any depth, so prefer `nullable`. */
  answer: z.ZodType<Answer>;
}

type Outcome<Answer> = { answer: Answer } | { cause: string; isLate?: true };

/** Another program's message may quote its key or the prompt. */
function causeOf(error: unknown): string {
  if (error instanceof StilltrueError) return error.message;
  const status = isFields(error) && typeof error.status === "number" ? `HTTP ${error.status}` : undefined;
  const kind = status ?? codeOf(error) ?? (error instanceof Error ? error.name : typeof error);
  return `The language model threw an error (${kind}). Check that it works.`;
}

async function outcomeOf<Answer>(
  llm: LanguageModel,
  { system, prompt, answer }: ModelQuestion<Answer>,
  timeout: number,
): Promise<Outcome<Answer>> {
  const asking = new AbortController();
  try {
    const { $schema: _dialect, ...schema } = z.toJSONSchema(answer, { io: "input", unrepresentable: "any" });
    const request = { system, prompt: maskSecrets(prompt), schema, signal: asking.signal };
    const given = await withTimeLimit(timeout, () => llm.complete(request));
    if (given === TOO_LATE) {
      asking.abort();
      const cause = `The language model did not answer within ${timeout / 1000} s. Raise llmTimeout for a slow one.`;
      return { cause, isLate: true };
    }
    const parsed = await answer.safeParseAsync(given);
    if (parsed.success) return { answer: parsed.data };
    return {
      cause: `The language model's answer does not have the form that was asked for (${parsed.error.issues[0]?.code}).`,
    };
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

/**
 * The one way to ask the language model. It never throws: given a notice, do what you would do with no model.
 * Once a call has given up on the model, each question gets the same notice. Never ask inside a transaction.
 */
export async function askModel<Answer>(
  { llm, llmTimeout, llmSetbacks: setbacks }: Call,
  question: ModelQuestion<Answer>,
): Promise<{ answer: Answer } | { notice: Notice }> {
  if (setbacks.final) return { notice: setbacks.final };
  const outcome: Outcome<Answer> = llm
    ? await outcomeOf(llm, question, llmTimeout)
    : { cause: "There is no language model. Set llm to use one." };
  if ("answer" in outcome) return outcome;
  const notice = { code: "llm-failed", message: outcome.cause };
  setbacks.count++;
  if (outcome.isLate || setbacks.count >= MOST_FAILURES) setbacks.final ??= notice;
  return { notice };
}
