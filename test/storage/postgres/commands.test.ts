import { readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Conversation } from "../../cli/hook/host.js";
import { commandInCronLine, Machine } from "../../cli/schedule/machine.js";
import { connectMcp } from "../../support/mcp-client.js";
import { Sandbox } from "../../support/sandbox.js";
import { filesWith, guardedDatabase } from "./guarded.js";

const PNPM = "We install with pnpm";

test("the commands work on a URL, and its password is neither shown nor written down", async () => {
  const { url, location, secret } = await guardedDatabase();
  const box = new Sandbox();
  box.env.STILLTRUE_DB = url;
  const id = box.remember(PNPM);
  const exported = join(box.folder("out"), "all.jsonl");
  const said = [
    ["stats"],
    ["digest"],
    ["export", "--output", exported],
    ["import", exported, "--db", `${url}?schema=second`],
    ["maintain"],
    ["doctor"],
    ["erase", id, "--yes"],
    ["backup", "list"],
    ["recall", "install", "--db", `${url}?schema=second`],
  ].map((args) => {
    const { status, stdout, stderr } = box.run(args);
    expect({ args, status, stderr }).toEqual({ args, status: 0, stderr: "" });
    return stdout;
  });
  expect(said[0]).toContain(location);
  expect(said.at(-1)).toContain(PNPM);
  expect(said.join("")).not.toContain(secret);
  expect(filesWith(secret, box.top)).toEqual([]);
  expect(readdirSync(box.project)).toEqual([]);
});

test("a wrong or mistyped URL is refused without its password, and is taken for no path", async () => {
  const { url, secret } = await guardedDatabase();
  const box = new Sandbox();
  const wrong = url.replace(secret, `${secret}x`);
  const attempts: [db: string, command: string, refusal: string][] = [
    [wrong, "stats", "refused the user or the password"],
    [wrong, "backup create", "refused the user or the password"],
    [url.replace("://", ":/"), "stats", "postgres:// URL"],
    [`"${url}"`, "doctor", "postgres:// URL"],
    [`jdbc:${url}`, "backup list", "postgres:// URL"],
    [url.replace(/\/\/\w+:.*@/, `//localhost:1/${secret}@`), "maintain", "percent-encoded"],
    ...["backup create", "audit", "import", "export --output"].map((command): [string, string, string] => [
      url,
      `${command} ${url}`,
      "where a path is expected",
    ]),
  ];
  for (const [db, command, refusal] of attempts) {
    const { status, stdout, stderr } = box.run([...command.split(" "), "--db", db, "--json"]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(refusal) });
    expect(stdout + stderr).not.toContain(secret);
  }
  expect(filesWith(secret, box.top)).toEqual([]);
});

test("upkeep and backups make no store where there is none", async () => {
  const { url, location, admin } = await guardedDatabase();
  const box = new Sandbox();
  for (const command of [["maintain"], ["backup", "create"]])
    expect(box.run([...command, "--db", url]).stderr).toContain(`There is no store at ${location}.`);
  expect(box.json(["doctor", "--db", url]).findings).toMatchObject([{ code: "no-store" }]);
  expect(await admin("SELECT FROM pg_namespace WHERE nspname = 'stilltrue'")).toEqual([]);
});

test("the hook serves a URL's memories, and the MCP server can check a quote against what it heard", async () => {
  const { url, secret } = await guardedDatabase();
  const box = new Sandbox();
  box.env.STILLTRUE_DB = url;
  box.write({ "CLAUDE.md": "- Deploy from main.\n" });
  box.remember(PNPM);
  const conversation = new Conversation(box, "first", []);
  expect(conversation.start().message).toBeUndefined();
  expect(conversation.prompt("How do we install, with pnpm?").context).toContain(PNPM);

  const quote = "The queue is Redis";
  conversation.prompt(quote);
  const { call } = await connectMcp(box);
  const write = { fact: quote, quote, origin: "user", source: "chat", trigger: "user-affirmed" };
  expect(await call("remember", write)).toMatchObject({ outcome: "stored", attested: true });

  expect(conversation.end().message).toBeUndefined();
  expect(filesWith(secret, box.top)).toEqual([]);
  const listed: string[] = box.json(["doctor"]).paths.map(({ path }: { path: string }) => path);
  const written = filesWith("", box.home).filter((path) => statSync(path).isFile());
  expect(written).not.toEqual([]);
  expect(written.filter((path) => !listed.includes(dirname(path)))).toEqual([]);
});

describe("a URL that is written down for later", () => {
  test.each([
    ["schedule", "install", "--scheduler", "cron"],
    ["setup", "claude", "--yes"],
  ])("is refused by %s while only the URL knows its password", async (...args) => {
    const { url, secret } = await guardedDatabase();
    const box = new Machine("crontab");
    for (const db of [url, `${url.replace(/:[^:]*@/, "@")}?password=${secret}`]) {
      const { status, stderr } = box.run([...args, "--db", db]);
      expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining("config.json") });
      expect(stderr).not.toContain(secret);
    }
    expect(filesWith(secret, box.top)).toEqual([]);
  });

  test("lacks the password, which the later run finds in the config", async () => {
    const { url, location, secret } = await guardedDatabase();
    const box = new Machine("crontab");
    box.configure(JSON.stringify({ db: `${url}?connections=2` }));
    box.remember(PNPM);
    const said = [
      box.run(["schedule", "install", "--scheduler", "cron"]),
      box.run(["setup", "claude", "--yes", "--db", `${url}?connections=2`]),
    ];
    expect(said.map(({ status }) => status)).toEqual([0, 0]);
    expect(filesWith(`${location}?connections=2`, box.home)).toContain(join(box.home, ".claude.json"));
    const [, named = ""] = /--db '(.*?)'/.exec(commandInCronLine(box.crontab.trim())) ?? [];
    expect(named).toBe(`${location}?connections=2`);

    expect(box.run(["maintain", "--db", named, "--skip", "backup"]).status).toBe(0);
    expect(box.json(["schedule", "status"])).toMatchObject({
      installed: true,
      db: location,
      lastUpkeep: { failed: [] },
    });
    said.push(box.run(["schedule", "remove"]));
    expect(box.crontab).toBe("");
    expect(JSON.stringify(said)).not.toContain(secret);
    expect(filesWith(secret, box.top)).toEqual([expect.stringMatching(/config\.json$/)]);
  });
});

describe("two machines on one store", () => {
  async function twoMachines() {
    const { url } = await guardedDatabase();
    const [ana, ben] = [new Sandbox(), new Sandbox()];
    for (const box of [ana, ben]) box.env.STILLTRUE_DB = url;
    ana.write({ "deploy.sh": "" });
    return { ana, ben };
  }
  const maintain = (box: Sandbox) => box.json(["maintain", "--skip", "backup"]);

  test("upkeep does not judge a project by what this machine has at the other's path", async () => {
    const { ana, ben } = await twoMachines();
    ana.remember("We deploy with `./deploy.sh`");
    rmSync(join(ana.project, "deploy.sh"));
    expect(maintain(ben)).toMatchObject({
      outcome: "done",
      checks: { fails: 0, skipped: 1 },
      notices: [{ code: "projects-elsewhere" }],
    });
    expect(maintain(ana).checks).toMatchObject({ fails: 1, skipped: 0 });
  });

  test("clones of one remote are one project, which each machine checks in its own folder", async () => {
    const { ana, ben } = await twoMachines();
    ana.commit("Start");
    ben.git(["clone", "-q", ana.project, "."]);
    ana.git(["remote", "add", "origin", "https://example.com/team/shop.git"]);
    ben.git(["remote", "set-url", "origin", "git@example.com:team/shop.git"]);
    ana.remember("We deploy with `./deploy.sh`");
    expect(ben.json(["recall", "deploy"]).memories).toHaveLength(1);
    rmSync(join(ben.project, "deploy.sh"));
    expect(maintain(ana).checks).toMatchObject({ holds: 1, fails: 0, skipped: 0 });
    expect(maintain(ben).checks).toMatchObject({ holds: 0, fails: 1, skipped: 0 });
  });

  test("a copy of the same template is not taken for the other machine's project, moved", async () => {
    const { ana, ben } = await twoMachines();
    ana.commit("Template");
    ben.git(["clone", "-q", ana.project, "."]);
    ben.git(["remote", "remove", "origin"]);
    ana.remember(PNPM);
    rmSync(ana.project, { recursive: true });
    expect(ben.json(["recall", "install"]).memories).toEqual([]);
  });
});
