import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { MaintainResult, StoreOptions } from "../../../src/index.js";
import { DAY, open, START } from "../../behaviour/harness.js";
import { add, after, refused } from "../../behaviour/shorthand.js";
import { filesHolding } from "../../support/bytes.js";
import { Sandbox } from "../../support/sandbox.js";
import { wordEmbedder } from "../meaning/embedders.js";

async function onDisk(options?: Partial<StoreOptions>) {
  const box = new Sandbox();
  const db = join(box.home, "memory.db");
  const blocked = join(box.project, "file", "backups");
  writeFileSync(join(box.project, "file"), "");
  return Object.assign(await open({ db, ...options }), {
    db,
    blocked,
    folder: box.home,
    backups: join(box.home, "backups"),
  });
}

const statusesOf = ({ steps }: MaintainResult) =>
  Object.fromEntries(steps.map(({ name, status }) => [name, status]));

/** An embedder that keeps a run in its embed step until it is let go. */
function gatedEmbedder() {
  const gate = new EventTarget();
  const words = wordEmbedder();
  const [reached, opened] = [once(gate, "reached"), once(gate, "open")];
  async function embed(texts: string[]) {
    gate.dispatchEvent(new Event("reached"));
    await opened;
    return words.embed(texts);
  }
  return { embedder: { id: "words", embed }, reached, letGo: () => gate.dispatchEvent(new Event("open")) };
}

describe("maintain", () => {
  it("backs up, prunes, embeds and digests every scope, from a handle on one", async () => {
    const embedder = wordEmbedder();
    const { store, pass, backups } = await onDisk({ embedder });
    const blog = store.with({ scope: { project: "blog" } });
    embedder.isDown = true;
    await add(blog, "Halfway through the rename", { tier: "session" });
    pass(30 * DAY);
    await add(store, "We install with pnpm");
    await add(blog, "Posts are written in Markdown");
    embedder.isDown = false;
    pass(DAY / 2);

    const result = await store.maintain();
    expect(result).toMatchObject({ outcome: "done", at: after(30.5 * DAY), digest: { added: { total: 2 } } });
    expect(result.steps.map(({ name, summary }) => [name, summary])).toEqual([
      ["erasures", "none is unfinished"],
      ["follow", "no imported file has changed"],
      ["repair", "0 corrected"],
      ["verify", "0 holding, 0 failing, 0 unknown"],
      ["backup", expect.stringContaining(backups)],
      ["prune", "0 archived, 1 deleted"],
      ["embed", "2 embedded"],
      ["digest", "2 new, 0 pending, 0 superseded, 0 to review"],
    ]);
  });

  it("goes on after steps that fail", async () => {
    const embedder = Object.assign(wordEmbedder(), { isDown: true });
    const { store, blocked } = await onDisk({ embedder });
    const result = await store.maintain({ backupFolder: blocked });
    expect(result.outcome).toBe("failed");
    expect(statusesOf(result)).toMatchObject({
      backup: "failed",
      prune: "done",
      embed: "failed",
      digest: "done",
    });
    expect(result.steps).toContainEqual(
      expect.objectContaining({ error: expect.objectContaining({ code: "no-model" }) }),
    );
  });

  it("purges only after a backup that holds what it deletes", async () => {
    const { store, pass, blocked, backups } = await onDisk();
    const id = await add(store, "The walrus freeze is on", { expires: new Date(START + DAY) });
    pass(2 * DAY);
    for (const without of [{ backupFolder: blocked }, { skip: ["backup" as const] }]) {
      expect((await store.maintain({ purge: true, ...without })).notices).toMatchObject([
        { code: "purge-left-out" },
      ]);
      expect((await store.get(id)).status).toBe("expired");
    }
    expect((await store.maintain({ purge: true })).notices).toEqual([]);
    await refused(store.get(id), "not-found");
    expect(filesHolding(backups, "walrus")).toHaveLength(1);
  });

  it("finishes an erasure that a reader held up, before it backs up", async () => {
    const { store, db, folder } = await onDisk({ lockTimeout: 50 });
    const id = await add(store, "The walrus cluster serves staging");
    const reader = new Database(db);
    onTestFinished(() => void reader.close());
    reader.exec("BEGIN; SELECT count(*) FROM memory");
    expect((await store.erase(id)).complete).toBe(false);
    expect(statusesOf(await store.maintain()).erasures).toBe("failed");
    expect(filesHolding(folder, "walrus")).not.toEqual([]);
    reader.exec("COMMIT");
    expect(statusesOf(await store.maintain()).erasures).toBe("done");
    expect(filesHolding(folder, "walrus")).toEqual([]);
  });

  it("still backs up a store whose write lock another program holds", async () => {
    const { store, db } = await onDisk({ lockTimeout: 50 });
    const writer = new Database(db);
    onTestFinished(() => void writer.close());
    writer.exec("BEGIN IMMEDIATE");
    const result = await store.maintain();
    expect(statusesOf(result)).toMatchObject({ backup: "done", record: "failed" });
    expect(result.notices.map(({ code }) => code)).toEqual(["unclaimed", "not-noted"]);
  });

  it("digests all the days since the last upkeep", async () => {
    const { store, pass } = await onDisk();
    await store.maintain();
    pass(DAY);
    await add(store, "We install with pnpm");
    pass(4 * DAY);
    expect((await store.maintain()).digest).toMatchObject({
      since: new Date(START).toISOString(),
      added: { total: 1 },
    });
  });

  it("is for a person, and knows its steps", async () => {
    const { store, agent } = await open({ db: ":memory:" });
    await refused(agent.maintain(), "forbidden");
    expect(await refused(store.maintain({ skip: ["tidy" as never] }), "invalid")).toContain("digest");
    expect(statusesOf(await store.maintain({ skip: ["prune"] }))).toMatchObject({
      backup: "skipped",
      prune: "skipped",
    });
  });
});

describe("a second run", () => {
  it("leaves the work to the first, during it and just after it", async () => {
    const { embedder, reached, letGo } = gatedEmbedder();
    const { store, backups } = await onDisk({ embedder });
    const unlessDoneSince = new Date(Date.now() - 1);
    const first = store.maintain();
    await reached;
    expect(await store.maintain()).toMatchObject({ outcome: "already-running", steps: [] });
    letGo();
    expect((await first).outcome).toBe("done");
    expect((await store.maintain({ unlessDoneSince })).outcome).toBe("already-done");
    expect(readdirSync(backups).filter((name) => name.endsWith(".db"))).toHaveLength(1);
    expect((await store.maintain()).outcome).toBe("done");
  });

  it("takes over once the lease has run out, and the first then stops", async () => {
    const { embedder, reached, letGo } = gatedEmbedder();
    const { store } = await onDisk({ embedder });
    const first = store.maintain();
    await reached;
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await store.maintain({ skip: ["embed"] })).outcome).toBe("done");
    letGo();
    expect((await first).steps.at(-1)).toMatchObject({
      name: "digest",
      summary: "another run has taken over",
    });
  });
});
