import { expect, test } from "vitest";
import { DAY, HOUR, open } from "./harness.js";
import { add, after, recalled, served } from "./shorthand.js";

test("asOf gives what was believed then, through replacement, override, forgetting and restoring", async () => {
  const { store, pass } = await open();
  const key = "port";
  const first = await add(store, "Port 80", { key });
  pass(DAY);
  const second = await add(store, "Port 81", { key });
  pass(DAY);
  await add(store, "Port 82", { key, expires: "1d" });
  pass(2 * DAY);
  await store.forget(second);
  pass(DAY);
  await store.restore(first);
  pass(DAY);
  const believed = [[], ["Port 80"], ["Port 81"], ["Port 82"], ["Port 81"], [], ["Port 80"]];
  for (const [day, facts] of believed.entries()) {
    const asOf = after((day - 1) * DAY + HOUR);
    expect([await recalled(store, "port", { asOf }), await served(store, { asOf })]).toEqual([facts, facts]);
  }
});

test("a past view has the confidence of its time, and uses nothing", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Port 80");
  pass(180 * DAY);
  await store.confirm(id);
  const { memories } = await store.recall("port", { asOf: after(90 * DAY) });
  expect(memories).toMatchObject([{ status: "live", confidence: 0.8, confirmedAt: after(0) }]);
  expect((await store.get(id)).lastUsedAt).toBeNull();
});

test("what was held, or not yet recorded, was not believed", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Port 80", { origin: "tool" });
  pass(2 * DAY);
  await store.approve(id);
  await add(store, "Lunch is at noon", { at: after(0) });
  expect(await served(store, { asOf: after(DAY) })).toEqual([]);
});
