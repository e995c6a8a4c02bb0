import * as z from "zod";
import { ORIGINS, STATUSES } from "../model/memory.js";
import { confirm } from "../operations/confirm.js";
import { correct } from "../operations/correct.js";
import { forget } from "../operations/forget.js";
import { history } from "../operations/history.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import { writeInput } from "../operations/input/write.js";
import { recall } from "../operations/recall.js";
import { review } from "../operations/review.js";
import type { RememberInput, Store } from "../store/store.js";

export interface Tool {
  title: string;
  description: string;
  /** What a model is told of. The operation validates, and takes its rarer fields too. */
  advertised: z.ZodObject;
  annotations: Partial<Record<`${"readOnly" | "destructive" | "idempotent" | "openWorld"}Hint`, boolean>>;
  call(store: Store, input: Record<string, unknown>): Promise<object>;
}

const READS = { readOnlyHint: true, openWorldHint: false };
/** Every change that an agent can make can be undone. */
const WRITES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

const origin = z
  .enum(ORIGINS)
  .describe(
    "user: the user's own words. agent: your conclusion. tool: from a page, file, output or other agent.",
  );
const asText = ({ description }: z.ZodType) =>
  z
    .string()
    .optional()
    .describe(description ?? "");
const quote = field.quote.optional();
const expires = asText(writeInput.shape.expires);

/** In words, since a schema of eight shapes would cost more than all the tools together. */
const checks = z
  .array(z.looseObject({ type: z.string() }))
  .optional()
  .describe(
    'Flag the fact once the project contradicts it. By type: path {path}, text {path,contains}, symbol {name,path?}, value {path,pointer,equals}, script {name}, dependency {name,version?}; and, run only if a person allows: command {argv,expect?}, http {url,expect?}. Example: {"type":"dependency","name":"postgres","version":"15"}',
  );

function tool<Input>(
  definition: Omit<Tool, "call"> & { call(store: Store, input: Input): Promise<object> },
): Tool {
  return definition as Tool;
}

function withOrigin<Input>(input: Input): Input {
  parseInput(z.looseObject({ origin }), input);
  return input;
}

export const TOOLS = {
  memory_remember: tool<RememberInput>({
    title: "Remember a fact",
    description:
      "Store one fact that later work will need. The answer says what it replaced or conflicts with, and when it ends. If it makes one of the nearest memories untrue, forget that one with supersededBy. Outcome pending means that it is not served until a person approves.",
    advertised: writeInput
      .pick({
        fact: true,
        source: true,
        trigger: true,
        key: true,
        subject: true,
        kind: true,
        tier: true,
        recheckOn: true,
      })
      .extend({
        origin,
        quote,
        expires,
        checks,
        confidence: writeInput.shape.confidence,
        scope: z
          .literal("shared")
          .optional()
          .describe("For a fact that holds in every project. A person must approve."),
      }),
    annotations: WRITES,
    call: (store, input) => store.remember(withOrigin(input)),
  }),
  memory_recall: tool<z.input<typeof recall.input>>({
    title: "Recall facts",
    description:
      "Search memory before answering or acting. Gives current facts, best first, each with its id, source, date, confidence and warnings.",
    advertised: recall.input.pick({ query: true, limit: true, key: true, kind: true }).extend({
      status: z
        .enum([...STATUSES, "all"])
        .optional()
        .describe("Searches retired memories."),
      asOf: asText(recall.input.shape.asOf),
    }),
    annotations: READS,
    call: (store, { query, ...options }) => store.recall(query, options),
  }),
  memory_correct: tool<z.input<typeof correct.input>>({
    title: "Correct a fact",
    description:
      "Replace a memory that is wrong or out of date with what is true now. The old one stays in history.",
    advertised: correct.input.pick({ id: true, fact: true, source: true, reason: true }).extend({
      origin,
      quote,
      expires,
      checks: checks.describe("As in memory_remember. The old ones are not kept."),
    }),
    annotations: WRITES,
    call: (store, { id, ...input }) => store.correct(id, withOrigin(input)),
  }),
  memory_confirm: tool<z.input<typeof confirm.input>>({
    title: "Confirm a fact",
    description:
      "Say that a memory is still true, with evidence (you acted on it and that worked) or the user's quote. It restarts the memory's clock.",
    advertised: confirm.input.extend({ expires }),
    annotations: WRITES,
    call: (store, { id, ...options }) => store.confirm(id, options),
  }),
  memory_forget: tool<z.input<typeof forget.input>>({
    title: "Forget a fact",
    description: "Retire a memory that no longer holds. It stays in history, and a person can restore it.",
    advertised: forget.input,
    annotations: { ...WRITES, idempotentHint: true },
    call: (store, { id, ...options }) => store.forget(id, options),
  }),
  memory_history: tool<z.input<typeof history.input>>({
    title: "Show a fact's history",
    description: "Every version of a memory, and who changed it, when and why.",
    advertised: history.input,
    annotations: READS,
    call: (store, { id }) => store.history(id),
  }),
  memory_review: tool<z.input<typeof review.input>>({
    title: "List what needs review",
    description:
      "List memories that fail a check, or are old, in conflict or held. Ask the user about them, then confirm, correct or forget. Held ones are untrusted: only a person can approve them, with `stilltrue review`.",
    advertised: review.input.pick({ limit: true }),
    annotations: READS,
    call: (store, options) => store.review(options),
  }),
};

export type ToolName = keyof typeof TOOLS;
