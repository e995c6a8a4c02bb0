import * as z from "zod";
import { EXPORT_FORMATS } from "../export/format.js";
import { asCsv, asJsonLines } from "./exporting/everything.js";
import { asMarkdown } from "./exporting/served.js";
import { defineOperation } from "./operation.js";

const WRITERS = { jsonl: asJsonLines, markdown: asMarkdown, csv: asCsv };

const exportText = defineOperation({
  input: z.strictObject({ format: z.enum(EXPORT_FORMATS).default("jsonl") }),
  access: "anyone",
  async run({ format }, call): Promise<AsyncIterable<string>> {
    await call.usage.flush();
    return WRITERS[format](call);
  },
});

export { exportText as export };
