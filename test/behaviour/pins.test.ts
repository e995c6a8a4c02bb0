import { expect, test } from "vitest";
import { DAY, HOUR, open } from "./harness.js";
import { add, correct } from "./shorthand.js";

test("a pinned memory is in every context, does not decay and is never pruned", async () => {
  const { store, agent, pass } = await open();
  const id = await add(agent, "Prices are in cents");
  await store.pin(id);
  pass(900 * DAY);
  await store.prune({ purge: true });
  expect(await store.get(id)).toMatchObject({ status: "live", pinned: true, confidence: 0.7 });
  for (const query of [undefined, "lunch"]) expect((await store.context(query)).text).toContain("in cents");
  await store.unpin(id);
  expect((await store.context("lunch")).text).toBe("");
});

test("a pin does not keep an expired or forgotten memory in context", async () => {
  const { store, pass } = await open();
  await add(store, "Staging is down", { pinned: true, expires: "1h" });
  await store.forget(await add(store, "Port 80", { pinned: true }));
  pass(HOUR);
  expect((await store.context()).text).toBe("");
});

test("a person's correction keeps the pin, and an agent's cannot gain it", async () => {
  const { store, agent } = await open();
  const { memory } = await correct(store, await add(store, "Port 80", { pinned: true }), "Port 81");
  expect(memory.pinned).toBe(true);
  expect((await correct(agent, memory.id, "Port 82")).memory.pinned).toBe(false);
});
