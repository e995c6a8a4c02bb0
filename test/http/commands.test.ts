import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { filesHolding } from "../support/bytes.js";
import { Sandbox } from "../support/sandbox.js";
import { bearer, said, startServer, tokenFor } from "./support.js";

const AGENT = ["--project", "shop", "--actor", "agent"];

describe("token", () => {
  it("takes only the scope that was typed, and an actor", () => {
    const box = new Sandbox();
    box.configure('{ "user": "ana" }');
    const env = { STILLTRUE_PROJECT: "blog", STILLTRUE_USER: "ben" };
    const create = (...flags: string[]) => box.json(["token", "create", ...flags], { env });
    expect(
      create(
        "--agent",
        "ci",
        "--actor",
        "agent",
        "--read-only",
        "--name",
        "nightly",
        "--expires",
        "2099-03-31",
      ),
    ).toMatchObject({
      readOnly: true,
      name: "nightly",
      expiresAt: "2099-03-31T23:59:59.999Z",
    });
    const refused = [
      ["--actor", "person"],
      ["--user", "ana"],
      ["--user", "ana", "--all", "--actor", "person"],
      ["--user", "", "--actor", "person"],
      [...AGENT, "--expires", "2020-01-01"],
    ];
    for (const flags of refused) expect(create(...flags).error.code).toBe("invalid");
    expect(box.json(["token", "list"]).tokens.map(({ scope }: { scope: object }) => scope)).toEqual([
      { agent: "ci" },
    ]);
    const listedFor = (agent: string) => box.json(["token", "list", "--agent", agent]).tokens.length;
    expect([listedFor("ci"), listedFor("other")]).toEqual([1, 0]);
    expect(box.json(["token", "list", "--actor", "agent"]).error.code).toBe("forbidden");
  });

  it("is shown once, stored nowhere, and warns of a folder's name given for its project", () => {
    const box = new Sandbox();
    const { project } = box.json(["remember", "Likes tea"]).memory.scope;
    const { stdout } = box.run(["token", "create", ...AGENT]);
    const token = /^stilltrue_\w{64}$/m.exec(stdout)?.[0] ?? "";
    expect(stdout).toContain(`does not see the project ${project}.`);
    expect(box.run(["token", "list"]).stdout).toMatch(/^\w{10} {2}agent on project shop · never expires\n$/);
    expect(filesHolding(box.top, token.slice(-40))).toEqual([]);
  });

  it("stays revoked through a restore, which keeps the tokens of now", async () => {
    const box = new Sandbox();
    const old = tokenFor(box, ...AGENT);
    const { path } = box.json(["backup", "create"]);
    const server = await startServer(box);
    const statusOf = async (token: string) => (await server.as(token)("stats")).status;
    expect(await statusOf(old)).toBe(200);
    expect(box.run(["token", "revoke", old]).stdout).toMatch(/^Revoked /);
    expect(await statusOf(old)).toBe(401);
    const current = tokenFor(box, ...AGENT);
    expect(box.run(["backup", "restore", path, "--yes"]).status).toBe(0);
    expect([await statusOf(old), await statusOf(current)]).toEqual([401, 200]);

    const elsewhere = ["--db", join(box.folder("elsewhere"), "memory.db")];
    const { notices } = box.json(["backup", "restore", path, "--yes", ...elsewhere]);
    expect(notices).toContainEqual(expect.objectContaining({ code: "tokens-left-out" }));
    expect(box.json(["token", "list", ...elsewhere]).tokens).toEqual([]);
  });
});

describe("serve", () => {
  it("says why it cannot start", async () => {
    const box = new Sandbox();
    const { port, url } = await startServer(box);
    expect(url).toBe(`http://127.0.0.1:${port}`);
    const failure = (...flags: string[]) => box.run(["serve", ...flags]).stderr;
    expect(failure("--port", String(port))).toMatch(/is in use.*--port.*\[port-in-use\]/);
    expect(failure("--host", "0.0.0.0")).toContain("--allow-host");
    expect(failure("--port", "65536")).toContain("from 0 to 65535");
    expect(failure("--allow-host", "https://memory.example.com")).toContain("no scheme");
  });

  it("answers to its own names and port, and has no sign-in", async () => {
    const { port, origin, as } = await startServer(new Sandbox(), [
      "serve",
      "--allow-host",
      "memory.example.com",
    ]);
    const statusFor = async (host: string) =>
      (await once(request(`${origin}/health`, { headers: { host } }).end(), "response"))[0].resume()
        .statusCode;
    const hosts = [
      `localhost:${port}`,
      "memory.example.com",
      `localhost:${port + 1}`,
      `other.example:${port}`,
    ];
    expect(await Promise.all(hosts.map(statusFor))).toEqual([200, 200, 403, 403]);
    expect((await as("")("signIn", { code: "undefined" })).status).toBe(401);
  });

  it("refuses an oversized body before it has come", async () => {
    const box = new Sandbox();
    const headers = { ...bearer(tokenFor(box, ...AGENT)), "content-length": 1e9 };
    const { origin } = await startServer(box);
    const sending = request(`${origin}/v1/remember`, { method: "POST", headers }).on("error", () => {});
    sending.write("{");
    const [response] = await once(sending, "response");
    expect([response.statusCode, await json(response)]).toMatchObject([
      413,
      { error: { code: "too-large" } },
    ]);
    sending.destroy();
  });

  it("finishes a write that is in flight on SIGTERM, and logs it without its text", async () => {
    const box = new Sandbox();
    const token = tokenFor(box, ...AGENT);
    const server = await startServer(box);
    await server.send("/health");
    const headers = { ...bearer(token), expect: "100-continue" };
    const sending = request(`${server.origin}/v1/remember`, { method: "POST", headers });
    await once(sending, "continue");
    const stopped = server.stop();
    // A connection that gets in just before the server stops listening is reset.
    const knock = () => connect(server.port, "127.0.0.1").on("error", () => {});
    await vi.waitFor(() => expect(once(knock().end(), "connect")).rejects.toThrow("ECONNREFUSED"), 30_000);
    const [response] = await once(sending.end(JSON.stringify(said("Likes tea"))), "response");
    expect([response.headers.connection, await json(response)]).toMatchObject([
      "close",
      { outcome: "stored" },
    ]);

    const { status, log } = await stopped;
    expect(status).toBe(0);
    expect(box.json(["list", "--all"]).memories).toMatchObject([{ fact: "Likes tea" }]);
    const entries = log
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(entries).toMatchObject([
      { route: "/health" },
      { route: "/v1/remember", status: 200, address: "127.0.0.1" },
    ]);
    expect(log).not.toMatch(new RegExp(`tea|${token}`));
  });

  it("works with the Python example", async () => {
    const box = new Sandbox();
    const token = tokenFor(box, ...AGENT);
    const { origin } = await startServer(box);
    const example = fileURLToPath(new URL("../../examples/client.py", import.meta.url));
    const run = (STILLTRUE_TOKEN: string) =>
      spawnSync("python3", [example], {
        env: { ...box.env, STILLTRUE_URL: origin, STILLTRUE_TOKEN },
        encoding: "utf8",
      });
    expect(run(token).stdout).toBe("Superseded: We install with npm\nRecalled: We install with pnpm\n");
    expect(run("wrong").stderr).toMatch(/^unauthorized: /);
  });
});

describe("ui", () => {
  it("opens a link that signs in once, as the local person with this project's files", async () => {
    const box = new Sandbox();
    box.write({ "guide.md": "" });
    box.remember("There is a guide", "--check", '{"type": "path", "path": "guide.md"}');
    rmSync(join(box.project, "guide.md"));
    const bin = box.folder("bin");
    const opener = process.platform === "darwin" ? "open" : "xdg-open";
    box.write({ [opener]: '#!/bin/sh\nprintf %s "$1" > "$HOME/opened"\n' }, bin);
    chmodSync(join(bin, opener), 0o755);
    const server = await startServer(box, ["ui"], { PATH: `${bin}:${box.env.PATH}` });
    await vi.waitFor(() => expect(readFileSync(join(box.home, "opened"), "utf8")).toBe(server.url), 30_000);

    const code = server.url.split("#code=")[1] ?? "";
    const signIn = (code: string) => server.as("")("signIn", { code });
    expect([(await signIn("wrong")).status, (await server.as(code)("stats")).status]).toEqual([401, 401]);
    const { token } = (await signIn(code)).body;
    expect((await signIn(code)).status).toBe(401);
    const local = server.as(token);
    expect((await local("identity")).body).toMatchObject({ scope: "all", actor: "person" });
    expect((await local("review")).body.items).toMatchObject([{ reasons: ["check-failed"] }]);
    expect((await local("backup")).status).toBe(403);
    expect((await (await startServer(box)).as(token)("stats")).status).toBe(401);
  });

  it("leaves a private record for the next ui, which does not trust another server on that port", async () => {
    const box = new Sandbox();
    const first = await startServer(box, ["ui", "--no-open"]);
    expect((await first.as("")("newLink", { digest: "wrong" })).status).toBe(401);
    const name = readdirSync(box.home, { recursive: true, encoding: "utf8" }).find((one) =>
      /ui\/\w+\.json$/.test(one),
    );
    const path = join(box.home, name ?? "");
    const record = readFileSync(path, "utf8");
    expect(statSync(path).mode & 0o777).toBe(0o600);
    await first.stop();
    expect(existsSync(path)).toBe(false);

    // As after a crash.
    writeFileSync(path, record);
    const heard: string[] = [];
    const other = createServer(async (request, response) => {
      const body = await text(request);
      heard.push(body);
      response.end(JSON.stringify({ code: "its-own", key: JSON.parse(body).digest }));
    });
    await once(other.listen(first.port, "127.0.0.1"), "listening");
    onTestFinished(() => void other.close());
    expect((await startServer(box, ["ui", "--no-open"])).port).not.toBe(first.port);
    expect(heard).toEqual([expect.not.stringContaining(JSON.parse(record).key)]);
  });
});
