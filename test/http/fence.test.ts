import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { StilltrueError } from "../../src/index.js";
import { open } from "../behaviour/harness.js";
import { openOn } from "../behaviour/project.js";
import { Sandbox } from "../support/sandbox.js";
import { bearer, said, serveStore } from "./support.js";

const ANA = { scope: { user: "ana" }, actor: "person" } as const;
const SHOP = { scope: { project: "shop" }, actor: "person" } as const;
const CODE = "a code for one sign-in";

const codesOf = (notices: { code: string }[]) => notices.map(({ code }) => code);

describe("a wider scope", () => {
  it("is read by a person's token, whose every change to it is refused", async () => {
    const { store } = await open({ scope: "shared" });
    const { id } = (await store.remember(said("Deploys run on Fridays", { at: "2025-01-01" }))).memory;
    const ana = await serveStore(store).holder(ANA);
    expect((await ana("recall", { query: "deploys" })).body.memories).toMatchObject([{ id }]);
    expect([(await store.review()).total, (await ana("review")).body.total]).toEqual([1, 0]);

    const changes: [string, object][] = [
      ["remember", said("Deploys run on Mondays", { scope: "shared" })],
      ["correct", { id, fact: "Deploys run on Mondays", source: "chat" }],
      ["answer", { id, stillTrue: true }],
      ["redact", { id, text: "Fridays" }],
      ["erase", { id, dryRun: true }],
      ["eraseScope", { scope: "shared" }],
      ...["confirm", "forget", "pin", "dismiss", "erase"].map((verb): [string, object] => [verb, { id }]),
    ];
    for (const [verb, input] of changes) expect([verb, (await ana(verb, input)).status]).toEqual([verb, 403]);
    const inputs = [said("Likes tea", { scope: "shared" }), said("Likes coffee")];
    expect((await ana("rememberMany", { inputs })).body.results).toMatchObject([
      { error: { code: "forbidden" } },
      { outcome: "stored" },
    ]);
    expect((await store.history(id)).events).toHaveLength(1);
  });

  it("gets proposals from an agent's token, which a token for that scope decides", async () => {
    const { store } = await open();
    const { holder } = serveStore(store);
    const scope = { project: "shop", user: "ana" };
    const [agent, ana, owner] = [
      await holder({ scope, actor: "agent" }),
      await holder({ ...ANA, scope }),
      await holder(SHOP),
    ];
    const { body } = await agent("remember", said("We deploy from main", { scope: SHOP.scope }));
    expect(body.outcome).toBe("pending");
    for (const caller of [agent, ana])
      expect((await caller("approve", { id: body.memory.id })).status).toBe(403);
    expect((await owner("approve", { id: body.memory.id })).body.memory.status).toBe("live");
    expect((await ana("undo", { id: body.memory.id })).status).toBe(403);
    expect((await owner("undo", { id: body.memory.id })).body.memory.status).toBe("pending");
  });
});

describe("erasing a scope", () => {
  it("takes all of the token's user, names only what it sees, and revokes nothing", async () => {
    const { store } = await open({ scope: { user: "ana", project: "shop" } });
    await store.remember(said("Likes tea"));
    const { id } = (await store.remember(said("Lives in Accra", { scope: ANA.scope }))).memory;
    const ana = await serveStore(store).holder(ANA);
    const { body } = await ana("eraseScope");
    expect(body.erased).toMatchObject([{ id }]);
    expect(codesOf(body.notices)).toEqual(["narrower-scopes", "tokens-remain", "rotate"]);
    expect((await store.stats()).total).toBe(0);
    expect((await ana("identity")).status).toBe(200);
  });

  it("does not name a project's memory from which it takes a request of the user's agent", async () => {
    const { store } = await open({ scope: SHOP.scope });
    const { id } = (await store.remember(said("We deploy from main"))).memory;
    const { holder } = serveStore(store);
    const agent = await holder({ scope: { ...ANA.scope, ...SHOP.scope }, actor: "agent" });
    await agent("forget", { id, reason: "Ana doubts it" });
    expect((await store.review()).items).toMatchObject([{ request: { verb: "forget" } }]);
    expect((await (await holder(ANA))("eraseScope")).body).toMatchObject({ erased: [], redacted: [] });
    expect((await store.review()).items).toEqual([]);
  });

  it("is refused to a project's token while a user keeps memories in the project", async () => {
    const { store } = await open({ scope: { user: "ana", project: "shop" } });
    await store.remember(said("Likes tea"));
    const owner = await serveStore(store).holder(SHOP);
    expect((await owner("eraseScope")).status).toBe(403);
    expect((await owner("eraseScope", { scope: store.scope })).status).toBe(403);
    expect((await store.stats()).total).toBe(1);
  });
});

describe("the server's machine", () => {
  it("has verbs and fields that no token reaches", async () => {
    const { store } = await open();
    const owner = await serveStore(store).holder(SHOP);
    const verbs = "allow backup listBackups scrubBackups maintain embed consolidate importItems load export";
    for (const verb of `${verbs} createToken listTokens findToken revokeToken`.split(" "))
      expect([verb, (await owner(verb)).status]).toEqual([verb, 403]);
    expect((await owner("eraseScope", { scrubBackups: true })).status).toBe(403);
    for (const field of ["root", "actor", "attest", "remote"])
      expect((await owner("remember", said("Likes tea", { [field]: "person" }))).code).toBe("invalid");
  });

  it("runs no command and no request, even an allowed one, even for the local person", async () => {
    let requests = 0;
    const target = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
    await once(target, "listening");
    onTestFinished(() => void target.close());
    const { store, box } = await openOn({});
    vi.stubEnv("XDG_DATA_HOME", box.home).stubEnv("HOME", box.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const checks = [
      { type: "command", argv: [process.execPath, "-e", "fs.writeFileSync('ran', '')"] },
      { type: "http", url: `http://127.0.0.1:${(target.address() as AddressInfo).port}/` },
    ];
    const { id } = (await store.remember(said("The build works", { checks }))).memory;
    await store.allow(id);
    const server = serveStore(store, { signInCode: CODE });
    const local = server.as((await server.as("")("signIn", { code: CODE })).body.token);
    const effects = () => [existsSync(join(box.project, "ran")), requests];

    for (const caller of [local, await server.holder(SHOP)])
      expect((await caller("verify")).body).toMatchObject({ holds: 0, unknown: 1 });
    expect(effects()).toEqual([false, 0]);
    await store.verify();
    expect(effects()).toEqual([true, 1]);
  });

  it("reads no file that a token names, then or later, until a person there allows it", async () => {
    const { store, box } = await openOn({ "plans.json": '{ "buyer": "Initech" }' });
    vi.stubEnv("XDG_DATA_HOME", box.home).stubEnv("HOME", box.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { holder } = serveStore(store);
    const [owner, agent] = [await holder(SHOP), await holder({ ...SHOP, actor: "agent" })];
    const checks = [{ type: "value", path: "plans.json", pointer: "/buyer", equals: "Hooli" }];
    const { memory } = (await owner("remember", said("Hooli buys us, says `plans.json`", { checks }))).body;
    expect(memory.checks).toMatchObject([{ result: "unknown", allowed: false }]);
    const note = (await agent("remember", said("A sale is planned", { checks, tier: "session" }))).body
      .memory;
    expect((await agent("promote", { id: note.id, fact: "The sale is near" })).status).toBe(200);
    await owner("remember", said(memory.fact, { checks }));

    const copy = await open({ root: box.project });
    const lines: string[] = [];
    for await (const text of store.export()) lines.push(text);
    await copy.store.load(lines.join("").split("\n"));
    for (const one of [store, copy.store]) expect(await one.verify()).toMatchObject({ fails: 0, unknown: 2 });
    expect((await owner("history", { id: memory.id })).text).not.toContain("Initech");

    await store.allow(memory.id);
    await store.verify();
    expect((await owner("get", { id: memory.id })).body.warnings[0].message).toContain("Initech");
  });

  it("keeps a check running that a token only repeats", async () => {
    const { store } = await openOn({});
    const input = said("There is a guide", { checks: [{ type: "path", path: "guide.md" }] });
    await store.remember(input);
    await (await serveStore(store).holder(SHOP))("remember", input);
    expect((await store.verify()).fails).toBe(1);
  });

  it("attests nothing for a remote agent, whatever the served handle would", async () => {
    const { store } = await open({ attest: () => true });
    const agent = await serveStore(store).holder({ ...SHOP, actor: "agent" });
    const { body } = await agent("remember", said("We deploy from main", { quote: "We deploy from main" }));
    expect([body.attested, body.memory.reported]).toEqual([false, true]);
  });

  it("shows no path in an answer, a notice or an error, and tells the log instead", async () => {
    const box = new Sandbox();
    const db = join(box.home, "memory.db");
    const embed = () => Promise.reject(new StilltrueError("no-model", `${box.home} holds no model.`));
    const { store } = await open({ db, lockTimeout: 0, embedder: { id: "absent", embed } });
    const server = serveStore(store);
    const owner = await server.holder(SHOP);
    const written = await owner("remember", said("Likes tea"));
    const recalled = await owner("recall", { query: "tea" });
    await store.backup();
    const erased = await owner("erase", { id: written.body.memory.id });
    const lock = new Database(db).exec("BEGIN IMMEDIATE");
    const locked = await owner("remember", said("Likes coffee"));
    lock.exec("DROP TABLE event; COMMIT").close();
    const damaged = await owner("remember", said("Likes cocoa"));

    expect(codesOf([...recalled.body.notices, ...erased.body.notices])).toEqual([
      "keywords-only",
      "in-backups",
      "rotate",
    ]);
    expect([locked.status, locked.code, locked.headers.get("retry-after")]).toEqual([503, "locked", "1"]);
    expect([damaged.status, damaged.code]).toEqual([500, "storage"]);
    for (const { text } of [written, recalled, erased, locked, damaged]) expect(text).not.toContain(box.top);
    expect(server.log.at(-1)?.cause).toContain(db);
  });

  it("does not tell a token why its language model or its embedder failed", async () => {
    const fail = () => Promise.reject(new StilltrueError("no-model", "/srv/models is missing."));
    const embedder = { id: "absent", embed: fail };
    const { store } = await open({ llm: { complete: fail }, embedder, localJudge: true });
    const ana = await serveStore(store).holder(ANA);
    const learned = await ana("learn", { messages: [{ role: "user", content: "I am allergic to nuts." }] });
    const written = await ana("remember", said("Is allergic to pollen"));
    expect(codesOf(learned.body.notices)).toContain("llm-failed");
    expect(codesOf(written.body.notices)).toContain("not-judged");
    expect(learned.text + written.text).not.toContain("/srv/models");
  });
});

it("only a token that was made for them reads the metrics, and it reads nothing else", async () => {
  const { store } = await open();
  const { send, as } = serveStore(store);
  const ordinary = await store.createToken({ scope: { project: "shop" }, actor: "person" });
  const { token } = await store.createToken({ metrics: true });
  await store.remember(said("Port 80", { scope: "shared" }));
  expect((await send("/metrics", { headers: bearer(ordinary.token) })).status).toBe(403);
  expect((await send("/metrics", { headers: bearer(token) })).status).toBe(200);
  expect((await as(token)("list")).status).toBe(403);
  expect((await send("/mcp", { method: "POST", headers: bearer(token), body: "{}" })).status).toBe(403);
});

it("a token's undo takes back no other token's decision", async () => {
  const { store } = await open();
  const { holder } = serveStore(store);
  const rights = { scope: { project: "shop" }, actor: "person" } as const;
  const [first, second] = [await holder(rights), await holder(rights)];
  const { id } = (await store.remember(said("Port 80"))).memory;
  await first("pin", { id });
  await second("forget", { id });
  expect((await first("undo", { id })).code).toBe("stale");
  expect((await second("undo", { id })).body.memory).toMatchObject({ status: "live", pinned: true });
});

it("revoking a token's file check has it wait again", async () => {
  const { store } = await openOn({ "a.txt": "one" });
  const call = await serveStore(store).holder({ scope: { project: "shop" }, actor: "agent" });
  const checks = [{ type: "text", path: "a.txt", contains: "two" }];
  const { id } = (await call("remember", said("It says two", { checks }))).body.memory;
  expect((await store.allow(id)).memory.checks).toMatchObject([{ result: "fails", allowed: true }]);
  await store.verify();
  await store.allow(id, { revoke: true });
  for (const memory of [await store.get(id), (await call("get", { id })).body])
    expect(memory.checks).toMatchObject([{ result: "unknown", allowed: false }]);
});

it("signing out ends the token that a link gave", async () => {
  const { store } = await open();
  const signInCode = "c".repeat(16);
  const { as } = serveStore(store, { signInCode });
  const call = as((await as("none")("signIn", { code: signInCode })).body.token);
  expect((await call("list")).status).toBe(200);
  await call("signOut");
  expect((await call("list")).status).toBe(401);
});
