import type { Database } from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { FIRST_SCHEMA } from "./schema.js";

/** "STRU", in the file's header. */
const APPLICATION_ID = 0x53545255;

/** Entry n takes a store from format n to format n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FIRST_SCHEMA];

export function refuseNewerFormat(path: string, format: number, known = MIGRATIONS.length): void {
  if (format <= known) return;
  throw new StilltrueError(
    "newer-store",
    `${path} has format ${format}, and this stilltrue reads up to format ${known}. Upgrade stilltrue.`,
  );
}

/** Only reads, so that a file which is not ours to change stays as it is. */
export function readFormat(db: Database, known = MIGRATIONS.length): number {
  const { owner, format, objects } = db
    .prepare(
      `SELECT application_id AS owner, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { owner: number; format: number; objects: number };
  if (owner === 0 && format === 0 && objects === 0) return 0;
  if (owner !== APPLICATION_ID) {
    throw new StilltrueError(
      "not-a-store",
      `${db.name} is another program's database. Name a different file.`,
    );
  }
  refuseNewerFormat(db.name, format, known);
  return format;
}

export function migrate(db: Database, migrations = MIGRATIONS): void {
  db.transaction(() => {
    // Read again under the write lock: another process may have done the work meanwhile.
    for (const migration of migrations.slice(readFormat(db, migrations.length))) db.exec(migration);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}
