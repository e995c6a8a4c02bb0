import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { expect, test } from "vitest";
import { Sandbox } from "../../support/sandbox.js";
import { fixture, importing, read } from "./json-support.js";

const GRAPH = fixture("cogx/graph");
const PACKED = fixture("cogx/converted.cogx.tar.gz");
const manifest = (cogx_version: string) => JSON.stringify({ cogx_version });

function copyOfGraph(changes: Record<string, string> = {}): string {
  const box = new Sandbox();
  cpSync(GRAPH, box.project, { recursive: true });
  box.write(changes);
  return box.project;
}

function saved(bytes: Uint8Array) {
  const box = new Sandbox();
  writeFileSync(`${box.project}/a.tar.gz`, bytes);
  return { box, path: `${box.project}/a.tar.gz` };
}

async function packed(files: Record<string, string>) {
  const entries = Object.entries(files).map(([name, body]) => ({
    header: { name, size: Buffer.byteLength(body) },
    body,
  }));
  return saved(gzipSync(await packTar(entries)));
}

test("Cognee's export gives its facts and descriptions, without the edges that only hold it together", async () => {
  const { bring, byFact } = await importing();
  expect(await bring(GRAPH)).toMatchObject({
    format: "cogx",
    read: 14,
    stored: 3,
    dead: 1,
    skipped: 10,
    notices: [],
  });
  const memories = await byFact();
  expect(memories).toMatchObject({
    "alice: A backend engineer": { confirmedAt: "2026-03-01T10:00:00.000Z" },
    "alice works at acme": {
      status: "superseded",
      supersededBy: memories["Alice works at Example Widgets."]?.id,
    },
    "Alice works at Example Widgets.": { status: "live", subject: "alice", confirmedAt: null },
    "alice maintains Heron": { status: "live", expiresAt: "2099-01-01T00:00:00.000Z" },
  });
  expect(await bring(GRAPH)).toMatchObject({ duplicate: 4, stored: 0 });
});

test("an archive that Cognee packed keeps owners, and a run makes no working note", async () => {
  const { bring, byFact } = await importing();
  expect(await bring(PACKED)).toMatchObject({ stored: 4, skipped: 1, failed: 0 });
  expect(await byFact()).toMatchObject({
    "Bob prefers dark mode": {
      scope: { user: "bob" },
      tier: "durable",
      metadata: { run_id: "run-4" },
      createdAt: "2026-02-01T18:00:00.000Z",
    },
    "City: Lagos": { scope: { agent: "helper" } },
    "The team ships on Tuesdays": { status: "live" },
  });
});

test("version 0.1 has plain names and a bare confidence", async () => {
  const fact = {
    external_id: "f",
    subject_ref: "Ada",
    predicate: "LIKES",
    object_ref: "tea",
    confidence: 0.6,
    created_at: 1772359200,
  };
  const lost = { ...fact, object_ref: "0b9c6f0e-1111-5222-8333-444455556666" };
  const { path } = await packed({
    "dump/facts.jsonl": `${JSON.stringify(fact)}\n{"cut\n${JSON.stringify(lost)}`,
    "dump/manifest.json": manifest("0.1"),
  });
  expect((await read(path)).items).toMatchObject([
    { fact: "Ada likes tea", confidence: 0.6, createdAt: new Date("2026-03-01T10:00:00Z") },
    { place: `${path}/facts.jsonl:2`, error: "The line is not a valid JSON object." },
    { error: expect.stringContaining("does not name") },
  ]);
});

test("an archive's paths are never written to", async () => {
  const memory = (content: string) => JSON.stringify({ content });
  const { box, path } = await packed({
    "../memories.jsonl": memory("Outside"),
    "./manifest.json": manifest("0.2"),
    "./memories.jsonl": memory("Inside"),
    "permissions.json": "{}",
  });
  expect((await read(path)).facts).toEqual(["Inside"]);
  expect(readdirSync(box.top, { recursive: true }).sort()).toEqual(["home", "shop", "shop/a.tar.gz"]);
});

test("a large file after small ones is read to its end", async () => {
  const facts = Array.from({ length: 5000 }, (_, at) => `Shelf ${at} holds crate ${(at * 7919) % 10007}`);
  const { path } = await packed({
    "documents.jsonl": "{}",
    "episodes.jsonl": "{}",
    "memories.jsonl": facts.map((content) => JSON.stringify({ content })).join("\n"),
    "manifest.json": manifest("0.2"),
  });
  expect((await read(path)).facts).toEqual(facts);
});

test("a newer major version is refused", async () => {
  await expect(read(copyOfGraph({ "manifest.json": manifest("1.0") }))).rejects.toThrow("is COGX 1.0");
  expect((await read(copyOfGraph({ "manifest.json": manifest("0.9") }))).facts).toHaveLength(4);
});

test("a missing file is told of", async () => {
  const folder = copyOfGraph();
  rmSync(`${folder}/facts.jsonl`);
  expect((await read(folder)).notices).toMatchObject([{ message: expect.stringContaining("8 of the 14") }]);
});

test("an archive that is cut off is refused, wherever the cut is", async () => {
  const whole = readFileSync(PACKED);
  for (const length of [30, whole.length >> 1, whole.length - 30])
    await expect(read(saved(whole.subarray(0, length)).path)).rejects.toThrow("is cut off");
});

test("one file of an archive points to its folder, and other archives are not COGX", async () => {
  await expect(read(`${GRAPH}/facts.jsonl`)).rejects.toThrow("Import its folder, cogx/graph.");
  await expect(read((await packed({ "manifest.json": "{}" })).path)).rejects.toThrow("Unpack it first");
  await expect(read(saved(gzipSync("fact\nAda likes tea\n")).path)).rejects.toThrow("Unpack it");
});
