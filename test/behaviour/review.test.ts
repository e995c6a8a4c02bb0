import { expect, test } from "vitest";
import { DAY, HOUR, open } from "./harness.js";
import { add, after, correct, queue, said, served } from "./shorthand.js";

const ON = "The cache is on. It holds sessions.";
const OFF = "The cache is off";

test("reasons order the queue, and then the oldest confirmation", async () => {
  const { store, agent, pass } = await open();
  await add(store, "Run the linter");
  await add(store, "Run the linter, except on docs");
  await add(store, "Old", { at: after(-100 * DAY) });
  await add(store, "Older", { at: after(-110 * DAY) });
  await add(store, "Doubtful", { confidence: 0.5 });
  await add(store, "Signalled", { recheckOn: ["audit"] });
  await store.signal("audit");
  await agent.forget(await add(store, "Dropped"));
  await add(store, ON);
  await add(store, OFF);
  pass(HOUR);
  await add(store, "Held", { origin: "tool" });
  expect(await queue(store)).toEqual([
    ["Held", "pending"],
    [OFF, "conflict"],
    ["Dropped", "agent-change"],
    ["Signalled", "recheck"],
    ["Doubtful", "low-confidence"],
    ["Older", "unconfirmed"],
    ["Old", "unconfirmed"],
    ["Run the linter, except on docs", "duplicate"],
  ]);
});

test("it shows 20 at a time, and says how many wait", async () => {
  const { store } = await open();
  await store.rememberMany(Array.from({ length: 25 }, (_, n) => said(`Port ${n}`, { origin: "tool" })));
  const { items, total } = await store.review();
  expect([items.length, total]).toEqual([20, 25]);
});

test("unconfirmed comes after 90 days, and unused after 180 without a recall", async () => {
  const { store, pass } = await open();
  await add(store, "Idle");
  await add(store, "Busy");
  pass(90 * DAY);
  expect(await queue(store)).toEqual([]);
  await store.recall("busy");
  pass(90 * DAY);
  expect(await queue(store)).toEqual([
    ["Idle", "unconfirmed", "unused"],
    ["Busy", "unconfirmed"],
  ]);
});

test.each(["confirm", "correct", "forget", "dismiss"] as const)("an item leaves on %s", async (verb) => {
  const { store, pass } = await open();
  const id = await add(store, "Port 80");
  pass(400 * DAY);
  expect(await queue(store)).toEqual([["Port 80", "low-confidence", "unconfirmed", "unused"]]);
  await (verb === "correct" ? correct(store, id, "Port 81") : store[verb](id));
  expect(await queue(store)).toEqual([]);
});

test("dismiss confirms nothing, and age brings the item back", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Port 80");
  pass(100 * DAY);
  expect((await store.dismiss(id)).memory.confirmedAt).toBe(after(0));
  pass(91 * DAY);
  expect(await queue(store)).toEqual([["Port 80", "unconfirmed"]]);
});

test.each(["dismiss", "forget"] as const)("%s settles a conflict, and its warnings", async (verb) => {
  const { store } = await open();
  const on = await add(store, ON);
  await store[verb](await add(store, OFF));
  expect([await queue(store), (await store.get(on)).warnings]).toEqual([[], []]);
});

test("confirming one side of a conflict puts the other in doubt", async () => {
  const { store } = await open();
  const on = await add(store, ON);
  await store.confirm(await add(store, OFF));
  expect(await queue(store)).toEqual([[ON, "conflict"]]);
  await store.confirm(on);
  expect(await queue(store)).toEqual([]);
});

test.each([
  ["approve", "Port 81"],
  ["dismiss", "Port 81"],
  ["reject", "Port 80"],
] as const)("%s of an agent's change leaves %s", async (verb, fact) => {
  const { store, agent } = await open();
  const id = await add(store, "Port 80");
  await correct(agent, id, "Port 81");
  await store[verb](id);
  expect([await served(store), await queue(store)]).toEqual([[fact], []]);
});
