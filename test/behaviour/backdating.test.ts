import { expect, test } from "vitest";
import { DAY, HOUR, open } from "./harness.js";
import { add, after, refused, served, write } from "./shorthand.js";

test("at sets confirmedAt and anchors expiry, while createdAt is when it was recorded", async () => {
  const { store } = await open();
  const { memory } = await write(store, "Staging is down", { at: after(-2 * DAY), kind: "status" });
  expect(memory).toMatchObject({
    createdAt: after(0),
    confirmedAt: after(-2 * DAY),
    expiresAt: after(5 * DAY),
  });
  expect((await write(store, "QA is closed this week", { at: "2027-02-01" })).memory.status).toBe("expired");
});

test("at is never in the future", async () => {
  const { store } = await open();
  await refused(write(store, "Staging is down", { at: after(HOUR) }), "invalid");
});

test.each([{ key: "cache" }, {}])(
  "a statement older than the holder's last confirmation is outdated, with %j",
  async (slot) => {
    const { store } = await open();
    const holder = await add(store, "The cache is on", { ...slot, at: after(-9 * DAY) });
    await store.confirm(holder);
    expect(await write(store, "The cache is off", { ...slot, at: after(-DAY) })).toMatchObject({
      outcome: "outdated",
      memory: { status: "superseded", supersededBy: holder },
      replaced: [],
    });
    expect(await served(store)).toEqual(["The cache is on"]);
  },
);

test("the latest statement wins, in whatever order they arrive", async () => {
  const { store } = await open();
  for (const age of [3, 1, 2]) await add(store, `Port ${age}`, { key: "port", at: after(-age * DAY) });
  expect(await served(store)).toEqual(["Port 1"]);
});

test("an old repeat does not turn the clock back", async () => {
  const { store } = await open();
  await add(store, "Port 80");
  expect((await write(store, "Port 80", { at: after(-DAY) })).memory.confirmedAt).toBe(after(0));
});

test("an outdated statement does not approve a proposal in the same words", async () => {
  const { store } = await open();
  await add(store, "Port 80", { key: "port" });
  await add(store, "Port 81", { key: "port", origin: "tool" });
  await add(store, "Port 81", { key: "port", at: after(-DAY) });
  expect(await served(store)).toEqual(["Port 80"]);
});
