import { expect, test } from "vitest";
import { DAY, open } from "./harness.js";
import { add, after, correct, recalled, refused, served } from "./shorthand.js";

test("forget retires, keeps the text and reason, and restore serves the same id again", async () => {
  const { store } = await open();
  const id = await add(store, "Billing runs nightly");
  expect((await store.forget(id, { reason: "wrong" })).memory).toMatchObject({
    status: "forgotten",
    confidence: 0,
  });
  expect((await store.forget(id)).outcome).toBe("forgotten");
  expect(await recalled(store, "billing")).toEqual([]);
  expect((await store.history(id)).events).toMatchObject([
    { type: "stored" },
    { type: "forgotten", reason: "wrong" },
  ]);
  expect((await store.restore(id)).memory).toMatchObject({ id, status: "live", confidence: 0.9 });
  expect(await recalled(store, "billing")).toEqual(["Billing runs nightly"]);
  await refused(store.restore(id), "invalid");
});

test("forget may name a successor: another live memory of the same scope", async () => {
  const { store } = await open();
  const old = await add(store, "Port 80");
  const next = await add(store, "Port 81");
  await refused(store.forget(old, { supersededBy: old }), "invalid");
  await refused(
    store.forget(await add(store, "Port 82", { scope: "shared" }), { supersededBy: next }),
    "invalid",
  );
  expect((await store.forget(old, { supersededBy: next })).memory).toMatchObject({
    status: "superseded",
    supersededBy: next,
  });
  await refused(store.forget(next, { supersededBy: old }), "stale");
});

test("forgetting a correction revives nothing", async () => {
  const { store } = await open();
  const { memory } = await correct(store, await add(store, "Port 80", { key: "port" }), "Port 81");
  await store.forget(memory.id);
  expect(await served(store)).toEqual([]);
});

test.each([{ key: "port" }, {}])(
  "restore supersedes the head of the chain in one step, with %j",
  async (slot) => {
    const { store } = await open();
    const first = await add(store, "Port 80", slot);
    const second = (await correct(store, first, "Port 81")).memory.id;
    const third = (await correct(store, second, "Port 82")).memory.id;
    expect(await store.restore(first)).toMatchObject({
      memory: { supersededBy: null },
      replaced: [{ id: third, supersededBy: first }],
    });
    await store.restore(second);
    expect(await served(store)).toEqual(["Port 81"]);
  },
);

test("restore supersedes whatever took the key meanwhile", async () => {
  const { store } = await open();
  const id = await add(store, "Port 80", { key: "port" });
  await store.forget(id);
  await add(store, "Port 81", { key: "port" });
  await store.restore(id);
  expect(await served(store)).toEqual(["Port 80"]);
});

test("restoring what has expired gives it its span again", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Staging is down", { expires: "2d" });
  pass(5 * DAY);
  expect((await store.restore(id)).memory).toMatchObject({ status: "live", expiresAt: after(7 * DAY) });
});
