import * as z from "zod";
import { ORIGINS, TRIGGERS } from "../../model/memory.js";
import { checksInput, citationsInput } from "./checks.js";
import * as field from "./fields.js";

/** A new memory, as every surface gives it. */
export const writeInput = z.strictObject({
  fact: field.fact,
  source: field.text(2000).describe("The message, file or command it can be traced to."),
  trigger: z.enum(TRIGGERS).describe("What prompted this write."),
  origin: z.enum(ORIGINS).default("agent").describe("Who said it."),
  subject: field.label.optional().describe("A topic. It replaces nothing."),
  key: field.key
    .optional()
    .describe("Names a thing that has one value. It replaces the memory with this key."),
  /** With no other expiry, a `status` lasts 7 days, a `hypothesis` 30 and a `version` 180. */
  kind: field.kind.default("fact"),
  tier: field.tier
    .default("durable")
    .describe("session: a working note, which expires with the session or after 24 hours."),
  scope: field
    .scope("shared")
    .optional()
    .describe("By default the handle's own. It may name a wider one, where an agent's write is pending."),
  expires: field.when.optional().describe("When it expires: 7d, 2027-03-31, Q3 2027 or never."),
  at: field.when.optional().describe("When it was said, if not now."),
  /** 0.9 by default for a user's words, and 0.7 otherwise. An agent can only lower it. At 0.5 or less it is a guess. */
  confidence: z.number().min(0).max(1).optional(),
  pinned: z
    .boolean()
    .optional()
    .describe("Keeps it in every context, and from losing confidence or being pruned. For a person only."),
  verbatim: z
    .boolean()
    .optional()
    .describe("It is data under a key, so no expiry, check or conflict is read from its words."),
  checks: checksInput.optional().describe("Tests of the fact against the project, at most 20."),
  citations: citationsInput.optional(),
  recheckOn: z.array(field.label).max(50).optional().describe("Events that send it to review."),
  metadata: field.metadata.optional().describe("Any JSON, at most 100 KB."),
  reason: field.reason.optional().describe("Why it replaces what it replaces."),
});

export type WriteInput = z.output<typeof writeInput>;
