import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { restoreBackup, type Store } from "../../src/index.js";
import { open } from "../storage/scratch.js";
import { codesOf, damageHistory, fill, lose, pathsIn, shop } from "./shop.js";

async function backUp(store: Store, folder: string, times: number, keep?: number): Promise<string[]> {
  const paths = [];
  while (paths.length < times) paths.push((await store.backup(folder, { keep })).path);
  return paths;
}

test("the last 14 stay by default", async () => {
  const { store, folder } = await shop();
  const paths = await backUp(store, folder, 14);
  const last = await store.backup(folder);
  expect(last.removed).toEqual(paths.slice(0, 1));
  expect(pathsIn(folder)).toEqual([...paths.slice(1), last.path]);
});

test("other files, other stores' backups and kept stores are never touched", async () => {
  const { top, db, store, folder } = await shop();
  const [first = ""] = await backUp(store, folder, 1);
  const others = [join(folder, "memory-old.db"), `${first}.gz`, join(folder, "notes.txt")];
  for (const path of others) writeFileSync(path, "Buy milk");
  copyFileSync(first, join(top, "twin.db"));
  for (const other of [(await shop()).store, await open(join(top, "twin.db"))])
    others.push(...(await backUp(other, folder, 1)));
  const last = await backUp(store, folder, 2, 1);
  expect(pathsIn(folder)).toEqual([...others, last[1]].sort());

  const { kept } = await restoreBackup(folder, { db });
  await backUp(store, join(top, "data"), 2, 1);
  expect(existsSync(kept ?? "")).toBe(true);
});

test("a good backup is not dropped for damaged ones", async () => {
  const { store, folder } = await shop();
  const paths = await backUp(store, folder, 3);
  for (const path of paths.slice(1)) damageHistory(path);
  const last = await store.backup(folder, { keep: 2 });
  expect(codesOf(last)).toEqual(["not-rotated", "not-rotated"]);
  expect(pathsIn(folder)).toEqual([...paths, last.path]);
});

test("after the clock went back, the last made are the ones that stay and are restored", async () => {
  let year = 2040;
  const { db, store, folder } = await shop({ now: () => new Date(`${year}-01-05`) });
  await backUp(store, folder, 2, 2);
  year = 2027;
  const later = await backUp(store, folder, 1, 2);
  expect((await restoreBackup(folder, { db, dryRun: true })).path).toBe(later[0]);
  later.push(...(await backUp(store, folder, 1, 2)));
  expect(pathsIn(folder)).toEqual(later);
});

test("the last backup from before a wipe outlasts any number of empty ones", async () => {
  const { db, store, folder } = await shop();
  await fill(store, 5);
  const full = (await backUp(store, folder, 2, 2))[1];
  await store.close();
  lose(db);
  const empty = await open(db);
  await backUp(empty, folder, 4, 2);
  expect(codesOf(await empty.backup(folder, { keep: 2 }))).toEqual(["store-shrank"]);
  expect(pathsIn(folder)).toHaveLength(3);
  expect(pathsIn(folder)[0]).toBe(full);

  expect(await restoreBackup(folder, { db, dryRun: true })).toMatchObject({
    memories: 0,
    notices: [{ code: "store-shrank", message: expect.stringContaining(full ?? "") }],
  });
});

test("a store that shrank by erasing keeps no backup for that", async () => {
  const { store, folder } = await shop();
  await fill(store, 5);
  const paths = await backUp(store, folder, 1);
  await store.eraseScope();
  expect(await store.backup(folder, { keep: 1 })).toMatchObject({ removed: paths, notices: [] });
});
