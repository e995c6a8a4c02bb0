import { expect, test } from "vitest";
import { DAY, HOUR, open } from "./harness.js";
import type { Details } from "./shorthand.js";
import { add, after, refused, statusOf, write } from "./shorthand.js";

const endOf = (day: string) => expect.stringMatching(`^${day}T23:59:59`);

test.each<[string, Details, string, unknown]>([
  ["Staging is down", { expires: "7d" }, "given", after(7 * DAY)],
  ["Staging is down", { expires: new Date(after(HOUR)) }, "given", after(HOUR)],
  ["Staging is down", { expires: "2027-04-01" }, "given", endOf("2027-04-01")],
  ["Staging is down", { expires: "Q3 2027" }, "given", endOf("2027-09-30")],
  ["Staging is down until Friday", { expires: "never", kind: "status" }, "given", null],
  ["Staging is down until Friday", { kind: "status" }, "words", endOf("2027-03-12")],
  ["Staging is down this week", {}, "words", endOf("2027-03-14")],
  ["Staging is down", { kind: "status" }, "kind", after(7 * DAY)],
  ["The cache is the cause", { kind: "hypothesis" }, "kind", after(30 * DAY)],
  ["Node is at 22", { kind: "version" }, "kind", after(180 * DAY)],
  ["We deploy every Friday", {}, "none", null],
  ["Staging went down last week", { kind: "decision" }, "none", null],
])("%s, with %j, ends by the rule %s", async (fact, details, rule, expiresAt) => {
  const { store } = await open();
  expect(await write(store, fact, details)).toMatchObject({
    memory: { expiresAt },
    expiry: { rule, expiresAt },
  });
});

test("a date runs to the end of that day in the handle's time zone", async () => {
  const { store, pass } = await open({ timeZone: "Asia/Tokyo" });
  const id = await add(store, "Staging is down", { expires: "2027-03-10" });
  pass(6 * HOUR - 1000);
  expect(await statusOf(store, id)).toBe("live");
  pass(1000);
  expect(await statusOf(store, id)).toBe("expired");
});

test("an expired memory is found when asked for, and labelled", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Staging is down", { expires: "1h" });
  pass(HOUR);
  expect((await store.recall("staging", { status: "expired" })).memories).toMatchObject([
    { id, status: "expired" },
  ]);
  await refused(store.confirm(id), "stale");
});

test("an expired holder frees its key", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Staging is down", { key: "staging", expires: "1h" });
  pass(HOUR);
  expect(await write(store, "Staging is up", { key: "staging" })).toMatchObject({
    outcome: "stored",
    replaced: [],
  });
  expect(await statusOf(store, id)).toBe("expired");
});
