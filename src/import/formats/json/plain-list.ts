import type { Fields } from "../../../util/json.js";
import { fieldOf } from "../table/columns.js";
import { recordOfRow } from "../table/row.js";
import type { Tool } from "./tool.js";

const SPEAKERS = new Set<unknown>(["user", "assistant", "system", "tool"]);

const isMessage = (fields: Fields) => SPEAKERS.has(fields.role) && "content" in fields;

/** Objects of no known tool, read as the rows of a table are. */
export const plainList: Tool = {
  format: "json",
  knows: (fields) =>
    !isMessage(fields) &&
    Object.entries(fields).some(([name, value]) => typeof value === "string" && fieldOf(name) === "fact"),
  start:
    ({ dateOrder }) =>
    (fields, at) =>
      recordOfRow(fields, { ...at, dateOrder, literal: true }),
};
