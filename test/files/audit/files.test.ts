import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Sandbox } from "../../support/sandbox.js";
import { githubToken, pem } from "../../text/screen/made-up.js";
import { change, committed, found, report } from "./project.js";

const CODE = { "src/a.ts": "export const a = 1;\n", "src/b.ts": "export const b = 2;\n" };
const NOTE = "Start at `src/a.ts`.\n";

describe("memory files", () => {
  it("are found for every host, ignored ones too, and a linked one is read once", async () => {
    const files = [
      ".clinerules/style.md",
      ".cursor/rules/api.mdc",
      ".github/copilot-instructions.md",
      ".serena/memories/overview.md",
      "AGENTS.md",
      "CLAUDE.local.md",
      "GEMINI.md",
      "MEMORY.md",
      "memory-bank/techContext.md",
      "web/CLAUDE.md",
    ];
    const others = { "README.md": NOTE, "test/fixtures/CLAUDE.md": NOTE, ".gitignore": "*.local.md\n" };
    const box = committed({ ...CODE, ...others, ...Object.fromEntries(files.map((file) => [file, NOTE])) });
    symlinkSync("AGENTS.md", join(box.project, "CLAUDE.md"));
    change(box, "rm -q src/a.ts");
    expect((await report(box, { cwd: box.folder("shop/src") })).findings.map(({ file }) => file)).toEqual(
      files,
    );
    expect((await report(box, { paths: ["web", "README.md"] })).files).toEqual([
      "web/CLAUDE.md",
      "README.md",
    ]);
  });

  it("include the project's Claude Code auto-memory", () => {
    const box = committed(CODE);
    const folder = `.claude/projects/${box.project.replace(/[^a-zA-Z0-9]/g, "-")}/memory`;
    box.write(
      {
        [`${folder}/MEMORY.md`]: "- [Layout](layout.md)\n- [Gone](gone.md)\n",
        [`${folder}/layout.md`]: NOTE,
      },
      box.home,
    );
    change(box, "rm -q src/a.ts");
    expect(box.json(["audit"]).findings).toMatchObject([
      { token: "gone.md", level: "suspect" },
      { file: `../home/${folder}/layout.md`, level: "stale" },
    ]);
  });

  it("that cannot be read are named, and the rest are audited", async () => {
    const box = committed({
      ...CODE,
      "AGENTS.md": NOTE,
      "GEMINI.md": "a\0b",
      "MEMORY.md": "x".repeat(5_000_000),
    });
    box.write({ "private.md": githubToken }, box.home);
    symlinkSync("CLAUDE.md", join(box.project, "CLAUDE.md"));
    symlinkSync(join(box.home, "private.md"), join(box.project, ".cursorrules"));
    const { files, unchecked, findings } = await report(box);
    expect([files, findings]).toEqual([["AGENTS.md"], []]);
    expect(unchecked.join("\n")).toMatch(
      /\.cursorrules.*outside.*CLAUDE.md.*does not exist.*GEMINI.md.*UTF-8.*MEMORY.md.*4 MB/s,
    );
  });

  it.each([
    ["paragraphs", "The reader in `src/b.ts` uses parseRow and runs with `make all`.\n\n"],
    ["one line", "a/b [ ` (x <!-- e.g. "],
    ["one word", "a."],
    ["a drawing", "│   ├── x/\n"],
  ])("of 1 MB are read to the end: %s", async (_, piece) => {
    const box = committed({
      ...CODE,
      "CLAUDE.md": `${piece.repeat(1_000_000 / Buffer.byteLength(piece))}\n\n${NOTE}`,
    });
    change(box, "rm -q src/a.ts");
    expect(await found(box)).toEqual([expect.stringContaining("stale path src/a.ts")]);
  });
});

describe("with no history", () => {
  it("nothing is proved, and the report says so", async () => {
    const box = new Sandbox();
    box.write({ "src/b.ts": "", "CLAUDE.md": NOTE });
    expect(await report(box)).toMatchObject({
      findings: [{ level: "suspect" }],
      unchecked: [expect.stringContaining("no git history")],
    });
  });

  it("a shallow clone says how to get it", async () => {
    const box = committed({ ...CODE, "CLAUDE.md": NOTE });
    change(box, "rm -q src/a.ts");
    box.git(["clone", "-q", "--depth=1", `file://${box.project}`, "../shallow"]);
    expect(await report(box, { cwd: join(box.top, "shallow") })).toMatchObject({
      findings: [{ level: "suspect" }],
      unchecked: [expect.stringContaining("--unshallow")],
    });
  });
});

it("runs no program that the repository names", async () => {
  const box = committed({
    ...CODE,
    ".gitattributes": "* diff=x filter=x\n",
    "CLAUDE.md": `${NOTE}Call \`oldHelper()\`.`,
  });
  change(box, "mv src/a.ts src/c.ts");
  const program = join(box.top, "program");
  box.write({ program: `#!/bin/sh\ntouch ${box.top}/ran\n` }, box.top);
  chmodSync(program, 0o755);
  for (const key of ["core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"])
    box.git(["config", key, program]);
  box.write({ "src/b.ts": "edited" });
  expect(await found(box)).toContain("1 stale path src/a.ts");
  expect(existsSync(join(box.top, "ran"))).toBe(false);
});

describe("notes", () => {
  it("report a secret, and show it nowhere", async () => {
    const key = pem("PRIVATE KEY");
    const box = committed({ ...CODE, "CLAUDE.md": `${key}\n\nGive \`${githubToken}\` to \`src/c.ts\`.` });
    expect(await found(box)).toEqual([
      "1 note secret [secret]",
      "7 note secret [secret]",
      "7 suspect path src/c.ts",
    ]);
    for (const flags of [[], ["--json"], ["--sarif"]]) {
      const { status, stdout } = box.run(["audit", ...flags]);
      expect([status, stdout.includes(githubToken.slice(4)), stdout.includes(key.slice(30, 60))]).toEqual([
        1,
        false,
        false,
      ]);
    }
  });

  it("mask a secret on a later line of a sentence that contradicts another", async () => {
    const rule = (word: string) => `${word} deploy with the token\n${githubToken}\n`;
    const { findings } = await report(committed({ "AGENTS.md": rule("Always"), "CLAUDE.md": rule("Never") }));
    expect(findings.map(({ kind }) => kind)).toEqual(["secret", "contradiction", "secret"]);
    expect(JSON.stringify(findings)).not.toContain(githubToken.slice(4));
  });

  it("report a date that has passed, counting from when the line was written", async () => {
    const box = committed({
      "CLAUDE.md":
        "- Deploys are frozen this week.\n- Deadline: 2021-03-04\n- Due 2999-01-01\n- Founded 2019-05-01\n- Remove the shim by Q1 2021",
    });
    expect(await found(box)).toEqual(["2 note date 2021-03-04", "5 note date Q1 2021"]);
    expect(await found(box, { now: () => new Date(Date.now() + 30 * 86_400_000) })).toContain(
      "1 note date this week",
    );
  });

  it("report lines that contradict each other, and not a package's own rule", async () => {
    const box = committed({
      "AGENTS.md": "- Always squash merges.\n- Use npm for installs.",
      "CLAUDE.md":
        "- Never squash merges.\n- Use pnpm for installs.\n- Squash fixups.\n- The timeout is 30 seconds.\n- The timeout is 60 seconds.",
      "web/CLAUDE.md": "- Use yarn for installs.",
    });
    expect((await report(box)).findings).toMatchObject([
      {
        file: "CLAUDE.md",
        line: 1,
        kind: "contradiction",
        evidence: 'AGENTS.md:1 says "Always squash merges."',
      },
      { file: "CLAUDE.md", line: 2, kind: "contradiction" },
      { file: "CLAUDE.md", line: 5, kind: "contradiction" },
    ]);
  });

  it("report the first line that a host never loads", async () => {
    const index = (lines: number) => ({
      "MEMORY.md": `---\nname: index\n---\n<!-- kept short -->\n${"- a note\n".repeat(lines)}`,
    });
    expect(await found(committed(index(200)))).toEqual([]);
    expect(await found(committed(index(201)))).toEqual(["205 note load-limit MEMORY.md"]);
  });
});

it("a comment silences its line, the next line, or the next block", async () => {
  const mark = "<!-- stilltrue-ignore -->";
  const notes = [
    `\`src/a.ts\` ${mark}`,
    "",
    mark,
    "`src/a.ts`",
    "",
    mark,
    "```sh",
    "tsx src/a.ts",
    "```",
    "`src/a.ts`",
  ];
  const box = committed({ ...CODE, "CLAUDE.md": notes.join("\n") });
  change(box, "rm -q src/a.ts");
  expect(await found(box)).toEqual(["10 stale path src/a.ts"]);
});
