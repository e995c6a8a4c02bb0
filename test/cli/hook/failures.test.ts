import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished } from "vitest";
import { PromptLog } from "../../../src/agents/prompt-log.js";
import { Project, SILENCE } from "./host.js";

const SAID = "We deploy from the release branch";

function withMemory(): Project {
  const box = new Project();
  box.remember(SAID);
  return box;
}

function lock(box: Project, sql: string): Database.Database {
  const db = new Database(box.db).exec(sql);
  onTestFinished(() => void db.close());
  return db;
}

const wasHeard = (box: Project) => new PromptLog(box.db).attestor(box.project)(SAID);

describe("a store in trouble", () => {
  it("is read while another process writes", () => {
    const box = withMemory();
    lock(box, "BEGIN IMMEDIATE");
    expect(box.conversation().prompt(SAID)).toEqual({
      context: expect.stringContaining(SAID),
      message: undefined,
    });
  });

  it("is waited for by default on a slow machine, and through a lock that passes", async () => {
    const box = withMemory();
    box.commit("Start");
    box.beforeGit('case " $* " in *" config "*) sleep 1;; esac');
    const hold = `const db = require("better-sqlite3")(process.argv[1]);
      db.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
      console.log("held");
      setTimeout(() => db.close(), 1500);`;
    await once(spawn(process.execPath, ["-e", hold, box.db]).stdout, "data");
    expect(box.byDefault().prompt(SAID)).toEqual({
      context: expect.stringContaining(SAID),
      message: undefined,
    });
  });

  it("is waited for only once when it stays locked against readers, and the prompt is heard all the same", () => {
    const box = withMemory();
    box.configure('{ "lockTimeout": 3600000 }');
    const db = lock(box, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    const talk = box.conversation();
    expect(talk.prompt(SAID)).toEqual({
      context: "",
      message: expect.stringContaining("holds the write lock"),
    });
    expect(wasHeard(box)).toBe(true);
    expect(talk.prompt(SAID)).toEqual(SILENCE);
    db.close();
    expect(talk.prompt(SAID).context).toContain(SAID);
  });

  it("is told of once in each conversation when it is broken, and left as it is", () => {
    const box = new Project();
    const junk = "no database ".repeat(100);
    writeFileSync(box.db, junk);
    const talk = box.conversation();
    const told = {
      context: "",
      message: `stilltrue: ${box.db} is not a stilltrue store. Name a different file.`,
    };
    expect([talk.start(), talk.prompt(SAID), talk.start("compact"), talk.end()]).toEqual([
      told,
      SILENCE,
      SILENCE,
      SILENCE,
    ]);
    expect(box.conversation("second").prompt(SAID)).toEqual(told);
    expect(readFileSync(box.db, "utf8")).toBe(junk);
  });

  it("is left behind at the deadline, and what it did not deliver comes later", () => {
    const box = new Project();
    box.commit("Start");
    box.remember(SAID);
    box.write({ "bin/git": `#!/bin/sh\nwhile [ -d '${box.top}' ]; do sleep 0.1; done` }, box.top);
    chmodSync(join(box.top, "bin/git"), 0o755);
    const stuck = { PATH: `${join(box.top, "bin")}:${box.env.PATH}` };
    const hurried = box.conversation("first", "--timeout", "0.5");
    const ask = () => hurried.send("UserPromptSubmit", { prompt: SAID }, stuck);
    expect(ask()).toEqual({ context: "", message: expect.stringContaining("did not answer within 0.5 s") });
    expect(ask()).toEqual(SILENCE);
    expect(box.conversation().prompt(SAID).context).toContain(SAID);
  });

  it("gives its memories unchecked when their checks are slow, and says so", () => {
    const box = new Project();
    box.write({ "a.txt": "release" });
    box.commit("Start");
    box.remember(SAID, "--check", "text a.txt release");
    expect(box.conversation().prompt(SAID).context).toMatch(/^<memories>[^<]*<\/memories>$/);
    box.beforeGit(`case " $* " in *" ls-files "*) while [ -d '${box.top}' ]; do sleep 0.1; done;; esac`);
    expect(box.byDefault("second").prompt(SAID).context).toMatch(/release branch.*no time to check/s);
  });

  it("is told of only at the start when nothing can be noted beside it", () => {
    const box = withMemory();
    writeFileSync(`${box.db}-conversations`, "");
    const talk = box.conversation();
    expect(talk.start().message).toContain("memory.db-conversations");
    expect(talk.prompt(SAID)).toEqual({ context: expect.stringContaining(SAID), message: undefined });
  });
});

describe("a wrong set-up", () => {
  it.each([
    [["--no-such-flag"], "unknown option '--no-such-flag'"],
    [["--agent-writes", "sometimes", "--json"], "Allowed choices are allow, hold"],
    [["--db"], "argument missing"],
    [["--db", ":memory:"], "a store in memory"],
    [["--timeout", "0"], "Give seconds"],
    [["--all"], "Only a person may"],
    [["--root", "nowhere"], "is not a folder"],
  ])("such as %j never rejects the prompt, and is told once", (flags, cause) => {
    const talk = withMemory().conversation("first", ...flags);
    expect(talk.prompt(SAID)).toEqual({ context: "", message: expect.stringContaining(cause) });
    expect(talk.prompt(SAID)).toEqual(SILENCE);
  });

  it("in the config file is told once", () => {
    const box = withMemory();
    box.configure('{ "captureOnEnd": "yes" }');
    const talk = box.conversation();
    expect(talk.start().message).toMatch(/config\.json: captureOnEnd/);
    expect(talk.prompt(SAID)).toEqual(SILENCE);
  });

  it("of another command still fails, though it names the hook", () => {
    expect(new Project().run(["recall", "hook", "--no-such-flag"]).status).toBe(2);
  });

  it("of the embedder does not matter, since none is used", () => {
    const box = withMemory();
    const env = { STILLTRUE_EMBEDDER: join(box.top, "no-model") };
    expect(box.conversation().send("UserPromptSubmit", { prompt: SAID }, env)).toEqual({
      context: expect.stringContaining(SAID),
      message: undefined,
    });
  });
});

describe("input", () => {
  it.each([
    ["nothing", "", "not JSON"],
    ["half an event", '{"prompt": "our secret plan', "not JSON"],
    ["no event", "null", ""],
    ["an unknown event", '{"hook_event_name": "Stop", "session_id": "a"}', ""],
    ["no conversation", '{"hook_event_name": "SessionStart"}', "no session_id"],
    ["too much", " ".repeat(17 * 1024 * 1024), "over 16 MB"],
  ])("that is %s is passed over", (_, input, cause) => {
    const box = new Project();
    const { status, stdout, stderr } = box.run(["hook", "--timeout", "50"], { input });
    expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
    expect(stderr).toMatch(cause || /^$/);
    expect(stderr).not.toContain("secret plan");
    expect(existsSync(`${box.db}-conversations`)).toBe(false);
  });
});

describe("the files of a conversation", () => {
  it("are private, and named by no id", () => {
    const box = withMemory();
    const talk = box.conversation("../../escape");
    talk.start();
    talk.prompt(SAID, { future_field: [1] });
    expect(box.stateFiles()).toHaveLength(5);
    for (const path of box.stateFiles()) {
      expect(path).toMatch(/-conversations\/(?:hook-runs|(?:[a-z]+-)?[\da-f]{32})\.\w+$/);
      expect(statSync(path).mode & 0o777).toBe(0o600);
    }
    expect(statSync(`${box.db}-conversations`).mode & 0o777).toBe(0o700);
  });

  it("may be damaged, and are deleted after a day", () => {
    const box = withMemory();
    const talk = box.conversation();
    talk.start();
    talk.prompt(SAID);
    const files = box.stateFiles();
    for (const path of files) writeFileSync(path, "{");
    expect(talk.prompt(SAID).context).toContain(SAID);
    const longAgo = new Date(Date.now() - 25 * 3600_000);
    for (const path of files) utimesSync(path, longAgo, longAgo);
    box.conversation("second").start();
    expect(files.filter(existsSync)).toEqual([expect.stringMatching(/hook-runs\.json$/)]);
  });
});
