import { expect, test } from "vitest";
import { DAY, open } from "./harness.js";
import { add, after, correct, factsOf, idsOf } from "./shorthand.js";

test("any version gives the whole lineage, oldest first, and who did what", async () => {
  const { store, agent, pass } = await open();
  const first = await add(store, "Port 80");
  await add(store, "Lunch is at noon");
  pass(DAY);
  const second = (await correct(agent, first, "Port 81", { reason: "it moved" })).memory.id;
  await store.confirm(second);
  const history = await store.history(first);
  expect(await store.history(second)).toEqual(history);
  expect(idsOf(history.versions)).toEqual([first, second]);
  expect(history.events).toEqual([
    { memoryId: first, type: "stored", actor: "person", at: after(0), reason: null },
    { memoryId: first, type: "superseded", actor: "agent", at: after(DAY), reason: "it moved" },
    { memoryId: second, type: "stored", actor: "agent", at: after(DAY), reason: null },
    { memoryId: second, type: "confirmed", actor: "person", at: after(DAY), reason: null },
  ]);
});

test("one key in another scope is another history", async () => {
  const { store } = await open();
  await add(store, "Port 80", { key: "port", scope: "shared" });
  expect(factsOf((await store.history(await add(store, "Port 81", { key: "port" }))).versions)).toEqual([
    "Port 81",
  ]);
});
