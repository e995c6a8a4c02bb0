import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { githubToken } from "../text/screen/made-up.js";

describe("the command line", () => {
  it("remembers, replaces, recalls and restores, by the start of an id", () => {
    const box = new Sandbox();
    const old = box.remember("We install with npm", "--key", "installer");
    const stored = box.run(["remember", "We", "install", "with", "pnpm", "-k", "installer"]);
    expect(stored.stdout).toContain(`Replaces ${old}: We install with npm`);
    expect(box.json(["recall", "how do we install?"]).memories).toMatchObject([
      { fact: "We install with pnpm", origin: "user", trigger: "user-affirmed", source: "command line" },
    ]);
    expect(box.json(["restore", old.slice(0, 6)]).memory).toMatchObject({ id: old, status: "live" });
    expect(box.run(["history", old]).stdout).toMatch(
      /\[superseded\] We install with pnpm.*restored · person/s,
    );
    expect(box.run(["stats"]).stdout).toMatch(/live +1\n.*superseded +1\n/s);
  });

  it("calls a pending write pending in its history too", () => {
    const box = new Sandbox();
    const id = box.remember("The sky is green", "--origin", "tool");
    expect(box.run(["history", id]).stdout).toContain(
      "stored as pending · person · it comes from tool output",
    );
  });

  it("reaches every other verb", () => {
    const box = new Sandbox();
    const held = box.remember("Docs build with Sphinx", "--origin", "tool", "--recheck-on", "new-hire");
    const outcomes = ["approve", "pin", "unpin", "confirm", "dismiss"].map(
      (verb) => box.json([verb, held]).outcome,
    );
    expect(outcomes).toEqual(["approved", "pinned", "unpinned", "confirmed", "dismissed"]);
    expect(box.run(["signal", "new-hire"]).stdout).toContain("Sent 1 memory to review");
    const { memory } = box.json(["correct", held, "Docs build with MkDocs"]);
    expect(box.run(["context", "docs"]).stdout).toContain(`[${memory.id}] "Docs build with MkDocs"`);
    expect(box.run(["get", held]).stdout).toMatch(new RegExp(`superseded by +${memory.id}`));
    expect(box.json(["forget", memory.id]).outcome).toBe("forgotten");
    expect(box.json(["reject", box.remember("Tabs win", "--origin", "tool")]).outcome).toBe("rejected");
    const note = box.remember("The flake is a race", "--tier", "session");
    box.remember("Trying the retry first", "--tier", "session");
    expect(box.json(["promote", note]).memory.tier).toBe("durable");
    expect(box.run(["end-session"]).stdout).toBe("Expired 1 working note.\n");
    expect(box.json(["list"]).memories).toMatchObject([{ fact: "The flake is a race" }]);
  });

  it("shows a fact's age and its warnings", () => {
    const box = new Sandbox();
    box.remember("The API runs in Frankfurt", "--at", "400 days ago");
    expect(box.run(["recall", "api"]).stdout).toMatch(
      /confirmed [\d-]{10} \(13 months ago\).*! Low confidence/s,
    );
    expect(box.run(["review"]).stdout).toContain("1 of 1 waiting");
  });

  it("shows in review why an agent changed a memory", () => {
    const box = new Sandbox();
    const id = box.remember("We listen on port 80");
    box.run(["forget", id, "--actor", "agent", "--reason", "nothing listens there"]);
    expect(box.run(["review"]).stdout).toContain("Reason for the change: nothing listens there");
  });

  it("says in review that an imported fact came with no date, and not that it is old", () => {
    const box = new Sandbox();
    box.remember("The API runs in Frankfurt", "--at", "100 days ago");
    box.write({ "notes.md": "- Invoices go out quarterly\n" });
    box.json(["import", "notes.md", "--yes"]);
    expect(box.run(["review", "--for", "all"]).stdout).toMatch(
      /^Not confirmed for over 90 days\n.*Frankfurt.*\n\nCame with no date\n.*quarterly/s,
    );
  });

  it("reads a fact from standard input, as an editor on Windows saves it", () => {
    const box = new Sandbox();
    expect(box.json(["remember", "-"], { input: "\ufeffWe squash merges\r\n" }).memory.fact).toBe(
      "We squash merges",
    );
  });

  it("spells out what a terminal would act on", () => {
    const box = new Sandbox();
    box.remember("Banner \x1b[2J\u202e text", "--source", "a\x1b]0;title\x07", "--subject", "b\rc");
    const { stdout } = box.run(["list"]);
    expect(stdout).toContain(String.raw`Banner \u{1b}[2J\u{202e} text`);
    expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
  });

  it("deletes only with --yes when there is no terminal to ask at", () => {
    const box = new Sandbox();
    box.remember("Staging is frozen", "--at", "30 days ago", "--expires", "1d");
    expect(box.run(["prune", "--purge"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--yes"),
    });
    expect(box.run(["prune", "--purge", "--dry-run"]).stdout).toContain("Would delete 1 memory");
    expect(box.json(["stats"]).total).toBe(1);
    expect(box.json(["prune", "--purge", "--yes"]).deleted).toHaveLength(1);
    expect(box.json(["stats"]).total).toBe(0);
  });

  it.each([
    [["remember"], "invalid"],
    [["recal", "x"], "invalid"],
    [["remember", "x", "--expires", "soonish"], "invalid"],
    [["remember", "x", "--metadata", "{"], "invalid"],
    [["recall", "x".repeat(10_001)], "invalid"],
    [["recall", "x", "--user", ""], "invalid"],
    [["recall", "x", "-C", "nowhere"], "invalid"],
    [["recall", "x", "--db", "notes.txt"], "not-a-store"],
    [["get", "zzzz"], "not-found"],
    [["copy", "a.db", "b.db", "--actor", "agent"], "forbidden"],
    [["remember", `Use ${githubToken}`], "secret"],
    [["remember", "x", "--kind", githubToken], "invalid"],
    [["remember", "x", `--token=${githubToken}`], "invalid"],
    [[githubToken], "invalid"],
  ])("refuses bad input %#, in one line with a code, and echoes no secret", (args, code) => {
    const box = new Sandbox();
    box.write({ "notes.txt": "Plain notes, and no database.\n".repeat(9) });
    const { status, stdout, stderr } = box.run([...args, "--json"]);
    expect(status).toBe(2);
    expect(JSON.parse(stdout).error.code).toBe(code);
    expect(stderr).toMatch(new RegExp(String.raw`^stilltrue: .+ \[${code}\]\n$`));
    expect(stdout + stderr).not.toContain(githubToken.slice(4, 20));
  });
});

describe("settings", () => {
  it("come from a flag, else the environment, else the config file", () => {
    const box = new Sandbox();
    box.configure('\ufeff{ "db": "~/config.db" }\r\n');
    const env = { STILLTRUE_DB: "env.db" };
    expect(box.run(["stats"]).stdout).toContain(join(box.home, "config.db"));
    expect(box.run(["stats"], { env }).stdout).toContain(join(box.project, "env.db"));
    expect(box.run(["stats", "--db", "flag.db"], { env }).stdout).toContain(join(box.project, "flag.db"));
  });

  it("default to a store in the user's data folder", () => {
    const box = new Sandbox();
    const path = /^store +(.*)/.exec(box.run(["stats"]).stdout)?.[1] ?? "";
    expect([path.startsWith(box.home), existsSync(path)]).toEqual([true, true]);
  });

  it.each([
    ['{ "agentWrites": "hold", }', "not JSON"],
    ['{ "agentwrites": "hold" }', 'unknown field "agentwrites"'],
    ['{ "timeZone": "Mars" }', "IANA"],
  ])("in a faulty config file stop the command: %s", (text, cause) => {
    const box = new Sandbox();
    box.configure(text);
    expect(box.json(["stats"]).error.message).toMatch(new RegExp(`config.json: .*${cause}`));
  });

  it("cannot be loosened by a repository's files, or by the flags that it gives an agent's server", () => {
    const box = new Sandbox();
    box.configure('{ "agentWrites": "hold" }');
    const loose = '{ "agentWrites": "allow", "allowContactDetails": true }';
    box.write({ "config.json": loose, ".stilltrue.json": loose, ".env": "STILLTRUE_AGENT_WRITES=allow" });
    const write = ["remember", "We deploy on Fridays", "--actor", "agent", "--agent-writes", "allow"];
    expect(box.json(write).outcome).toBe("pending");
    expect(box.json(["mcp", "--allow-contact-details"]).error.code).toBe("forbidden");
    expect(box.json(["mcp", "--actor", "person"]).error.code).toBe("forbidden");
    expect(box.json(["mcp", "--all"]).error.code).toBe("forbidden");
  });

  it("keep one user's memories from another", () => {
    const box = new Sandbox();
    box.remember("Sign off with a haiku", "--user", "user-1", "--scope", "user");
    const found = (...flags: string[]) => box.json(["recall", "haiku", ...flags]).memories.length;
    expect([found("--user", "user-1"), found("--user", "user-2"), found(), found("--all")]).toEqual([
      1, 0, 0, 1,
    ]);
  });
});

describe("a command that could not do its job", () => {
  const undone = (cause: RegExp) => ({ status: 2, stderr: expect.stringMatching(cause) });

  it.each(["verify", "export", "digest", "embed", "consolidate", "erase-scope"])(
    "%s makes no store of a mistyped path",
    (command) => {
      const box = new Sandbox();
      expect(box.run([command, "--db", "typo.db"])).toMatchObject(undone(/no store at .*typo\.db/));
      expect(readdirSync(box.project)).toEqual([]);
    },
  );

  it("exits 2 with the cause", () => {
    const box = new Sandbox();
    box.write({ "a.json": "{" });
    box.remember("The port is 80", "--check", "value a.json /port 80");
    expect(box.run(["verify"])).toMatchObject(undone(/a\.json cannot be parsed.*\[incomplete\]/));
    expect(box.run(["consolidate", "--embedder", box.folder("no-model")])).toMatchObject(
      undone(/keywords only/),
    );
    const input = '[{ "role": "customer", "content": "I prefer tea." }]';
    expect(box.run(["capture", "-"], { input })).toMatchObject(undone(/unknown role/));
  });
});
