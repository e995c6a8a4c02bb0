import * as z from "zod";
import { memoryKeyOf } from "../../../adapters/langgraph/address.js";
import { asJson } from "../../../adapters/langgraph/item.js";
import { textOf } from "../../../adapters/langgraph/value-text.js";
import { parseInput } from "../../../operations/input/parse.js";
import { filled } from "../../filled.js";
import { inSnakeCase, time } from "./fields.js";
import type { Tool } from "./tool.js";

const schema = z.object({
  namespace: z.array(z.string().min(1)).min(1),
  key: z.string(),
  value: z.unknown().refine((value) => value !== undefined, "is required"),
  created_at: time,
  updated_at: time,
});

/** Python allows in a label what LangGraph for JavaScript refuses. */
const respell = (label: string) => label.replaceAll(":", "%3A").replaceAll(".", "%2E");

/** Items of a LangGraph store, kept as `StilltrueStore` keeps its own, so that it serves them. */
export const langgraph: Tool = {
  format: "langgraph",
  knows: (fields) => Array.isArray(fields.namespace) && "key" in fields,
  defaultLimit: { count: 10, advice: "Give search a larger limit." },
  start:
    ({ tell }) =>
    (fields, at) => {
      const item = parseInput(schema, inSnakeCase(fields));
      const value = asJson(item.value);
      const namespace = item.namespace.map(respell);
      if (namespace.some((label, index) => label !== item.namespace[index]))
        tell({
          code: "renamed",
          message:
            'LangGraph for JavaScript takes no ":" or "." in a namespace, so they were written as %3A and %2E.',
        });
      const key = memoryKeyOf({ namespace, key: item.key });
      return {
        ...at,
        fact: textOf(value),
        key,
        ref: key,
        verbatim: true,
        // Each version is a memory of its own, so the item's first date lies in the metadata.
        metadata: {
          value,
          ...(item.created_at instanceof Date && { createdAt: item.created_at.toISOString() }),
        },
        ...filled({ createdAt: item.updated_at ?? item.created_at }),
      };
    },
};
