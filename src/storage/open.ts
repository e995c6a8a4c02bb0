import { isDatabaseUrl, readDatabaseUrl } from "./database-url.js";
import { openSqlite } from "./sqlite/storage.js";
import type { Storage } from "./storage.js";

/** Users of SQLite never load the other driver. */
export async function openStorage(db: string, lockTimeout: number): Promise<Storage> {
  if (!isDatabaseUrl(db)) return openSqlite(db, lockTimeout);
  const address = readDatabaseUrl(db);
  return (await import("./postgres/storage.js")).openPostgres(address, lockTimeout);
}
