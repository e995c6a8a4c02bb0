import { expect, test } from "vitest";
import { open } from "./harness.js";
import { add, correct, factsOf, idsOf, queue, warningsOf } from "./shorthand.js";

test("a signal sends the memories that name it to review, still served, until they are confirmed", async () => {
  const { store, agent } = await open();
  const id = await add(store, "The team has four people", { recheckOn: ["new-hire", "reorg"] });
  await add(store, "The office has ten desks", { recheckOn: ["move"] });
  await store.forget(await add(store, "The team has three people", { recheckOn: ["new-hire"] }));
  expect(idsOf((await agent.signal("new-hire")).memories)).toEqual([id]);
  expect((await store.recall("team")).memories.map(warningsOf)).toEqual([["recheck"]]);
  expect(await queue(store)).toEqual([["The team has four people", "recheck"]]);
  expect((await store.confirm(id)).memory.warnings).toEqual([]);
  expect(await queue(store)).toEqual([]);
});

test("a correction answers the signal, and listens for the next", async () => {
  const { store } = await open();
  const id = await add(store, "The team has four people", { recheckOn: ["new-hire"] });
  await store.signal("new-hire");
  await correct(store, id, "The team has five people");
  expect(await queue(store)).toEqual([]);
  expect(factsOf((await store.signal("new-hire")).memories)).toEqual(["The team has five people"]);
});
