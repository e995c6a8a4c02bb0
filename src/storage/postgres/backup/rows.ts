import { accessSync, constants } from "node:fs";
import { badBackup, explainUnread } from "../../bad-backup.js";
import { outputOf, ToolFailure } from "./tools.js";

/** Some of a table's rows. Every table has at least one batch, which may be empty. */
export interface Batch {
  table: string;
  columns: string[];
  /** In the text format of COPY. */
  lines: string[];
}

const HEADING = /^COPY (\S+)\.(\S+) (?:\((.*)\))? FROM stdin;$/;
const END_OF_TABLE = "\\.";
const BATCH_LENGTH = 1_000_000;
const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export function rowsOf({ columns, lines }: Batch): Record<string, string | null>[] {
  const toValue = (field: string) =>
    field === "\\N" ? null : field.replace(/\\(.)/g, (_, sign) => ESCAPES[sign] ?? sign);
  return lines.map((line) =>
    Object.fromEntries(line.split("\t").map((field, at) => [columns[at], toValue(field)])),
  );
}

/** Node's own reader of lines would also break at a Unicode line separator, which a fact may hold. */
async function* linesIn(output: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = "";
  for await (const text of output) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield lines;
  }
}

/** The rows of these tables of a dump, or of all. It needs no server, and none of the dump's SQL is ever run. */
export async function* batchesIn(path: string, tables: readonly string[] = []): AsyncGenerator<Batch> {
  const args = ["--data-only", "--file=-", ...tables.map((table) => `--table=${table}`), "--", path];
  const schemas = new Set<string | undefined>();
  let batch: Batch | undefined;
  let length = 0;
  try {
    accessSync(path, constants.R_OK);
    for await (const lines of linesIn(outputOf("pg_restore", args))) {
      for (const line of lines) {
        if (!batch) {
          const [, schema, table, columns = ""] = HEADING.exec(line.replaceAll('"', "")) ?? [];
          if (table === undefined) continue;
          if (schemas.add(schema).size > 1) throw badBackup(path, "is a dump of more than one schema");
          batch = { table, columns: columns.split(", "), lines: [] };
          continue;
        }
        if (line !== END_OF_TABLE) batch.lines.push(line);
        length += line.length;
        if (line !== END_OF_TABLE && length < BATCH_LENGTH) continue;
        yield batch;
        batch = line === END_OF_TABLE ? undefined : { ...batch, lines: [] };
        length = 0;
      }
    }
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw explainUnread(error, path);
    throw badBackup(path, "is damaged or cut short, or is no dump");
  }
}
