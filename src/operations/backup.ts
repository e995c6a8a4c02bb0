import * as z from "zod";
import { createBackup } from "./backups/create.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";

export const backup = defineOperation({
  input: z.strictObject({
    folder: field.text(4096).optional().describe('By default "backups", beside the store.'),
    keep: z.int().min(1).default(14).describe("How many good backups stay, the new one included."),
  }),
  access: "person",
  run: (input, call) => createBackup(call, input),
});
