import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { type AuditOptions, audit } from "../../../src/files/audit/audit.js";
import { unfitFileSystemOf } from "../../../src/storage/location.js";
import { Sandbox } from "../../support/sandbox.js";
import { githubToken, password } from "../../text/screen/made-up.js";
import { addPayloads, copied, fixture, runSql } from "../import/mem0-fixtures.js";
import { committed } from "./project.js";

const now = () => new Date("2027-03-10T09:00:00Z");

async function audited(box: Sandbox, path: string, options?: AuditOptions) {
  const report = await audit({ cwd: box.project, paths: [path], now, timeZone: "UTC", ...options });
  // The temporary folder may itself be on tmpfs.
  const findings = report.findings.filter(({ kind }) => kind !== "tmpfs");
  return { ...report, findings, told: findings.map(({ kind, text }) => `${kind}: ${text}`) };
}

/** A TypeScript store of mem0 with only these payloads, and no log. */
function storeOf(payloads: object[]): Sandbox {
  const box = new Sandbox();
  const path = copied(box, "typescript/vector_store.db", "store.db");
  runSql(path, "DELETE FROM vectors");
  addPayloads(path, payloads);
  return box;
}

const said = (data: string, user_id = "ana") => ({ data, user_id });

describe("the audit of a store", () => {
  it("takes the observations of one entity for no rivals, unless one denies another", async () => {
    const box = new Sandbox();
    const observations = [
      "The API listens on port 80",
      "The API listens on port 90",
      "The API uses Redis",
      "The API does not use Redis",
    ];
    box.write({ "memory.jsonl": JSON.stringify({ name: "API", observations }) });
    expect((await audited(box, "memory.jsonl")).findings).toMatchObject([{ text: observations[3] }]);
  });

  it("tells what is expired, repeated or deleted in mem0's own files, with each place", async () => {
    const box = new Sandbox();
    copied(box, "typescript");
    const { told, findings, stores } = await audited(box, "mem0");
    expect(told).toEqual([
      "expired: Alice is travelling this week",
      "expired: The staging box is down for a migration",
      "duplicate: Bob prefers dark mode",
      "deleted: Alice is reviewing the budget draft",
      "deleted: Project Heron is blocked",
    ]);
    expect(findings.slice(1, 4)).toMatchObject([
      {
        file: "mem0/vector_store.db",
        place: "mem0/vector_store.db, id fac20d42-ff59-4150-9798-962e0aef3ff5",
        level: "stale",
        evidence: "expired on 2026-12-15",
      },
      { level: "note", evidence: expect.stringContaining("id 50d90a73") },
      { file: "mem0/memory.db", line: 0, place: "mem0/memory.db, row 6" },
    ]);
    expect(stores).toMatchObject([{ format: "mem0", records: 22, counts: { expired: 2, deleted: 2 } }]);
  });

  it("tells what is old, or has ended by its words", async () => {
    const box = storeOf([
      { data: "Likes tea", createdAt: "2026-12-01T00:00:00Z" },
      { data: "Likes rye bread", createdAt: "2025-01-01T00:00:00Z" },
      { data: "Likes jazz", createdAt: "2025-01-01T00:00:00Z", updatedAt: "2027-01-01T00:00:00Z" },
      { data: "Ana is away this week", createdAt: "2027-02-01T00:00:00Z" },
      { data: "Ben is away this week", createdAt: "2027-03-09T00:00:00Z" },
      { data: "Likes snow", createdAt: null },
      { data: "Likes rain", createdAt: "whenever" },
    ]);
    const { told, unchecked } = await audited(box, "store.db");
    expect(told).toEqual(["date: Ana is away this week", "old: Likes rye bread", "old: Likes tea"]);
    expect(unchecked.slice(0, 2)).toEqual([
      expect.stringMatching(/^store.db, id m6 was not checked/),
      expect.stringContaining("no date for 1 of its memories"),
    ]);
  });

  it("finds contradictions within one owner, however much lies between them", async () => {
    const between = Array.from({ length: 300 }, (_, at) =>
      said(`The database of ticket ${at} uses a package`),
    );
    const box = storeOf([
      said("The database is Postgres 15"),
      said("We deploy on Fridays"),
      said("We use npm"),
      said("Ana likes tea"),
      { ...said("The cache is Redis 6"), expiration_date: "2027-03-02" },
      ...between,
      said("The database is Postgres 17", "ben"),
      said("We use npm", "ben"),
      said("The database is Postgres 16"),
      said("We do not deploy on Fridays"),
      said("We moved from npm to pnpm"),
      said("Ana likes coffee"),
      said("The cache is Redis 7"),
    ]);
    const { findings } = await audited(box, "store.db");
    expect(
      findings.filter(({ kind }) => kind !== "expired").map(({ text, evidence }) => [text, evidence]),
    ).toEqual([
      ["The database is Postgres 16", 'conflicts with "The database is Postgres 15" (store.db, id m0)'],
      ["We do not deploy on Fridays", 'conflicts with "We deploy on Fridays" (store.db, id m1)'],
      ["We moved from npm to pnpm", 'conflicts with "We use npm" (store.db, id m2)'],
    ]);
  });

  it("finds deleted secrets in a log that stores share", async () => {
    const box = new Sandbox();
    const log = join(copied(box, "typescript"), "memory.db");
    const add =
      "INSERT INTO memory_history (memory_id, previous_value, new_value, action) VALUES (?, ?, ?, ?)";
    runSql(log, add, "far", null, "Far away", "ADD");
    runSql(log, add, "gone", `The token is ${githubToken}`, null, "DELETE");
    const { findings } = await audited(box, "mem0");
    expect(findings[0]).toMatchObject({
      kind: "secret",
      file: "mem0/memory.db",
      text: "The token is [secret]",
    });
  });

  it("reads a table by its lines, keys and subjects", async () => {
    const box = new Sandbox();
    const rows = [
      "Ana,,Is on leave",
      "Ben,,Is on leave",
      ",editor,Vim",
      ",editor,Zed",
      `,db-password,${password}`,
    ];
    box.write({ "notes.csv": ["subject,key,fact", ...rows].join("\n") });
    const { findings } = await audited(box, "notes.csv");
    expect(findings.map(({ line, kind, text }) => [line, kind, text])).toEqual([
      [6, "secret", "[secret]"],
      [5, "contradiction", "Zed"],
    ]);
  });

  const hasTmpfs = existsSync("/dev/shm") && unfitFileSystemOf("/dev/shm")?.kind === "memory";
  it.runIf(hasTmpfs)("tells of a store on tmpfs", async () => {
    const folder = mkdtempSync("/dev/shm/stilltrue-");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    cpSync(fixture("python/first/qdrant"), folder, { recursive: true });
    const { findings } = await audit({ paths: [folder], cwd: new Sandbox().project, now });
    expect(findings).toContainEqual(
      expect.objectContaining({ kind: "tmpfs", place: join(folder, "collection/mem0/storage.sqlite") }),
    );
  });

  it("leaves notes to the audit of notes, also beside a store", async () => {
    const box = committed({ "src/a.ts": "", "CLAUDE.md": "See `src/b.ts`.", NOTES: "See `src/c.ts`." });
    copied(box, "typescript", ".");
    for (const path of [".", "NOTES"]) {
      const report = await audited(box, path);
      expect([report.stores, report.findings.map(({ kind }) => kind)]).toEqual([undefined, ["path"]]);
    }
    box.write({ "docs/guide.md": "The office is closed until 2020-01-01." });
    expect(await audited(box, "docs")).toMatchObject({
      files: ["docs/guide.md"],
      findings: [{ kind: "date" }],
    });
    const both = await audited(box, "", { paths: ["CLAUDE.md", "vector_store.db"] });
    expect(both.files).toEqual(["CLAUDE.md", "vector_store.db", "memory.db"]);
    expect(both.findings.map(({ kind }) => kind).slice(0, 2)).toEqual(["path", "expired"]);
  });
});

describe("stilltrue audit STORE", () => {
  it("masks a secret in every form, exits 1 and makes no store", () => {
    const box = storeOf([
      said(`${"Long. ".repeat(46)}The token is ${githubToken}`),
      said(`Deploy with ${githubToken}`),
      said(`Deploy with ${githubToken}`),
      said(`Do not deploy with ${githubToken}`),
      { data: "The database is local", password },
    ]);
    for (const form of [[], ["--json"], ["--sarif"]]) {
      const { status, stdout } = box.run(["audit", "store.db", ...form]);
      expect([status, stdout]).toEqual([1, expect.stringContaining("its metadata contains")]);
      for (const secret of [githubToken.slice(0, 8), password]) expect(stdout).not.toContain(secret);
    }
    expect(readdirSync(box.home)).toEqual([]);
  });

  it("caps a long list with its count, and passes on notes alone", () => {
    const box = storeOf(Array.from({ length: 251 }, () => said("Likes tea")));
    const { status, stdout } = box.run(["audit", "store.db"]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Duplicates \(250\)\n(?:.+\n){30} {2}and 240 more\. --json lists the first 100\./);
    const { findings, stores } = box.json(["audit", "store.db"]);
    expect(findings.filter(({ kind }: { kind: string }) => kind === "duplicate")).toHaveLength(100);
    expect(stores[0].counts.duplicate).toBe(250);
  });

  it("takes a named log, gives SARIF, and refuses a log alone", () => {
    const box = new Sandbox();
    copied(box, "python/first/qdrant", "data/qdrant");
    copied(box, "python/first/history.db", "log/history.db");
    const { status, stdout } = box.run(["audit", "data/qdrant", "--history", "log", "--sarif"]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).runs[0].results).toContainEqual({
      ruleId: "deleted",
      partialFingerprints: { primaryLocationLineHash: expect.any(String) },
      level: "note",
      message: { text: "log/history.db, row 6: its text is still here: deleted in mem0" },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "log/history.db", uriBaseId: "%SRCROOT%" },
            region: { startLine: 1, startColumn: 1, endLine: 1, endColumn: 2 },
          },
        },
      ],
    });
    expect(box.run(["audit", "log"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("memories themselves are in"),
    });
  });
});
