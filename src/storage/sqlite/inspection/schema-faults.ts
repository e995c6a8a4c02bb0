import Database from "better-sqlite3";
import { MIGRATIONS } from "../migrations.js";
import { Statements } from "../statements.js";
import type { SchemaFault } from "./inspection.js";

interface Part {
  type: string;
  name: string;
  definition: string;
}

/** A dump and a later migration may word a table otherwise, so a table is known by its columns. */
const PARTS = `
SELECT type, name, iif(type = 'table', '', sql) AS definition FROM sqlite_schema WHERE sql IS NOT NULL
UNION ALL
SELECT 'column', owner.name || '.' || field.name, '' FROM sqlite_schema owner, pragma_table_info(owner.name) field
WHERE owner.type = 'table' AND owner.sql NOT LIKE 'CREATE VIRTUAL %'`;

export const RIVAL_HOLDERS = `
SELECT id FROM (
  SELECT id, seq, count(*) OVER (PARTITION BY scope, key, depth) AS holders
  FROM memory WHERE key IS NOT NULL AND state = 'live'
) WHERE holders > 1 ORDER BY seq`;

/** What the migrations make, so that no second description of the schema has to be kept. */
export function expectedParts(): Part[] {
  const blank = new Database(":memory:");
  try {
    for (const migration of MIGRATIONS) blank.exec(migration);
    return new Statements(blank).rows(PARTS);
  } finally {
    blank.close();
  }
}

/** What a person has added to the schema is their own affair. */
export function schemaFaults(sql: Statements): SchemaFault[] {
  const present = new Map(sql.rows<Part>(PARTS).map(({ name, definition }) => [name, definition]));
  const faulty = expectedParts().filter(({ name, definition }) => present.get(name) !== definition);
  const lostData = faulty.filter(
    ({ type, name }) => type === "table" || (type === "column" && present.has(name.split(".")[0] ?? "")),
  );
  if (lostData.length > 0) return lostData.map(({ type, name }) => ({ type, name, canRebuild: false }));
  return faulty.map(({ type, name }) => ({
    type,
    name,
    canRebuild: name !== "one_holder_per_key" || sql.values(RIVAL_HOLDERS).length === 0,
  }));
}
