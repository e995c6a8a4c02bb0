import { expect, test } from "vitest";
import { open } from "./harness.js";
import { add, recalled, refused, served, write } from "./shorthand.js";

const loop: Record<string, unknown> = {};
loop.self = loop;

const BAD_FIELDS: [field: string, ...values: unknown[]][] = [
  ["fact", undefined, "", " \n", 7, "a\0b", "a".repeat(102_401), "字".repeat(40_000)],
  ["source", undefined, null, " "],
  ["trigger", undefined, "whim"],
  ["origin", "god"],
  ["kind", "rumour"],
  ["key", ""],
  ["expires", "soonish", "2027-02-30", "", "-1d", "99999999999d", 7, new Date(Number.NaN)],
  ["at", "the other\nday", "2027-13-01", new Date(-8e15)],
  ["confidence", 1.1, -1, Number.NaN, "high"],
  ["metadata", "text", [1], { big: 1n }, loop, { long: "a".repeat(200_000) }],
  ["recheckOn", "audit", [""]],
  ["expiry", "7d"],
];

test.each(BAD_FIELDS)("a bad %s is named in one line, and nothing is written", async (field, ...values) => {
  const { store } = await open();
  await add(store, "Port 80", { key: "port" });
  for (const value of values) {
    expect(await refused(write(store, "Port 81", { key: "port", [field]: value }), "invalid")).toContain(
      field,
    );
  }
  expect((await store.list({ status: "all" })).memories).toMatchObject([{ fact: "Port 80", status: "live" }]);
});

test("a fact of exactly 100 KB is stored and found", async () => {
  const { store } = await open();
  await add(store, `${"word ".repeat(20_479)}zebra`);
  expect((await recalled(store, "zebra"))[0]).toHaveLength(102_400);
});

test("bad arguments to other verbs are refused in the same way", async () => {
  const { store } = await open();
  const calls = [
    () => store.remember(undefined as never),
    () => store.rememberMany("Port 80" as never),
    () => store.recall("a".repeat(10_001)),
    () => store.recall(undefined as never),
    () => store.recall("port", { limit: 0 }),
    () => store.recall("port", { asOf: "back then" }),
    () => store.recall("port", { status: "gone" as never }),
    () => store.context("a".repeat(10_001)),
    () => store.context("port", { maxTokens: -1 }),
    () => store.list({ cursor: "?" }),
    () => store.get(7 as never),
    () => store.signal(""),
    () => store.prune({ purge: "no" as never }),
    () => open({ timeZone: "Mars/Olympus" }),
    () => open({ actor: "robot" as never }),
  ];
  for (const call of calls) await refused(call(), "invalid");
});

test("close waits for calls under way, and later ones are refused", async () => {
  const { store, agent, reopen } = await open();
  const writing = write(store, "Port 80");
  expect(await served(await reopen())).toEqual([(await writing).memory.fact]);
  await refused(agent.list(), "closed");
});
