import { cpSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { Sandbox } from "../../support/sandbox.js";

/** mem0ai 3.3.1 for TypeScript wrote `typescript/`, from invented facts. make.py says what wrote the others. */
export const fixture = (name: string) => join(import.meta.dirname, "fixtures/mem0", name);

/** Copies a fixture into the project, over what is there, and gives the copy's path. */
export function copied(box: Sandbox, name: string, to = "mem0"): string {
  cpSync(fixture(name), join(box.project, to), { recursive: true });
  return join(box.project, to);
}

export function runSql(path: string, statement: string, ...values: unknown[]): void {
  const db = new Database(path);
  db.prepare(statement).run(...values);
  db.close();
}

/** Adds rows to a TypeScript store, as its library writes them. Their ids count up from `first`. */
export function addPayloads(store: string, payloads: object[], first = 0): void {
  const db = new Database(store);
  const insert = db.prepare("INSERT INTO vectors VALUES (?, x'', ?)");
  db.transaction(() => {
    for (const [at, payload] of payloads.entries())
      insert.run(`m${first + at}`, JSON.stringify({ createdAt: "2027-03-01T09:00:00.000Z", ...payload }));
  })();
  db.close();
}
