import { expect, test } from "vitest";
import { open } from "./harness.js";
import { add, correct, factsOf, recalled, refused, served, warningsOf, write } from "./shorthand.js";

test("a handle sees a memory only if each of the memory's scope fields equals its own", async () => {
  const { store } = await open({ scope: { user: "user-1", project: "shop" } });
  await add(store, "Both");
  await add(store, "Project", { scope: { project: "shop" } });
  await add(store, "User", { scope: { user: "user-1" } });
  await add(store, "Everyone", { scope: "shared" });
  expect(await served(store)).toEqual(["Both", "Project", "User", "Everyone"]);
  expect(await served(store.with({ scope: { user: "user-2", project: "shop" } }))).toEqual([
    "Project",
    "Everyone",
  ]);
  expect(await served(store.with({ scope: { user: "user-1" } }))).toEqual(["User", "Everyone"]);
  expect(await served(store.with({ scope: { user: "shop" } }))).toEqual(["Everyone"]);
  expect(await served(store.with({ scope: "shared" }))).toEqual(["Everyone"]);
  expect(await served(store.with({ scope: "all" }))).toHaveLength(4);
});

test("another scope's memory is not found, by any verb", async () => {
  const { store } = await open();
  const id = await add(store, "Billing runs nightly", {
    recheckOn: ["audit"],
    confidence: 0.2,
    pinned: true,
  });
  const other = store.with({ scope: { project: "blog" } });
  const verbs = [
    "get",
    "resolveId",
    "history",
    "confirm",
    "forget",
    "restore",
    "approve",
    "reject",
    "dismiss",
    "pin",
    "unpin",
    "promote",
  ] as const;
  for (const verb of verbs) await refused(other[verb](id), "not-found");
  await refused(correct(other, id, "Billing runs hourly"), "not-found");
  expect(await recalled(other, "billing", { status: "all" })).toEqual([]);
  expect(await other.context("billing")).toMatchObject({ text: "", omitted: 0 });
  expect(await other.signal("audit")).toEqual({ memories: [] });
  expect(await other.stats()).toMatchObject({ total: 0, review: { total: 0 } });
  await refused(other.forget(await add(other, "Posts are drafts"), { supersededBy: id }), "not-found");
});

test.each([
  {},
  { user: undefined },
  { user: "" },
  { user: " " },
  { project: "shop", user: undefined },
  { team: "a" },
  "",
])("the scope %j never means everyone", async (given) => {
  const scope = given as never;
  const { store } = await open();
  await refused(open({ scope }), "invalid");
  await refused(write(store, "Billing runs nightly", { scope }), "invalid");
  expect(() => store.with({ scope })).toThrow(expect.objectContaining({ code: "invalid" }));
});

test("a scope must be given", async () => {
  await refused(open({ scope: undefined }), "invalid");
});

test("a write takes the handle's scope, with the session only for a working note", async () => {
  const { store } = await open({ scope: { project: "shop", session: "s1" } });
  expect((await write(store, "Lasting")).memory.scope).toEqual({ project: "shop" });
  expect((await write(store, "Passing", { tier: "session" })).memory.scope).toEqual(store.scope);
  await refused(write(store, "Sideways", { scope: { project: "blog" } }), "forbidden");
  await refused(write(store.with({ scope: { session: "s1" } }), "Homeless"), "invalid");
});

test('"all" is a person\'s handle, and its writes name a scope', async () => {
  const { store, agent } = await open();
  const all = store.with({ scope: "all" });
  expect(() => agent.with({ scope: "all" })).toThrow(expect.objectContaining({ code: "forbidden" }));
  await refused(write(all, "Billing runs nightly"), "invalid");
  await correct(
    all,
    await add(all, "Billing runs nightly", { scope: { project: "shop" } }),
    "Billing runs hourly",
  );
  expect(await served(store)).toEqual(["Billing runs hourly"]);
  expect(await recalled(all, "billing")).toEqual(["Billing runs hourly"]);
});

test("a narrower scope shadows a wider on one key, and replaces nothing", async () => {
  const { store } = await open();
  await add(store, "Indent with tabs", { key: "indent", scope: "shared" });
  const { memory, replaced } = await write(store, "Indent with spaces", { key: "indent" });
  expect(replaced).toEqual([]);
  expect(await recalled(store, "indent tabs")).toEqual(["Indent with spaces"]);
  expect(await served(store.with({ scope: { project: "blog" } }))).toEqual(["Indent with tabs"]);
  await store.forget(memory.id);
  expect(await served(store)).toEqual(["Indent with tabs"]);
});

test("a denial retires nothing in another scope", async () => {
  const { store } = await open();
  await add(store, "The cache is on", { scope: "shared" });
  await add(store, "The cache is off");
  expect(await served(store)).toHaveLength(2);
});

test("scopes that do not nest are both served, as a conflict", async () => {
  const { store } = await open({ scope: { user: "user-1", project: "shop" } });
  await add(store, "Indent with tabs", { key: "indent", scope: { user: "user-1" } });
  const { conflicts } = await write(store, "Indent with spaces", {
    key: "indent",
    scope: { project: "shop" },
  });
  expect(factsOf(conflicts)).toEqual(["Indent with tabs"]);
  const { memories } = await store.recall("tabs");
  expect(factsOf(memories)).toEqual(["Indent with spaces", "Indent with tabs"]);
  expect(memories.map(warningsOf)).toEqual([["conflict"], ["conflict"]]);
  const colleague = store.with({ scope: { user: "user-2", project: "shop" } });
  expect((await colleague.list()).memories.map(warningsOf)).toEqual([[]]);
});

test("an agent cannot do what overrules a guard, whatever origin it claims", async () => {
  const { store, agent } = await open();
  const id = await add(store, "Billing runs nightly");
  for (const verb of ["approve", "reject", "restore", "dismiss", "pin", "unpin"] as const)
    await refused(agent[verb](id), "forbidden");
  await refused(agent.prune(), "forbidden");
  await refused(write(agent, "Billing is sacred", { pinned: true, origin: "user" }), "forbidden");
});

test("an agent's claim that the user said it is shown as reported", async () => {
  const { store, agent } = await open();
  const { memory } = await write(agent, "Billing runs nightly", { origin: "user" });
  expect(memory).toMatchObject({ origin: "user", actor: "agent", reported: true });
  expect((await store.context("billing")).text).toContain("reported");
  expect((await store.confirm(memory.id)).memory.reported).toBe(false);
});
