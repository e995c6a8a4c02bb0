import * as z from "zod";
import * as field from "./fields.js";
import { writeInput } from "./write.js";

const name = field.key.optional();

/** One memory as another tool kept it. Times are read as `at` is, and `expires` may lie in the past. */
export const importRecord = writeInput
  .pick({
    fact: true,
    subject: true,
    key: true,
    kind: true,
    confidence: true,
    pinned: true,
    verbatim: true,
    checks: true,
    recheckOn: true,
    metadata: true,
  })
  .extend({
    place: field.text(5000).describe("Where a person finds it, such as memory.csv:12."),
    source: writeInput.shape.source.optional().describe("By default its place."),
    from: field.text(5000).describe("Names the file or store that holds it, the same on every import."),
    ref: field.text(5000).optional().describe("Its id there. By default its words stand for it."),
    owner: z.strictObject({ user: name, project: name, agent: name }).optional(),
    createdAt: field.when.optional(),
    confirmedAt: field.when.optional().describe("When it was last said or changed. By default createdAt."),
    expires: field.when.optional(),
    retired: z
      .strictObject({
        at: field.when.optional(),
        replacedBy: field.text(5000).optional().describe("The ref of its successor, which may be missing."),
        reason: field.reason.optional(),
      })
      .optional()
      .describe("It was replaced or deleted there."),
  });

export type ImportRecord = z.input<typeof importRecord>;

/** What a reader met that is no memory: a record that it cannot read, or one that it leaves out on purpose. */
export type PassedOver = { place: string; from?: string; ref?: string } & (
  | { error: string }
  | { skipped: string }
);

export type ImportItem = ImportRecord | PassedOver;
