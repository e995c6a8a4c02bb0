import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { compose } from "../../behaviour/project.js";
import { BINARY, Sandbox } from "../../support/sandbox.js";

const POSTGRES = ["remember", "The database is Postgres 15", "--check", "dependency postgres@15"];

/** Two repositories, each with a true fact about its own files. */
function twoProjects() {
  const box = new Sandbox();
  const blog = box.folder("blog");
  for (const cwd of [box.project, blog]) {
    box.write(compose("15"), cwd);
    box.commit(cwd, cwd);
    box.run(POSTGRES, { cwd });
  }
  return { box, blog };
}

/** Leaves this process free to answer a request. */
async function maintainIn(box: Sandbox) {
  const options = { cwd: box.home, env: box.env };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, [BINARY, "maintain", "--json"], options)).stdout,
  );
}

/** A store with an allowed request to a server of the test's own, which answers nothing by itself. */
async function withRequest(...flags: string[]) {
  const box = new Sandbox();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  box.run(["allow", box.remember("The service is up", "--check", `http ${url}`, ...flags), "--yes"]);
  return { box, server };
}

describe("stilltrue maintain", () => {
  it("judges each project in its own folder, and exits 0, 1 for a failing check, and 2 for a failed step", () => {
    const { box, blog } = twoProjects();
    const elsewhere = { cwd: box.home };
    expect(box.run(["maintain"], elsewhere)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("2 holding, 0 failing"),
    });
    box.write(compose("17"), blog);
    expect(box.run(["maintain"], elsewhere)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("1 holding, 1 failing"),
    });
    expect(box.run(["maintain", "--backup-folder", "compose.yaml/backups"])).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/backup +failed[\s\S]*digest +done/),
    });
  });

  it.each<[string, (box: Sandbox) => void]>([
    ["is gone", () => {}],
    ["no longer contains its repository", (box) => box.folder("blog")],
  ])("flags nothing of a project whose folder %s", (problem, change) => {
    const { box, blog } = twoProjects();
    rmSync(blog, { recursive: true });
    change(box);
    expect(box.json(["maintain"], { cwd: box.home })).toMatchObject({
      outcome: "done",
      checks: { holds: 1, fails: 0, skipped: 1 },
      notices: [{ code: "project-skipped", message: expect.stringContaining(`${blog} ${problem}`) }],
      digest: { failing: { total: 0 } },
    });
  });

  it("runs an allowed command in its project's folder, and no other command", () => {
    const box = new Sandbox();
    box.run(["allow", box.remember("Files can be made", "--check", "command touch allowed"), "--yes"]);
    box.remember("The disk takes writes", "--check", "command touch other");
    box.run(["maintain"], { cwd: box.home });
    expect(readdirSync(box.project)).toEqual(["allowed"]);
  });

  it("makes the allowed request of a shared memory, which has no folder", async () => {
    const { box, server } = await withRequest("--scope", "shared");
    server.on("request", (_, response) => response.end());
    expect((await maintainIn(box)).checks).toMatchObject({ holds: 1, unknown: 0 });
  });

  it("prints the digest, or with --counts-only no text of a memory", () => {
    const { box, blog } = twoProjects();
    box.write(compose("17"), blog);
    expect(box.run(["maintain", "--format", "markdown"]).stdout).toMatch(
      /^ {4}verify[\s\S]*^# [\s\S]*Postgres/m,
    );
    for (const flags of [[], ["--json"]]) {
      const { stdout, stderr } = box.run(["maintain", "--counts-only", ...flags]);
      expect(stdout).toContain("1 failing");
      expect(stdout + stderr).not.toMatch(/postgres/i);
    }
  });

  it("takes the folder and the count of backups from the config file, and needs --yes to purge", () => {
    const box = new Sandbox();
    box.remember("We install with pnpm");
    box.configure('{ "backupFolder": "~/copies", "keepBackups": 1 }');
    expect(box.json(["maintain", "--purge"]).error.code).toBe("needs-yes");
    expect(existsSync(join(box.home, "copies"))).toBe(false);
    box.run(["maintain"]);
    expect(box.run(["maintain", "--purge", "--yes"]).status).toBe(0);
    expect(readdirSync(join(box.home, "copies")).filter((name) => name.endsWith(".db"))).toHaveLength(1);
  });

  it("refuses to purge every scope for someone who has named one", () => {
    const box = new Sandbox();
    box.remember("We install with pnpm");
    const purge = ["maintain", "--purge", "--yes"];
    expect(box.json([...purge, "--project", "blog"]).error.message).toContain("every scope");
    expect(box.run(purge, { env: { STILLTRUE_USER: "ada" } }).status).toBe(0);
  });

  it("fails where the store has vanished, and makes no empty one", () => {
    const box = new Sandbox();
    expect(box.run(["maintain", "--db", "unmounted/memory.db"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("There is no store"),
    });
    expect(readdirSync(box.project)).toEqual([]);
  });

  it("does the work once when started three times at once", async () => {
    const box = new Sandbox();
    box.remember("We install with pnpm");
    const results = await Promise.all([box, box, box].map(maintainIn));
    expect(results.map(({ outcome }) => outcome.split("-")[0]).sort()).toEqual([
      "already",
      "already",
      "done",
    ]);
  });

  it("is kept out by a live run, and not by a killed one", async () => {
    const { box, server } = await withRequest();
    const first = spawn(process.execPath, [BINARY, "maintain"], { cwd: box.home, env: box.env });
    onTestFinished(() => void first.kill("SIGKILL"));
    await once(server, "request");
    first.kill("SIGSTOP");
    expect(box.run(["maintain"])).toMatchObject({
      status: 0,
      stdout: "Another run is doing the upkeep now.\n",
    });
    first.kill("SIGKILL");
    await once(first, "close");
    server.on("request", (_, response) => response.end());
    expect(await maintainIn(box)).toMatchObject({ outcome: "done", checks: { holds: 1 } });
  });
});
