import { expect, test } from "vitest";
import { DAY, open } from "./harness.js";
import { add, after, factsOf, idsOf, refused, served, statusOf, write } from "./shorthand.js";

const scope = { project: "shop", session: "s1" };
const NOTE = { tier: "session" } as const;

test("a working note ends after 24 hours, whatever expiry it asks for", async () => {
  const { store, pass } = await open({ scope });
  const id = await add(store, "The parser is the suspect", { ...NOTE, expires: "never" });
  await store.confirm(id, { expires: "30d" });
  pass(DAY - 1);
  expect(await statusOf(store, id)).toBe("live");
  pass(1);
  expect(await statusOf(store, id)).toBe("expired");
});

test("endSession ends this session's notes and nothing else", async () => {
  const { store, agent } = await open({ scope });
  const other = store.with({ scope: { ...scope, session: "s2" } });
  await add(store, "Lasting");
  await add(agent, "Mine", NOTE);
  await add(other, "Theirs", NOTE);
  expect(factsOf((await agent.endSession()).ended)).toEqual(["Mine"]);
  expect(await served(store)).toEqual(["Lasting"]);
  expect(await served(other)).toEqual(["Lasting", "Theirs"]);
});

test.each([scope, { project: "shop" }])("promote writes a note anew as durable, from %j", async (scope) => {
  const { store, agent, pass } = await open({ scope });
  const note = await add(agent, "The parser drops tabs", { ...NOTE, subject: "parser" });
  const { outcome, memory } = await agent.promote(note);
  expect(outcome).toBe("stored");
  expect(memory).toMatchObject({ tier: "durable", subject: "parser", expiresAt: null });
  expect(idsOf((await store.list()).memories)).toEqual([memory.id]);
  await refused(store.promote(memory.id), "invalid");
  await agent.endSession();
  pass(2 * DAY);
  await store.prune();
  expect(await served(store.with({ scope: { project: "shop" } }))).toEqual(["The parser drops tabs"]);
});

test("a note that has ended cannot be promoted", async () => {
  const { store } = await open({ scope });
  const note = await add(store, "The parser drops tabs", NOTE);
  await store.endSession();
  await refused(store.promote(note), "stale");
});

test("a held promotion is asked once, and stays rejected", async () => {
  const { store, agent } = await open({ agentWrites: "hold" });
  const note = await add(store, "The parser drops tabs", NOTE);
  const { id } = (await agent.promote(note)).memory;
  expect((await agent.promote(note)).memory).toMatchObject({ id, status: "pending" });
  await store.reject(id);
  expect((await agent.promote(note)).memory).toMatchObject({ id, status: "rejected" });
});

test.each([scope, { project: "shop" }])(
  "a note on a key hides the durable holder only while it lasts, in %j",
  async (scope) => {
    const { store } = await open({ scope });
    await add(store, "Port 80", { key: "port" });
    await add(store, "Port 81", { key: "port", ...NOTE });
    expect(await served(store)).toEqual(["Port 81"]);
    await store.endSession();
    expect(await served(store)).toEqual(["Port 80"]);
  },
);

test("a restored note still ends", async () => {
  const { store } = await open({ scope });
  const note = await add(store, "The parser is the suspect", NOTE);
  await store.endSession();
  expect((await store.restore(note)).memory).toMatchObject({ status: "live", expiresAt: after(DAY) });
});

test("repeating words in the other tier gives neither memory the other's life", async () => {
  const { store } = await open();
  const lasting = await add(store, "Lasting");
  await add(store, "Lasting", { ...NOTE, expires: "1h" });
  expect((await store.get(lasting)).expiresAt).toBeNull();
  await add(store, "Held note", { ...NOTE, origin: "tool" });
  expect((await write(store, "Held note")).memory).toMatchObject({ tier: "durable", status: "live" });
  await add(store, "Held fact", { origin: "tool" });
  expect((await write(store, "Held fact", NOTE)).memory).toMatchObject({ tier: "session", status: "live" });
});
