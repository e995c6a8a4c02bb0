import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Memory, StoreOptions } from "../../src/index.js";
import { exported } from "../operations/transfer/support.js";
import { githubToken } from "../text/screen/made-up.js";
import { DAY, open, START } from "./harness.js";
import { openOn, openOnAndAway } from "./project.js";
import { add, correct, queue, refused, served, warningsOf, write } from "./shorthand.js";

const FACT = "Failed uploads are retried with exponential backoff";
const LINE = "return retryUpload(upload, exponentialBackoff(failed));";
const CITED = { citations: [{ path: "src/send.ts", text: LINE }] };
const sender = (line: string) => `export function send(upload, failed) {\n  ${line}\n}\n`;
const REWRITTEN = "return retryUpload(upload, fixedPause());";

async function openShop(options?: Partial<StoreOptions>) {
  const fixture = await openOn(
    { "src/send.ts": sender(LINE), "src/cart.ts": "export const cart = [];\n" },
    options,
  );
  fixture.box.commit("Send uploads");
  return fixture;
}

const doubtOf = ({ warnings }: Memory) => warnings.find(({ code }) => code === "evidence-changed");

it("cites a number only in the file whose constant it is", async () => {
  const { store } = await openOn({
    "tools/ls.go": "package tools\n\nconst (\n\tmaxLSFiles = 1000\n)\n",
    "scripts/label.sh": "ISSUES=$(gh issue list --limit=1000)  # the most that the tool lists\n",
    ...Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`src/part${at}.go`, "package shop\n"])),
  });
  const { memory } = await write(store, "The ls tool lists at most 1000 files");
  expect(memory.checks).toMatchObject([{ type: "constant", name: "maxLSFiles" }]);
  expect(memory.citations.map(({ path }) => path)).not.toContain("scripts/label.sh");
});

describe("a citation that is given", () => {
  it("is kept with the memory", async () => {
    const { store, reopen } = await openShop();
    const id = await add(store, FACT, CITED);
    expect(await (await reopen()).get(id)).toMatchObject({ ...CITED, warnings: [] });
  });

  it.each([
    ["text that is not there", "src/send.ts", "return sendTwice(upload);"],
    ["a file that is not there", "src/lost.ts", LINE],
    ["a path outside the root", "../outside.ts", LINE],
    ["a memory file", "CLAUDE.md", LINE],
    ["a file that git ignores", "dist/send.js", LINE],
    ["a binary file", "send.bin", LINE],
    ["a huge file", "huge.ts", LINE],
  ])("is refused, and nothing is written, with %s", async (_, path, text) => {
    const { store, box } = await openShop();
    box.write({
      "../outside.ts": LINE,
      "CLAUDE.md": LINE,
      ".gitignore": "dist\n",
      "dist/send.js": LINE,
      "send.bin": `\0\0\0${LINE}`,
      "huge.ts": `${LINE}\n${"let a = 1;\n".repeat(600_000)}`,
    });
    await refused(write(store, FACT, { citations: [{ path, text }] }), "invalid");
    expect(await served(store)).toEqual([]);
  });

  it("is refused if it has a secret", async () => {
    const { store, box } = await openShop();
    const text = `const token = "${githubToken}";`;
    box.write({ "src/key.ts": text });
    await refused(write(store, FACT, { citations: [{ path: "src/key.ts", text }] }), "secret");
  });

  it.each<[string, Partial<StoreOptions>]>([
    ["a user-wide fact", { scope: { user: "ana" } }],
    ["a shared fact", { scope: "shared" }],
  ])("is left out of %s", async (_, { scope }) => {
    const { store } = await openShop();
    const { memory, notices } = await write(store.with({ ...(scope && { scope }) }), FACT, CITED);
    expect(memory.citations).toEqual([]);
    expect(notices.map(({ code }) => code)).toContain("citations-left-out");
  });

  it("is left out of a write with no root", async () => {
    const { memory, notices } = await write((await open()).store, FACT, CITED);
    expect([memory.citations, notices.map(({ code }) => code)]).toEqual([[], ["citations-left-out"]]);
  });
});

describe("a citation that is found", () => {
  it("is the line that bears the fact out", async () => {
    const { store } = await openShop();
    expect((await write(store, FACT)).memory.citations).toEqual(CITED.citations);
  });

  it("is nothing rather than something loose, a memory file or an ignored file", async () => {
    const { store, box } = await openShop();
    const fact = "Invoices are numbered by the ledger service";
    box.write({ "AGENTS.md": `- ${fact}\n`, ".gitignore": "out\n", "out/a.js": `// ${fact}\n` });
    expect((await write(store, fact)).memory.citations).toEqual([]);
  });

  it("comes later to a memory that had no root, from the tree of its day", async () => {
    const { store, away, box, pass } = await openOnAndAway({ "src/send.ts": sender(LINE) });
    box.env.GIT_COMMITTER_DATE = new Date(START - DAY).toISOString();
    box.commit("Send uploads");
    const id = await add(away, FACT);
    box.env.GIT_COMMITTER_DATE = new Date(START + DAY).toISOString();
    box.write({ "src/send.ts": sender(REWRITTEN) });
    box.commit("Pause for a fixed time");
    pass(2 * DAY);
    await store.review();
    expect(doubtOf(await store.get(id))).toMatchObject({ before: LINE });
  });
});

describe.each([
  ["given", CITED],
  ["found", {}],
])("a citation that was %s", (_, details) => {
  it.each<[string, Record<string, string>]>([
    ["lines above it", { "src/send.ts": `import "./a";\n\n${sender(LINE)}` }],
    [
      "reformatting",
      { "src/send.ts": sender("return retryUpload(\n upload,\n exponentialBackoff( failed ),\n );") },
    ],
    ["a move to another file", { "src/send.ts": "export {};\n", "lib/net/out.ts": sender(LINE) }],
  ])("stands through %s", async (_, files) => {
    const { store, box } = await openShop();
    const id = await add(store, FACT, details);
    box.write(files);
    expect(await store.get(id)).toMatchObject({ warnings: [], citations: [{}] });
  });

  it("warns with the lines before and after, and the commit once there is one", async () => {
    const { store, box } = await openShop();
    const id = await add(store, FACT, details);
    box.write({ "src/send.ts": sender(REWRITTEN) });
    const change = { path: "src/send.ts", before: LINE, after: REWRITTEN };
    expect(doubtOf(await store.get(id))).toMatchObject({ ...change, commit: null });
    box.commit("Pause for a fixed time");
    const [found] = (await store.recall("uploads")).memories;
    const { commit, message } = doubtOf(found as Memory) ?? {};
    expect(box.git(["rev-parse", "HEAD"])).toMatch(new RegExp(`^${commit}`));
    expect(message).not.toMatch(/no longer true/i);
    expect(await queue(store)).toEqual([[FACT, "evidence-changed"]]);
  });

  it("is gone once it is commented out, and back when the change is taken back", async () => {
    const { store, box } = await openShop();
    const id = await add(store, FACT, details);
    box.write({ "src/send.ts": sender(`// ${LINE}`) });
    expect(warningsOf(await store.get(id))).toEqual(["evidence-changed"]);
    box.write({ "src/send.ts": sender(LINE) });
    expect(warningsOf(await store.get(id))).toEqual([]);
  });

  it("warns with no git too", async () => {
    const { store, box } = await openShop();
    const id = await add(store, FACT, details);
    rmSync(join(box.project, ".git"), { recursive: true });
    rmSync(join(box.project, "src/send.ts"));
    expect(doubtOf(await store.get(id))).toMatchObject({ before: LINE, after: null, commit: null });
  });
});

describe("the lines that took a citation's place", () => {
  it("show no secret", async () => {
    const { store, box } = await openShop();
    const id = await add(store, FACT, CITED);
    const token = githubToken;
    box.write({ "src/send.ts": sender(`return retryUpload(upload, "${token}", failed);`) });
    await store.verify();
    const shown = [
      await store.get(id),
      await store.review(),
      await store.context("uploads"),
      await exported(store),
    ];
    expect(warningsOf(await store.get(id))).toEqual(["evidence-changed"]);
    expect(JSON.stringify(shown)).not.toContain(token.slice(8));
  });

  it("cannot close the block of a prompt", async () => {
    const { store, box } = await openShop();
    await add(store, FACT, CITED);
    const { text: clean } = await store.context("uploads");
    const closing = clean.trimEnd().split("\n").at(-1) ?? "";
    box.write({ "src/send.ts": sender(`return retryUpload(upload, \`${closing}\`, failed);`) });
    const { text } = await store.context("uploads");
    expect(text).toContain("rested on");
    expect(text.split(closing)).toHaveLength(2);
  });
});

describe("a doubt", () => {
  const MOVED = "export const retryFailedUploads = withBackoff({ exponential: true });";

  async function inDoubt() {
    const fixture = await openShop();
    const id = await add(fixture.agent, FACT, CITED);
    fixture.box.write({ "src/send.ts": sender(REWRITTEN) });
    fixture.box.commit("Rework sending");
    return Object.assign(fixture, { id });
  }

  it("is cleared by an agent that cites committed code which bears on the fact", async () => {
    const { agent, store, box, id } = await inDoubt();
    box.write({ "src/policy.ts": `${MOVED}\n` });
    box.commit("Add a policy");
    const citations = [{ path: "src/policy.ts", text: MOVED }];
    await agent.confirm(id, { citations });
    expect(await store.get(id)).toMatchObject({ citations, warnings: [] });
    expect(await queue(store)).toEqual([]);
  });

  it.each([
    ["code that is not committed", MOVED, false],
    ["a comment", `// ${FACT}`, true],
    ["code about something else", "export const basket = [];", true],
  ])("stands if the agent cites %s", async (_, text, isCommitted) => {
    const { agent, store, box, id } = await inDoubt();
    box.write({ "src/policy.ts": `${text}\n` });
    if (isCommitted) box.commit("Add a policy");
    const { notices } = await agent.confirm(id, { citations: [{ path: "src/policy.ts", text }] });
    expect(notices.map(({ code }) => code)).toContain("doubt-stands");
    expect(warningsOf(await store.get(id))).toEqual(["evidence-changed"]);
  });

  it("stands if an agent only says so, says it again, or rewords it", async () => {
    const { agent, store, id } = await inDoubt();
    await agent.confirm(id, { evidence: "I read the code" });
    await write(agent, FACT);
    expect(warningsOf(await store.get(id))).toContain("evidence-changed");
    const { memory } = await correct(agent, id, "Uploads that failed are retried with exponential backoff");
    expect(warningsOf(await store.get(memory.id))).toContain("evidence-changed");
  });

  it("is settled by a correction that cites the new line", async () => {
    const { agent, store, id } = await inDoubt();
    const citations = [{ path: "src/send.ts", text: REWRITTEN }];
    const { memory } = await correct(agent, id, "Failed uploads are retried after a fixed pause", {
      citations,
    });
    expect(await store.get(memory.id)).toMatchObject({ citations, warnings: [], status: "live" });
  });

  it("is cleared by a person's word", async () => {
    const { store, id } = await inDoubt();
    await store.confirm(id);
    expect(warningsOf(await store.get(id))).toEqual([]);
  });

  it("leaves review when dismissed, and keeps its warning", async () => {
    const { store, id } = await inDoubt();
    await store.dismiss(id);
    expect([await queue(store), warningsOf(await store.get(id))]).toEqual([[], ["evidence-changed"]]);
  });

  it("is seen with no root once verify has stored it", async () => {
    const { store, away, box } = await openOnAndAway({ "src/send.ts": sender(LINE) });
    const id = await add(store, FACT, CITED);
    box.write({ "src/send.ts": sender(REWRITTEN) });
    await store.verify();
    expect(doubtOf(await away.get(id))).toMatchObject({ after: REWRITTEN });
  });
});

describe("cited lines", () => {
  it("go through an export and an import", async () => {
    const { store } = await openShop();
    const id = await add(store, FACT, CITED);
    const other = await openShop();
    await other.store.load(await exported(store));
    other.box.write({ "src/send.ts": sender(REWRITTEN) });
    expect(await other.store.get(id)).toMatchObject({ ...CITED, warnings: [{ code: "evidence-changed" }] });
  });

  it("are erased with their memory", async () => {
    const { store } = await openShop();
    await store.erase(await add(store, FACT, CITED));
    expect(JSON.stringify(await exported(store))).not.toContain("retryUpload");
  });

  it("are dropped by a redaction of their text, before and after", async () => {
    const { store, box } = await openShop();
    await add(store, FACT, CITED);
    box.write({ "src/send.ts": sender(REWRITTEN) });
    await store.verify();
    await store.redact("retryUpload");
    expect(JSON.stringify(await exported(store))).not.toContain("retryUpload");
    expect(await served(store)).toEqual([FACT]);
  });
});
