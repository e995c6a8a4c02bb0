import * as z from "zod";
import { defineOperation } from "./operation.js";

export const listBackups = defineOperation({
  input: z.strictObject({ folder: z.string().optional() }),
  access: "person",
  run: () => Promise.reject(new Error("Not built yet.")),
});
