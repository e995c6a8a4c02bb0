import { appendFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Corpus } from "../corpus.js";

export const SOURCES = { CSV: "source.csv", SQLite: "source.db", "JSON Lines": "source.jsonl" };

const COLUMNS = [
  "id",
  "subject",
  "fact",
  "source",
  "created_at",
  "confirmed_at",
  "expires_at",
  "superseded_by",
];
const FIRST_TIME = Date.UTC(2024, 0, 1);

type Cell = string | number | null;

/** Of every twenty records, one has expired and one is replaced by the next. */
function rowOf(id: number, fact: string): Cell[] {
  const time = new Date(FIRST_TIME + id * 10_000).toISOString().slice(0, 19).replace("T", " ");
  const expires = id % 20 === 5 ? "2025-01-01 00:00:00" : null;
  return [id, `topic ${id % 50}`, fact, "chat", time, time, expires, id % 20 === 15 ? id + 1 : null];
}

const csvLine = (row: Cell[]) =>
  `${row.map((cell) => `"${String(cell ?? "").replaceAll('"', '""')}"`).join()}\n`;
const jsonLine = (row: Cell[]) =>
  `${JSON.stringify(Object.fromEntries(COLUMNS.map((name, at) => [name, row[at]])))}\n`;

/** Writes the same records in each format. */
export async function writeImportSources(job: {
  locomo: string;
  folder: string;
  size: number;
}): Promise<void> {
  const db = new Database(join(job.folder, SOURCES.SQLite));
  db.exec(`CREATE TABLE memory (${COLUMNS.join()}); BEGIN`);
  const insert = db.prepare(`INSERT INTO memory VALUES (${COLUMNS.map(() => "?").join()})`);
  appendFileSync(join(job.folder, SOURCES.CSV), csvLine(COLUMNS));
  let id = 0;
  for (const facts of new Corpus(job.locomo).batches(job.size)) {
    const rows = facts.map((fact) => rowOf(++id, fact));
    appendFileSync(join(job.folder, SOURCES.CSV), rows.map(csvLine).join(""));
    appendFileSync(join(job.folder, SOURCES["JSON Lines"]), rows.map(jsonLine).join(""));
    for (const row of rows) insert.run(row);
  }
  db.exec("COMMIT").close();
}
