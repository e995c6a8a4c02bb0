import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { listen } from "../../src/http/listen.js";
import type { Actor, Store } from "../../src/index.js";
import { open } from "../behaviour/harness.js";
import { Sandbox } from "../support/sandbox.js";
import { bearer, clientOn, said, startServer } from "./support.js";

const SHOP = { project: "shop" };
const ANA = { user: "ana", ...SHOP };

/** A service token for the shop, and a server on a free port of loopback. */
async function served({ actor, rateLimit }: { actor?: Actor; rateLimit?: number } = {}) {
  const { store } = await open({ scope: SHOP });
  const { token } = await store.createToken({ service: true, scope: SHOP, actor });
  const log: unknown[] = [];
  const options = { host: "127.0.0.1", port: 0, allowHosts: [], rateLimit };
  const { url, close } = await listen(store, { ...options, log: (entry) => log.push(entry) });
  onTestFinished(close);
  const client = clientOn(url, fetch);
  const [ana, ben] = [client.as(token, "ana"), client.as(token, "ben")];
  return { ...client, store, token, url, log, ana, ben };
}

const everything = async (store: Store) =>
  (await store.with({ scope: "all" }).list({ status: "all" })).memories;

it("the command makes a service token, lists it, and refuses what contradicts it", async () => {
  const box = new Sandbox();
  const create = (...flags: string[]) => ["token", "create", "--service", ...flags];
  const { token } = box.json(create(), { env: { STILLTRUE_USER: "me" } });
  box.run(create("--project", "shop", "--actor", "agent", "--read-only"));
  for (const [flags, cause] of [
    [["--all"], "Leave --all out"],
    [["--user", "ana"], "give it no user"],
    [["--session", "s1"], "no session"],
    [["--metrics"], "for metrics or for a service"],
  ] as const) {
    const { status, stderr } = box.run(create(...flags));
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(box.run(["token", "list"]).stdout.replace(/^\w+ +/gm, "")).toBe(
    "service · person on each request's user · never expires\n" +
      "service · read-only agent on each request's user, project shop · never expires\n",
  );
  const { as } = await startServer(box);
  expect((await as(token, "ana")("identity")).body).toMatchObject({ actor: "person" });
  expect((await as(token, "ana")("remember", said("Likes tea"))).body.memory.scope).toEqual({ user: "ana" });
});

it("a user sees nothing of another, held text and counts included", async () => {
  const { ana, ben, send, token, log } = await served();
  const reports = ["stats", "health", "scopes", "review", "digest", "export"];
  const bensView = async () => [
    ...(await Promise.all(reports.map(async (verb) => (await ben(verb)).text))),
    (await ben("list", { status: "all" })).text,
    (await ben("context", { query: "tea" })).text,
  ];
  const before = await bensView();
  const { id } = (await ana("remember", said("Likes tea"))).body.memory;
  await ana("remember", said("Buys tea in bulk", { origin: "tool" }));
  await ana("pin", { id });

  expect((await ana("review")).body.items).toMatchObject([{ memory: { status: "pending", scope: ANA } }]);
  expect(await bensView()).toEqual(before);
  for (const verb of ["get", "history", "undo", "erase"]) expect((await ben(verb, { id })).status).toBe(404);
  expect((await send("/metrics", { headers: bearer(token, "ana") })).status).toBe(403);
  expect(JSON.stringify(log)).not.toContain('"ana');
});

it("one call exports a user, and one erases them", async () => {
  const { store, ana, ben } = await served();
  await store.remember(said("The shop opens at nine"));
  await ben("remember", said("Likes coffee"));
  await ana("remember", said("Lives in Accra", { key: "home" }));
  await ana("remember", said("Lives in São Paulo", { key: "home" }));

  for (const format of ["jsonl", "csv", "markdown"]) {
    const { text } = await ana("export", { format });
    expect(text).toContain("Lives in São Paulo");
    expect(text).not.toMatch(/coffee|nine/);
  }
  expect((await ana("export", { format: "xml" })).code).toBe("invalid");
  const copy = (await open({ scope: "all" })).store;
  await copy.load((await ana("export")).text.split("\n"));
  expect(await everything(copy)).toEqual((await ana("list", { status: "all", scope: ANA })).body.memories);

  expect((await ana("eraseScope")).body).toMatchObject({ erased: [{ scope: ANA }, { scope: ANA }] });
  expect((await everything(store)).map(({ fact }) => fact)).toEqual([
    "Likes coffee",
    "The shop opens at nine",
  ]);
});

describe("learning", () => {
  const allergy = (food: string) => ({ messages: [{ role: "user", content: `I'm allergic to ${food}.` }] });

  it("keeps each user's words to that user", async () => {
    const { ana, ben } = await served();
    const users = [
      [ana, "peanuts"],
      [ben, "shellfish"],
    ] as const;
    for (const [call, food] of users) await call("learn", allergy(food));
    for (const [call, food] of users) {
      const own = [{ fact: `I'm allergic to ${food}.` }];
      expect((await call("context", { query: "a recipe", profile: true })).body.memories).toMatchObject(own);
      expect((await call("recall", { query: "allergic" })).body.memories).toMatchObject(own);
    }
  });

  it("needs a user, and a token that may write", async () => {
    const { store, as } = await served();
    const nobody = as((await store.createToken({ scope: SHOP, actor: "person" })).token);
    for (const { status, body } of [
      await nobody("learn", allergy("peanuts")),
      await nobody("context", { profile: true }),
    ])
      expect([status, body.error.message]).toEqual([
        400,
        expect.stringContaining("needs a scope with a user"),
      ]);
    const { token } = await store.createToken({ service: true, scope: SHOP, readOnly: true });
    expect((await as(token, "ana")("learn", allergy("peanuts"))).status).toBe(403);
    expect(await everything(store)).toEqual([]);
  });
});

it("an export names no folder of the server's", async () => {
  const box = new Sandbox();
  const { project } = box.json(["remember", "The shop opens at nine"]).memory.scope;
  const { token } = box.json(["token", "create", "--service", "--project", project]);
  expect(box.run(["export"]).stdout).toContain(box.project);
  const { status, text } = await (await startServer(box)).as(token, "ana")("export");
  expect([status, text.includes(box.top)]).toEqual([200, false]);
});

describe("the header", () => {
  it("that is bad is refused with its cause, over REST and MCP", async () => {
    const { store, url, token } = await served();
    const cases: [string[], string][] = [
      [[], "is missing"],
      [[""], "is empty"],
      [["ana", "ben"], "is repeated"],
      [["ana", "ana"], "is repeated"],
      [["ana", ""], "is repeated"],
      [["", "ana"], "is repeated"],
      [["a".repeat(257)], "is too long"],
      [["zoë"], "not ASCII"],
      [["ana b"], "has a space"],
      [["100%"], "has a %"],
      [["zo%EB"], "has a %"],
      [["ana%00"], "control character"],
      [["%20"], "at either end"],
      [["mem0:unknown"], "many users"],
    ];
    for (const path of ["/v1/remember", "/mcp"]) {
      for (const [users, cause] of cases) {
        // Unlike fetch, this sends each value on a line of its own.
        const headers = { ...bearer(token), ...(users.length > 0 && { "stilltrue-user": users }) };
        const sent = request(url + path, { method: "POST", headers }).end(JSON.stringify(said("Likes tea")));
        const [answer] = await once(sent, "response");
        expect([answer.statusCode, await json(answer)], String(users)).toEqual([
          400,
          { error: { code: "invalid", message: expect.stringContaining(cause) } },
        ]);
      }
    }
    expect(await everything(store)).toEqual([]);
  });

  it("carries any id, percent-encoded", async () => {
    const { as, token } = await served();
    for (const user of ["zoë", "Ana", "ana", "a, b", "100%", "a+b@example.com", "all", "語".repeat(256)]) {
      const { body } = await as(token, encodeURIComponent(user))("remember", said("Likes tea"));
      expect([body.outcome, body.memory.scope]).toEqual(["stored", { user, ...SHOP }]);
    }
  });

  it("is refused with any other token", async () => {
    const { store, as } = await served();
    for (const scope of [SHOP, ANA]) {
      const { token } = await store.createToken({ scope, actor: "person" });
      for (const user of ["ana", ""]) {
        const { status, body } = await as(token, user)("remember", said("Likes tea"));
        expect([status, body.error.message]).toEqual([403, expect.stringContaining("--service")]);
      }
    }
    expect(await everything(store)).toEqual([]);
  });
});

it.each<Actor>(["person", "agent"])(
  "as %s it neither changes nor proposes beyond its user",
  async (actor) => {
    const { store, ana, ben } = await served({ actor });
    const { id } = (await store.remember(said("The shop opens at nine"))).memory;
    const note = (await ana("remember", said("Is trying green tea", { tier: "session" }))).body.memory;
    await ben("remember", said("Likes coffee"));
    const before = await everything(store);

    const scopes = [{ ...ANA, user: "ben" }, SHOP, { user: "ana" }, "shared", "all", {}];
    const requests: [string, object][] = [
      ...scopes.flatMap((scope): [string, object][] => [
        ["remember", said("Likes tea", { scope })],
        ["rememberMany", { inputs: [said("Likes cake"), said("Likes tea", { scope })] }],
        ["promote", { id: note.id, scope }],
        ["list", { scope }],
        ["eraseScope", { scope }],
      ]),
      ["correct", { id, fact: "The shop opens at ten", source: "chat" }],
      ["confirm", { id, evidence: "it was open" }],
      ["forget", { id, reason: "it moved" }],
      ["erase", { id }],
    ];
    for (const [verb, input] of requests)
      expect((await ana(verb, input)).code, `${verb} ${JSON.stringify(input)}`).toBe("forbidden");
    expect(await everything(store)).toEqual(before);
    expect((await store.history(id)).events).toHaveLength(1);

    expect((await ana("recall", { query: "opens" })).body.memories).toMatchObject([{ id }]);
    for (const scope of [ANA, null])
      expect((await ana("remember", said("Likes tea", { scope }))).body.memory.scope).toEqual(ANA);
  },
);

describe("a busy user", () => {
  it("uses up no other's requests, and neither do requests that name nobody", async () => {
    const { ana, ben, as, token } = await served({ rateLimit: 1 });
    const statuses = [];
    for (const call of [ana, ana, as(token), as(token), ben]) statuses.push((await call("stats")).status);
    expect(statuses).toEqual([200, 429, 400, 429, 200]);
  });

  it("takes no other's undo away", async () => {
    const { ana, ben } = await served();
    const hers = { id: (await ana("remember", said("Likes tea"))).body.memory.id };
    const his = { id: (await ben("remember", said("Likes coffee"))).body.memory.id };
    await ana("forget", hers);
    for (let turn = 0; turn < 201; turn++) await ben(turn % 2 ? "unpin" : "pin", his);
    expect((await ana("undo", hers)).body.memory.status).toBe("live");
  });
});
