import { showPath } from "../../../util/paths.js";
import { badBackup } from "../../bad-backup.js";
import { refuseNewerFormat } from "../../format.js";
import { MIGRATIONS } from "../migrations.js";
import { batchesIn } from "./rows.js";

const FORMATS = "stilltrue_migration";

/** In the order of their making, in which each comes after those that it refers to. */
export function tablesIn(definitions: readonly string[]): string[] {
  return definitions.flatMap((sql) => sql.match(/(?<=^CREATE TABLE )\w+/gm) ?? []);
}

async function examine(path: string, tables?: string[]) {
  const rows = new Map<string, number>();
  let format = 0;
  for await (const { table, lines } of batchesIn(path, tables)) {
    rows.set(table, (rows.get(table) ?? 0) + lines.length);
    if (table === FORMATS) format = Math.max(format, ...lines.map(Number));
  }
  if (!(format > 0)) throw badBackup(path, "is a dump of another program's tables");
  refuseNewerFormat(showPath(path), format, MIGRATIONS.length);
  const lost = (tables ?? tablesIn(MIGRATIONS.slice(0, format))).find((table) => !rows.has(table));
  if (lost) throw badBackup(path, `lacks the table ${lost}`);
  return { format, memories: rows.get("memory") ?? 0 };
}

export const formatOf = async (path: string) => (await examine(path, [FORMATS])).format;

/** The number of memories in a dump, in any status. Refuses one that is foreign or newer. */
export const countDump = async (path: string) => (await examine(path, [FORMATS, "memory"])).memories;

/** The same, after unpacking every table, each of which has a checksum. */
export const checkDump = async (path: string) => (await examine(path)).memories;
