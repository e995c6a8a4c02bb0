import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { defaultBranchOf } from "../../src/util/git.js";
import { Sandbox } from "../support/sandbox.js";
import { DAY } from "./harness.js";
import {
  BILLS,
  DEPLOY,
  imported,
  LINES,
  LOGS,
  listOf,
  memoryOf,
  NEW_PORT,
  OFFICE,
  PORT,
  without,
} from "./memory-files.js";
import { factsOf, queue } from "./shorthand.js";

const LUNCH = "Lunch is at noon";
const NOTHING = { held: 0, removed: 0, moved: [], spared: [] };
const reworded = (to: string) => LINES.with(0, to);

describe("the upkeep", () => {
  it("holds what is new, follows a move, and lists what it retires with its undo", async () => {
    const { store, commit, upkeep, facts, pass } = await imported();
    const [bills, logs] = [await memoryOf(store, BILLS), await memoryOf(store, LOGS)];
    commit({
      "CLAUDE.md": [NEW_PORT, ...without(PORT, BILLS, LOGS), `2025-01-05: ${LUNCH}`],
      "api/AGENTS.md": [LOGS],
    });
    const { followed, digest } = await upkeep();
    const undo = `stilltrue restore ${bills.id}`;
    expect(followed).toMatchObject({
      files: 1,
      held: 2,
      retired: [{ fact: BILLS, undo }],
      moved: [{ id: logs.id }],
    });
    expect(digest?.removed.items).toMatchObject([{ memory: { id: bills.id }, undo }]);
    expect(await store.get(logs.id)).toMatchObject({
      source: "api/AGENTS.md:1",
      metadata: { folder: "api" },
    });
    expect(await facts()).toEqual(without(BILLS).sort());
    expect(await facts("pending")).toEqual([`2025-01-05: ${LUNCH}`, NEW_PORT]);

    await store.restore(bills.id);
    expect(factsOf((await store.approve((await memoryOf(store, NEW_PORT)).id)).replaced)).toEqual([PORT]);
    pass(DAY);
    commit({ "package.json": "{ }" });
    expect((await upkeep()).followed).toMatchObject({ files: 0, ...NOTHING });
    expect(await facts()).toEqual(reworded(NEW_PORT).sort());
  });

  it("reads neither the working tree nor a branch, and undoes no import from them", async () => {
    const { box, store, commit, edit, again, upkeep, facts } = await imported();
    box.git(["checkout", "-qb", "work"]);
    const newer = [LUNCH, NEW_PORT, ...without(PORT, BILLS)];
    commit({ "CLAUDE.md": newer });
    edit({ "CLAUDE.md": without(LOGS) });
    expect((await upkeep()).followed).toMatchObject(NOTHING);
    await again({ "CLAUDE.md": newer });
    box.git(["checkout", "-q", "main"]);
    commit({ "CLAUDE.md": without(DEPLOY) });
    expect((await upkeep()).followed).toMatchObject({ held: 0, retired: [{ fact: DEPLOY }] });
    expect(await facts()).toEqual(newer.slice(0, -1).sort());
    expect((await memoryOf(store, LOGS)).source).toBe("CLAUDE.md:3");

    // The branch is merged, and one of its lines deleted, between two runs.
    commit({ "CLAUDE.md": newer.slice(0, -1) });
    commit({ "CLAUDE.md": newer.slice(1, -1) });
    expect((await upkeep()).followed).toMatchObject({ held: 0, retired: [{ fact: LUNCH }] });
  });

  it("keeps the heading that a person imported, where the branch only shifts the line", async () => {
    const { store, commit, again, upkeep } = await imported();
    await again({ "CLAUDE.md": `## Facts\n${listOf(LINES)}` });
    commit({ "CLAUDE.md": [LUNCH, ...LINES] });
    await upkeep();
    expect((await memoryOf(store, LOGS)).subject).toBe("Facts");
  });

  it("follows a wording that changes again, goes back or goes away", async () => {
    const { store, commit, upkeep, facts } = await imported();
    const outcomeOf = async (lines: string[]) => {
      commit({ "CLAUDE.md": lines });
      await upkeep();
      return [(await facts()).filter((fact) => fact.includes("port")), await facts("pending")];
    };
    const third = "The API listens on port 8443";
    expect(await outcomeOf(reworded(NEW_PORT))).toEqual([[PORT], [NEW_PORT]]);
    expect(await outcomeOf([...reworded(NEW_PORT)].reverse())).toEqual([[PORT], [NEW_PORT]]);
    expect(await outcomeOf(reworded(third))).toEqual([[PORT], [third]]);
    await store.approve((await memoryOf(store, third)).id);
    expect(await outcomeOf(LINES)).toEqual([[third], [PORT]]);
    expect(await outcomeOf(without(PORT))).toEqual([[], []]);
  });

  it("leaves what it held to a person's import, also once the hold has lapsed", async () => {
    const { store, commit, again, upkeep, facts, pass } = await imported();
    commit({ "CLAUDE.md": [...reworded(NEW_PORT), LUNCH, "Builds run at night"] });
    await upkeep();
    await store.reject((await memoryOf(store, "Builds run at night")).id);
    pass(40 * DAY);
    expect(await again()).toMatchObject({ stored: 2, retired: [{ fact: PORT, replacement: NEW_PORT }] });
    expect(await facts()).toEqual([...reworded(NEW_PORT), LUNCH].sort());
  });

  it("follows a rename and a deleted file, and sends what a person stood by to review", async () => {
    const { store, commit, upkeep, facts } = await imported({ "CLAUDE.md": LINES, "api/CLAUDE.md": [LUNCH] });
    await store.confirm((await memoryOf(store, OFFICE)).id);
    commit({ "CLAUDE.md": null, "api/CLAUDE.md": null, "AGENTS.md": [NEW_PORT, ...without(PORT, OFFICE)] });
    expect((await upkeep()).followed).toMatchObject({
      held: 1,
      retired: [{ fact: LUNCH }],
      spared: [{ fact: OFFICE }],
    });
    expect(await queue(store)).toContainEqual([OFFICE, "recheck"]);
    commit({ "AGENTS.md": [NEW_PORT, ...without(PORT, OFFICE, LOGS)] });
    await upkeep();
    expect(await facts()).toEqual(without(LOGS).sort());
  });

  it("goes by the whole history for a file that was imported before its first commit", async () => {
    const { box, commit, again, upkeep, facts } = await imported(undefined, { inGit: false });
    box.git(["init", "-q", "-b", "main"]);
    await again({ "CLAUDE.md": [LUNCH, ...without(BILLS)] });
    commit({ "CLAUDE.md": LINES });
    commit({ "CLAUDE.md": without(LOGS) });
    expect((await upkeep()).followed).toMatchObject({ held: 0, retired: [{ fact: LOGS }] });
    expect(await facts()).toContain(LUNCH);
  });

  it("changes nothing for a file that is empty, cut short, gone, binary or huge, until it is whole again", async () => {
    const { store, commit, upkeep } = await imported();
    const before = await store.list({ status: "all" });
    const faults: [string | Buffer | null, string][] = [
      ["", "emptied"],
      [listOf(LINES.slice(0, 3)), "cut short"],
      [listOf(LINES).slice(0, -3), "cut short"],
      [null, "it is gone"],
      [Buffer.from([1, 0, 2, 0, 0, 0, 3]), "not UTF-8 text"],
      ["a".repeat(5_000_000), "over 4 MB"],
    ];
    for (const [text, why] of faults) {
      commit({ "CLAUDE.md": text });
      const { outcome, notices } = await upkeep();
      expect([outcome, notices]).toEqual([
        "done",
        [{ code: "file-not-followed", message: expect.stringContaining(why) }],
      ]);
      expect(await store.list({ status: "all" })).toEqual(before);
    }
    commit({ "CLAUDE.md": without(LOGS) });
    expect((await upkeep()).followed).toMatchObject({ held: 0, retired: [{ fact: LOGS }] });
  });

  it("says why it cannot read a project", async () => {
    const { box, commit, upkeep, facts } = await imported();
    commit({ "CLAUDE.md": without(LOGS) });
    const setbacks: [() => unknown, string][] = [
      [() => box.git(["branch", "-m", "elsewhere"]), "no default branch"],
      [() => box.write({ ".git/shallow": box.git(["rev-parse", "HEAD"]) }), "shallow clone"],
      [() => rmSync(join(box.project, ".git"), { recursive: true }), "git cannot read"],
      [() => rmSync(box.project, { recursive: true }), "is gone"],
    ];
    for (const [cause, why] of setbacks) {
      cause();
      expect((await upkeep()).notices).toEqual([
        { code: "files-not-followed", message: expect.stringContaining(why) },
      ]);
    }
    expect(await facts()).toEqual(LINES.toSorted());
  });
});

it("the default branch is origin/HEAD, else the configured one, main or master", () => {
  const box = new Sandbox();
  expect(defaultBranchOf(box.project)).toBeUndefined();
  box.git(["init", "-q", "-b", "master"]);
  box.commit("First");
  const outcomeOf = (...commands: string[]) => {
    for (const command of commands) box.git(command.split(" "));
    return defaultBranchOf(box.project);
  };
  expect(outcomeOf("tag main")).toBe("refs/heads/master");
  expect(outcomeOf("branch main")).toBe("refs/heads/main");
  expect(outcomeOf("branch trunk", "config init.defaultBranch trunk")).toBe("refs/heads/trunk");
  expect(outcomeOf("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev")).toBe("refs/heads/trunk");
  expect(outcomeOf("update-ref refs/remotes/origin/dev HEAD")).toBe("refs/remotes/origin/dev");
});
