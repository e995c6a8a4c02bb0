import * as z from "zod";
import { defineOperation } from "./operation.js";

export const backup = defineOperation({
  input: z.strictObject({ folder: z.string(), keep: z.int().optional() }),
  access: "person",
  run: () => Promise.reject(new Error("Not built yet.")),
});
