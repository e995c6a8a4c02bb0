import { StilltrueError } from "../model/errors.js";

export interface LanguageModelRequest {
  /** The task. */
  system: string;
  /** What it is about. Others may have written this text. */
  prompt: string;
  /** A JSON Schema for the answer. */
  schema: Record<string, unknown>;
  /** Aborted when `llmTimeout` has passed. */
  signal: AbortSignal;
}

/** A language model with no tools. The store verifies whatever it answers. */
export interface LanguageModel {
  /** Gives the answer's JSON, parsed. */
  complete(request: LanguageModelRequest): Promise<unknown>;
}

/** Set for a command that stands for the model, so that a hook which it starts does nothing. */
export const INSIDE_MODEL = "STILLTRUE_INSIDE_LLM";

export function modelFailure(message: string): StilltrueError {
  return new StilltrueError("llm-failed", message);
}
