import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { type ImportFromOptions, importFrom } from "../../../src/files/import/index.js";
import { openStore } from "../../../src/index.js";
import { Sandbox } from "../../support/sandbox.js";
import { commitAt, read } from "./markdown-support.js";

function folderWith(files: Record<string, string>, name = "shop") {
  const box = new Sandbox();
  const folder = box.folder(name);
  box.write(files, folder);
  vi.stubEnv("CLAUDE_CONFIG_DIR", join(box.home, ".claude"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return { box, folder, read: () => read(folder, { root: folder }) };
}

describe("a folder", () => {
  it("of a project gives its memory files and auto-memory, a linked one once, and no docs", async () => {
    const { box, folder, read } = folderWith({
      "AGENTS.md": "- We use pnpm here",
      "api/CLAUDE.md": "- The API is in Go",
      ".cursorrules": "Prefer small functions.",
      "README.md": "It is a shop.",
      "docs/guide.md": "Read this.",
    });
    box.write(
      {
        [`.claude/projects/${folder.replace(/\W|_/g, "-")}/memory/ci.md`]: "CI is slow.",
        "own.md": "It is private.",
      },
      box.home,
    );
    symlinkSync("AGENTS.md", join(folder, "CLAUDE.md"));
    symlinkSync(join(box.home, "own.md"), join(folder, "GEMINI.md"));
    const { facts, items, source } = await read();
    expect(facts).toEqual(["Prefer small functions.", "We use pnpm here", "The API is in Go", "CI is slow."]);
    expect(items[0]).toEqual({ place: "GEMINI.md", skipped: "It is a link that leads outside the folder." });
    expect(source.notices[0]?.message).toContain("such as README.md");
  });

  it("gives nothing of a private file that a memory file links to", async () => {
    const { folder, read } = folderWith({
      ".env": "The vault opens at dawn",
      "rules.txt": "We use pnpm here",
    });
    symlinkSync(".env", join(folder, "CLAUDE.md"));
    symlinkSync("rules.txt", join(folder, "AGENTS.md"));
    const { facts, items } = await read();
    expect(facts).toEqual(["We use pnpm here"]);
    expect(items).toContainEqual({ place: ".env", error: expect.stringContaining("it is private") });
  });

  it("of code with no memory file gives nothing, and says so", async () => {
    const { items, source } = await folderWith({
      "package.json": "{}",
      ".obsidian/app.json": "{}",
      "README.md": "It is a shop.",
    }).read();
    expect([items, source.notices[0]?.message]).toEqual([[], expect.stringContaining("no memory file")]);
  });

  it("of Claude Code gives its topics in both layouts, and no pointer of the index", async () => {
    const { records, source } = await folderWith(
      {
        "MEMORY.md":
          "- [Tests](tests.md) — no mocks\n- role.md: who she is\n- The staging host is called kestrel",
        "role.md":
          "---\nname: role\ndescription: >\n  Ada leads\n  the API team\ntype: user\nmodified: 2025-04-01T08:00:00Z\n---\n",
        "tests.md":
          "---\nname: no-mocks\ndescription: Tests: no mocks\nmetadata:\n  node_type: memory\n  type: feedback\n  modified: 2025-05-02T09:30:00.250Z\n---\n\nDo not mock the database, as [[role]] asked.",
      },
      "memory",
    ).read();
    expect(source.format).toBe("claude-code-memory");
    expect(records.map(({ fact, subject, kind, createdAt }) => [fact, subject, kind, createdAt])).toEqual([
      ["The staging host is called kestrel", undefined, undefined, undefined],
      ["Ada leads the API team", "role", undefined, new Date("2025-04-01T08:00:00Z")],
      [
        "Do not mock the database, as role asked.",
        "no-mocks",
        "preference",
        new Date("2025-05-02T09:30:00.250Z"),
      ],
    ]);
  });

  it("of Letta gives its blocks, dated by its own git, and no skills", async () => {
    const matter = "---\ndescription: What I know\n---\n";
    const { box, folder, read } = folderWith(
      {
        "system/human.md": `${matter}Ada likes tea.`,
        "reference/empty.md": matter,
        "skills/a/SKILL.md": "Do this.",
      },
      "memory",
    );
    commitAt(box, "2025-02-03T04:05:06Z", folder);
    const { records, source } = await read();
    expect(source.format).toBe("letta-memory");
    expect(records).toMatchObject([
      { fact: "Ada likes tea.", subject: "human", createdAt: new Date("2025-02-03T04:05:06Z") },
    ]);
  });

  it("of Obsidian gives its notes, without settings, trash, templates or comments", async () => {
    const { records, source } = await folderWith({
      ".obsidian/templates.json": '{ "folder": "Forms/" }',
      ".obsidian/help.md": "It is help.",
      ".trash/old.md": "It was deleted.",
      "Forms/day.md": "It is a form.",
      "Templates/day.md": "It is a template.",
      "Daily/2025-03-02.md":
        "#log\n\n- Met [[People/Ada|Ada]] about [[Shop#Launch]] %%ask again%% ^a1b2\n![[photo.png]]",
      "People/Ada.md":
        "---\ndate: 2024-11-05\ntags:\n  - person\n---\n## Habits\n> [!note]\n> She answers ==only== by mail.\n\n- [[Shop]]",
    }).read();
    expect(source.format).toBe("obsidian");
    expect(records.map(({ fact, subject, createdAt }) => [fact, subject, createdAt])).toEqual([
      ["Met Ada about Shop: Launch", undefined, "2025-03-02"],
      ["She answers only by mail.", "Ada: Habits", "2024-11-05"],
    ]);
  });

  it("with no Markdown is refused, as is a file past the limit", async () => {
    const { box, folder } = folderWith({ "a.png": "" });
    await expect(read(folder, { root: folder })).rejects.toThrow("has no memory files");
    box.write({ "big.md": "a".repeat(4 * 1024 * 1024 + 1) });
    await expect(read(join(folder, "big.md"), { root: folder })).rejects.toThrow("over 4 MB");
  });
});

describe("importing again", () => {
  async function imported(files: Record<string, string>) {
    const { box, folder } = folderWith(files);
    const store = await openStore({
      db: join(box.home, "a.db"),
      scope: { project: "shop" },
      root: folder,
      embedder: false,
    });
    onTestFinished(() => store.close());
    const again = (path = ".", options?: ImportFromOptions) =>
      importFrom(store, join(folder, path), { root: folder, ...options });
    const served = async () => (await store.list()).memories.map(({ fact }) => fact).sort();
    return { box, folder, store, again, served, first: await again() };
  }

  it("adds nothing, and an undated fact has its source and derived check", async () => {
    const { store, again, first } = await imported({
      "CLAUDE.md": "## Layout\n- Routes live in `src/routes.ts`",
      "src/routes.ts": "",
    });
    expect(first).toMatchObject({ format: "markdown", read: 1, stored: 1, undated: 1 });
    expect(await again()).toMatchObject({ stored: 0, duplicate: 1, removed: 0 });
    expect((await store.list()).memories).toMatchObject([
      {
        source: "CLAUDE.md:2",
        subject: "Layout",
        confirmedAt: null,
        checks: [{ type: "path", path: "src/routes.ts" }],
      },
    ]);
  });

  it("finds no conflict among the items of a list, or the rows of a table", async () => {
    const { store } = await imported({
      "a.md":
        "Key packages:\n- `core/` owns the server\n- `agent/` tracks each connection\n\n| Service | Port |\n|-|-|\n| api | 80 |\n| db | 5432 |",
    });
    const { memories } = await store.list();
    expect(memories.flatMap(({ warnings }) => warnings.map(({ code }) => code))).toEqual(
      Array(4).fill("undated"),
    );
  });

  it("follows an edit, a removal, a strike and a deleted file, and leaves other sources alone", async () => {
    const { box, folder, again, served } = await imported({
      "a.md": "- The cache holds 50 entries\n- Builds run at night\n- Ada reviews the schema",
      "sub/b.md": "- Invoices go out monthly",
    });
    box.write({ "other.md": "- Lunch is at noon" }, box.home);
    await again("../home/other.md");
    rmSync(join(box.home, "other.md"));
    rmSync(join(folder, "sub"), { recursive: true });
    box.write({ "a.md": "- The cache holds 80 entries\n- ~~Ada reviews the schema~~" });
    await again();
    expect(await served()).toEqual(["Lunch is at noon", "The cache holds 80 entries"]);
  });

  it("keeps the facts of a file that became a link, and of one that the folder does not take", async () => {
    const { box, folder, again, served } = await imported({
      "CLAUDE.md": "- We use pnpm here\n- Builds run at night",
      "README.md": "It is a shop.",
    });
    await again("README.md");
    rmSync(join(folder, "CLAUDE.md"));
    box.write({ "AGENTS.md": "- We use pnpm here" });
    symlinkSync("AGENTS.md", join(folder, "CLAUDE.md"));
    await again();
    expect(await served()).toEqual(["It is a shop.", "We use pnpm here"]);
  });

  it("removes nothing of a file that cannot be read, in whole or in part", async () => {
    const { box, folder, again, served } = await imported({
      "a.md": "- Builds run at night",
      "b.md": "- The café is open",
      "c.md": "- 03/02/2025: We left npm",
      "d.md": "- Lunch is at noon",
    });
    await again(".", { dateOrder: "dmy" });
    writeFileSync(join(folder, "a.md"), "- Builds run at night", "utf16le");
    writeFileSync(join(folder, "b.md"), "- The caf\ufffd is open");
    rmSync(join(folder, "d.md"));
    symlinkSync("unmounted/d.md", join(folder, "d.md"));
    const { errors, removed } = await again();
    expect([errors.map(({ place }) => place), removed]).toEqual([["a.md", "b.md:1", "c.md:1", "d.md"], 0]);
    expect(await served()).toHaveLength(4);

    box.write({ "b.md": "", "c.md": "" });
    expect(await again()).toMatchObject({ removed: 0, kept: 2 });
    await again(".", { sameSource: true });
    expect(await served()).toEqual(["Builds run at night", "Lunch is at noon"]);
  });
});
