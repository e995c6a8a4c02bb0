import { expect, test } from "vitest";
import { DAY, open } from "./harness.js";
import { add, correct } from "./shorthand.js";

test("stats counts live against dead rows, and the review backlog", async () => {
  const { store, pass } = await open();
  await correct(store, await add(store, "Port 80"), "Port 81", { confidence: 0.4 });
  await add(store, "Expired", { expires: "1h" });
  await add(store, "Held", { origin: "tool" });
  await store.reject(await add(store, "Rejected", { origin: "tool" }));
  await store.forget(await add(store, "Forgotten"));
  pass(DAY);
  expect(await store.stats()).toMatchObject({
    total: 6,
    live: 1,
    dead: 4,
    byStatus: { live: 1, pending: 1, rejected: 1, expired: 1, superseded: 1, forgotten: 1, archived: 0 },
    review: { total: 2, byReason: { pending: 1, "low-confidence": 1 } },
  });
});
