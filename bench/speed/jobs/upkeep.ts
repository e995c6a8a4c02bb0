import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { inOwnProcess } from "../processes.js";
import { importBuild, storeFile } from "../systems/stilltrue.js";
import { timed } from "../timing.js";
import { openStoreOf, type StoreJob } from "./job.js";

export const TASKS = ["backup", "prune", "doctor", "doctor --fix", "erase", "restore"] as const;

const WRITE_EVERY_MS = 20;

/** The writer makes this file once it is under way, and stops when it is gone. */
const signOf = ({ folder }: StoreJob) => join(folder, "writing");

export async function writeMeanwhile(job: StoreJob) {
  const store = await openStoreOf(job);
  const figures = { writes: 0, failures: 0, longestMs: 0 };
  const write = () =>
    store.remember({
      fact: `Ticket ${figures.writes++} is open`,
      source: "tracker",
      trigger: "task-completion",
    });
  await write();
  writeFileSync(signOf(job), "");
  while (existsSync(signOf(job))) {
    const { ms } = await timed(() => write().catch(() => void figures.failures++));
    figures.longestMs = Math.max(figures.longestMs, ms);
    await sleep(WRITE_EVERY_MS);
  }
  await store.close();
  return figures;
}

function expireATenth(db: string): void {
  const plain = new Database(db);
  plain.exec("UPDATE memory SET expires_at = '2020-01-01' WHERE seq % 10 = 0");
  plain.close();
}

function dropAnIndex(db: string): void {
  new Database(db).exec("DROP INDEX memory_by_opening").close();
}

export async function measureUpkeep(job: StoreJob & { task: (typeof TASKS)[number] }) {
  const db = storeFile(job.folder);
  // Before the store opens. This may be mem0's copy of SQLite, and closing one copy's file drops the other's locks.
  expireATenth(db);
  if (job.task === "doctor --fix") dropAnIndex(db);
  const [store, { doctor, restoreBackup }] = await Promise.all([openStoreOf(job), importBuild()]);
  const [newest] = (await store.list({ limit: 1 })).memories;
  if (job.task === "restore") await store.backup(join(job.folder, "backups"));
  const tasks = {
    backup: () => store.backup(join(job.folder, "backups")),
    prune: () => store.prune({ purge: true }),
    doctor: () => doctor({ db }),
    "doctor --fix": () => doctor({ db, fix: true }),
    async erase() {
      if (!(await store.erase(newest?.id ?? "")).complete) throw new Error("The erasure did not finish.");
    },
    restore: () => restoreBackup(join(job.folder, "backups"), { db }),
  };
  const writer = inOwnProcess("writeMeanwhile", job);
  while (!existsSync(signOf(job))) await Promise.race([writer, sleep(WRITE_EVERY_MS)]);
  const { ms } = await timed<unknown>(tasks[job.task]).finally(() => rmSync(signOf(job)));
  const figures = { ms, ...(await writer) };
  await store.close();
  return figures;
}
