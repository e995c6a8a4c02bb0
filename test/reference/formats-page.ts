import Database from "better-sqlite3";
import * as z from "zod";
import { ENDINGS, NAMES, VECTORS } from "../../src/files/import/table/columns.js";
import { openStore } from "../../src/index.js";
import { FIELD_NAMES, fieldOf } from "../../src/model/fields.js";
import { CSV_HEADER } from "../../src/operations/transfer/export-formats.js";
import {
  endInput,
  erasureInput,
  firstLine,
  memoryInput,
  projectInput,
} from "../../src/operations/transfer/export-lines.js";
import { declared, docsOf, publicType, typeOf } from "./declarations.js";
import { code, codes, fenced, page, type Schema, typeOf as schemaInWords, table } from "./markdown.js";

const LINES = "src/operations/transfer/export-lines.ts";
const COLUMNS = "src/files/import/table/columns.ts";

/** The doc comments in the shape of a line's schema. */
function docsOfLine(schema: string): Map<string, string> {
  const shape = typeOf(declared(schema, LINES)).getProperty("shape");
  return shape ? docsOf(typeOf(shape)) : new Map();
}

/** A stored field means what it does in `Memory`, unless the export explains it. */
const docsOfMemory = () => new Map([...docsOf(typeOf(publicType("Memory"))), ...docsOfLine("memoryInput")]);

function shapeOf(name: string, schema: Schema): string {
  const { anyOf, oneOf, items, properties, format } = schema;
  const alternatives = anyOf ?? oneOf;
  if (alternatives) return [...new Set(alternatives.map((one) => shapeOf(name, one)))].join(" or ");
  if (items) return `list of ${shapeOf(name, items)}`;
  if (properties) return `{ ${codes(Object.keys(properties))} }`;
  if (format === "date-time") return "time";
  // A scope and metadata are checked by a function, which no schema describes.
  const stored = FIELD_NAMES.find((one) => one === name);
  return schema.type || !stored ? schemaInWords(schema) : fieldOf(stored).type;
}

function lineOf(type: string, schema: z.ZodType, docs: Map<string, string>): string[] {
  const { properties = {} } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Schema;
  const rows = Object.entries(properties).map(([name, field]) => [
    code(name),
    shapeOf(name, field),
    docs.get(name) ?? "",
  ]);
  return [`### ${code(`"type": "${type}"`)}`, table(["Field", "Type", "Meaning"], rows)];
}

function namesIn(name: string, names: Record<string, string>): string[][] {
  const docs = docsOf(typeOf(declared(name, COLUMNS)));
  return Object.entries(names).map(([field, list]) => {
    const [first, ...others] = list.split(" ");
    return [code(first), codes(others), docs.get(field) ?? ""];
  });
}

interface Column {
  name: string;
  type: string;
  notnull: number;
}

async function tablesOf(path: string): Promise<Map<string, Column[]>> {
  await (await openStore({ db: path, scope: "shared", embedder: false })).close();
  const db = new Database(path, { readonly: true });
  const tables = db.pragma("main.table_list") as Column[];
  const columns = tables
    .filter(({ name, type }) => type !== "shadow" && !name.startsWith("sqlite_"))
    .map(({ name }) => [name, db.pragma(`table_info(${name})`) as Column[]] as const)
    .sort(([a], [b]) => a.localeCompare(b, "en"));
  db.close();
  return new Map(columns);
}

function sqlSections(tables: Map<string, Column[]>): string[] {
  const docs = docsOfMemory();
  const namesOf = (name: string) => codes(tables.get(name)?.map((column) => column.name) ?? []);
  const columns = (tables.get("memory") ?? []).map(({ name, type, notnull }) => [
    code(name),
    notnull ? `${type} NOT NULL` : type,
    docs.get(name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase())) ?? "Internal.",
  ]);
  const others = [...tables.keys()].filter((name) => !["memory", "live_memory"].includes(name));
  return [
    "### `live_memory`",
    `This view has the memories that are live now, in all scopes. Its columns are ${namesOf("live_memory")}.`,
    "### `memory`",
    "This table has every version of every memory. True and false are 1 and 0, and lists and objects are JSON.",
    table(["Column", "Type", "Meaning"], columns),
    "### Other tables",
    table(
      ["Table", "Columns"],
      others.map((name) => [code(name), namesOf(name)]),
    ),
  ];
}

/** Makes a store at `path` to read its tables. */
export async function formatsPage(path: string): Promise<string> {
  return page(
    "Formats",
    "## The JSON Lines export",
    "An [export](../export.md) is UTF-8, with one object on each line and times in ISO 8601. Its first line has the format's version and the scope that was exported:",
    fenced("json", firstLine({ project: "shop" }).trim()),
    "Each later line has a `type`. Memories come in the order in which they were written, and `end` is the last line.",
    ...lineOf("project", projectInput, docsOfLine("projectInput")),
    ...lineOf("erasure", erasureInput, docsOfLine("erasureInput")),
    ...lineOf("memory", memoryInput, docsOfMemory()),
    ...lineOf("end", endInput, docsOfLine("endInput")),
    "## The CSV export",
    `The columns are ${codes(CSV_HEADER.trim().split(","))}.`,
    "## Columns of an imported table",
    "The names that [`import`](../import.md) knows in a CSV file or a SQLite table. Case, spaces and punctuation do not matter.",
    table(["Column", "Other names", "Meaning"], [...namesIn("NAMES", NAMES), ...namesIn("ENDINGS", ENDINGS)]),
    `Of two columns for one field, the one that is listed first is used. All other columns go to \`metadata\`, except ${codes(VECTORS)}.`,
    "## SQL tables",
    "These are the tables of a SQLite store. [The store in SQL](../sql.md) says which may be edited, and what differs on PostgreSQL.",
    ...sqlSections(await tablesOf(path)),
  );
}
