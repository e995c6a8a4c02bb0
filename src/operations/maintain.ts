import * as z from "zod";
import { defineOperation } from "./operation.js";

export const maintain = defineOperation({
  input: z.strictObject({}),
  access: "person",
  run: () => Promise.reject(new Error("Not built yet.")),
});
