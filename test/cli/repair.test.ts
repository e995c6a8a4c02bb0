import { expect, it, onTestFinished } from "vitest";
import { showDigest } from "../../src/cli/output/digest.js";
import { showChange } from "../../src/cli/output/memory.js";
import { showRepair } from "../../src/cli/output/repair.js";
import { showStats } from "../../src/cli/output/reports.js";
import { openStore } from "../../src/index.js";
import { DAY, open } from "../behaviour/harness.js";
import { add, served } from "../behaviour/shorthand.js";
import { said, serveStore } from "../http/support.js";
import { drift, POOL, SAVING, SESSIONS, TIMEOUT, withCode } from "../support/drift.js";
import { atTerminal, hasTerminal } from "../support/terminal.js";
import { Project } from "./hook/host.js";

/** The library sets the scene, since a process for each step is slow. */
async function shop() {
  const box = withCode(new Project());
  box.env.STILLTRUE_PROJECT = "shop";
  const store = await openStore({
    db: box.db,
    root: box.project,
    scope: { project: "shop" },
    embedder: false,
  });
  onTestFinished(() => store.close());
  return { box, store };
}

async function drifted() {
  const { box, store } = await shop();
  const pool = await add(store, POOL);
  const timeout = await add(store, TIMEOUT);
  const sessions = await add(store, SESSIONS, { citations: [SAVING] });
  return { box, store, pool, timeout, sessions, commit: drift(box).slice(0, 7) };
}

it("cites, tells a doubt from a proof, and repairs as the manual shows", async () => {
  const { box, store } = await shop();
  const pool = await add(store, POOL);
  await add(store, TIMEOUT);
  const stored = box.run(["remember", SESSIONS, "--cite", `${SAVING.path}:${SAVING.text}`]);
  expect(stored.stdout).toContain(`cites     ${SAVING.path}: ${SAVING.text}`);
  drift(box);

  const verified = box.run(["verify"]);
  expect(verified.status).toBe(1);
  expect(verified.stdout).toContain("2 failing, 1 unknown. Confirmed 0.\n1 in doubt: what it rested on");
  expect(verified.stdout.split("\n\n").find((card) => card.includes(SESSIONS))).not.toContain(
    "No longer true",
  );

  const queue = box.run(["review"]).stdout;
  expect(queue).toMatch(/suggested The query timeout must stay at 60\n\n1 of 1 waiting.*\n2 others/);
  expect(queue).not.toContain(POOL);

  expect(box.run(["repair"]).stdout.slice(12).split("\n")).toEqual([
    "The connection pool size is 25",
    "            was: The connection pool size is 10",
    "            src/db.ts now says that POOL_SIZE is 25",
    `            To undo: stilltrue restore ${pool}`,
    "",
    "Corrected 1. Left: 1 no longer true, 1 in doubt.",
    expect.stringContaining("An agent can settle 1"),
    "You must settle 1: stilltrue review",
    expect.stringContaining("never corrected from the code"),
    "",
  ]);
});

it("shows a repair in the digest with its undo, and counts each party's part", async () => {
  const { store, pool, sessions, commit } = await drifted();
  expect(showRepair(await store.repair({ dryRun: true }), true)).not.toContain("To undo");
  expect(showStats(await store.stats(), "memory.db", store.scope)).toContain("1 for you, 2 for an agent");
  await store.repair();

  const digest = await store.digest();
  expect(digest).toMatchObject({
    failing: { total: 1 },
    doubted: { total: 1, items: [{ memory: { id: sessions } }] },
    review: { total: 2, byParty: { agent: 1, person: 1 } },
  });
  expect(JSON.stringify(digest)).not.toContain("redis.set");
  const shown = showDigest(digest, "text");
  expect(shown).toContain(`what it rested on has changed: ${SAVING.path}, in commit ${commit}`);
  expect(shown).toContain("repaired by a person: src/db.ts now says that POOL_SIZE is 25");
  expect(shown).toContain(`to undo: stilltrue restore ${pool}`);
  expect(shown).toMatch(/1 memory waits for your review: .*\n\nAn agent can settle 1 memory .* --for agent$/);
});

it("has an empty digest while a fact is only old", async () => {
  const { store, pass } = await open();
  await add(store, "Lunch is at noon");
  pass(100 * DAY);
  const digest = await store.digest();
  expect(digest).toMatchObject({ empty: true, review: { total: 1, byParty: { agent: 0, person: 0 } } });
  expect(showDigest(digest, "text")).toContain("Nothing waits for review.");
});

it("does not let a confirmation that settles nothing look like one that does", async () => {
  const { store, sessions } = await drifted();
  const answer = await store.with({ actor: "agent" }).confirm(sessions, { evidence: "I looked" });
  expect(showChange(answer)).toContain("Confirmed, but its warning still applies.");
  expect(showChange(await store.confirm(sessions))).not.toContain("still applies");
});

it("says what allowing a token's citation lets it see", async () => {
  const { box, store } = await shop();
  const token = await serveStore(store).holder({ scope: { project: "shop" }, actor: "agent" });
  const { body } = await token("remember", said(SESSIONS, { citations: [SAVING] }));
  const lines = `${SAVING.path}: ${SAVING.text}`;
  expect(showChange(body)).toContain(`offers    ${lines}`);
  expect(box.run(["allow", body.memory.id]).stderr).toContain("show a token how these lines change");
  expect(box.run(["allow", body.memory.id, "--yes"]).stdout).toBe(
    `Allowed. These lines are now watched:\n  ${lines}\n`,
  );
});

it("has the hook open on what changed, and tell of a doubt only where it matters", async () => {
  const { box, store, sessions } = await drifted();
  await store.repair();
  const conversation = box.conversation();
  const opening = conversation.start().context;
  expect(opening).toContain("The connection pool size is 25");
  expect(opening).not.toContain(SESSIONS);
  const { context } = conversation.prompt("Are sessions still kept in Redis?");
  expect(context).toContain(`had ${JSON.stringify(SAVING.text)}`);
  expect(context).toContain(`can show whether [${sessions}] is still true.`);
  expect(context).not.toContain("No longer true");
});

it.skipIf(!hasTerminal)("takes a suggestion with t, and answers for a whole commit with a", async () => {
  const { box, store } = await drifted();
  const review = atTerminal(box, "review --for all");
  await review.answer("[t] take the suggestion", "t");
  await review.answer("all 2 of this commit", "u");
  await review.answer("all 3 of this commit", "a");
  await review.answer("take the suggestion (2)", "t");
  await review.answer("[y] still true", "q");
  const { status, screen } = await review.end();
  expect([status, screen]).toEqual([0, expect.stringContaining(`To bring back "${POOL}"`)]);
  expect(await served(store)).toEqual([
    SESSIONS,
    "The connection pool size is 25",
    "The query timeout must stay at 60",
  ]);
});
