import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { lookAt } from "../../../src/files/import/first-look.js";
import { readJsonFile } from "../../../src/files/import/json/reader.js";
import { Sandbox } from "../../support/sandbox.js";
import { fixture, importing, read, readFile } from "./json-support.js";

const FACTS = ["Ada likes tea", "Bob uses Zed", "Cy lives in Oslo"];
const [a, b, c] = FACTS.map((memory, at) => ({ id: `m${at}`, memory, user_id: "u" }));
const json = (value: unknown, indent?: number) => JSON.stringify(value, null, indent);
const lines = (...values: unknown[]) => values.map((value) => json(value)).join("\n");
const pages = [
  { results: [a, b], next: "page=2" },
  { results: [c], next: null },
];

describe("the JSON around the records", () => {
  test.each([
    ["an array", json([a, b, c])],
    ["an envelope", json({ results: [a, b, c] }, 2)],
    ["an envelope with a remark", json({ note: "saved in May", results: [a, b, c] })],
    ["a list of pages", json(pages)],
    ["a list of lists", json([[a, b], [c]])],
    ["pages appended to one line", pages.map((page) => json(page)).join("")],
    ["indented pages, one after another", pages.map((page) => json(page, 2)).join("\n")],
    ["a page to a line", lines(...pages)],
    ["a record to a line", `${lines(a, b, c)}\n\n`],
    ["an array with a record to a line", `[\n${json(a)},\n${json(b)},\n${json(c)}\n]`],
    ["an array that opens on a record's line", `[${json(a)},\n${json(b)},\n${json(c)}]`],
    ["a BOM and CRLF", `\ufeff${json([a, b, c], 2).replaceAll("\n", "\r\n")}`],
    ["comments and trailing commas", `// saved in May\n[${json(a)}, /* and */ ${json(b)}, ${json(c)},]`],
    ["JSON encoded twice", json(json([a, b, c], 2))],
  ])("%s gives the same, under any name", async (_, text) => {
    for (const name of ["a.json", "a.jsonl"].slice(0, text.includes("}{") ? 1 : 2))
      expect(await readFile(text, name)).toMatchObject({ format: "mem0", facts: FACTS, notices: [] });
  });

  test("JSON is told by its content, but a Markdown link and a quoted header are not JSON", async () => {
    expect((await readFile([a], "dump")).facts).toEqual([FACTS[0]]);
    const box = new Sandbox();
    const others = {
      a: "[home](index.md)\n",
      b: '"fact","date"\n',
      c: "{{title}}\n",
    };
    box.write(others);
    for (const name of Object.keys(others))
      expect(await readJsonFile(lookAt(`${box.project}/${name}`), { root: box.project })).toBeUndefined();
  });

  test("a document that is cut off or malformed is refused by its line, without a word of it", async () => {
    const text = json({ results: [a, b] }, 2);
    const message = (line: number) =>
      `a.json is cut off or is not valid JSON on line ${line}. Correct that line, or export the file again.`;
    await expect(readFile(text.slice(0, text.indexOf("Zed")))).rejects.toMatchObject({
      message: message(10),
    });
    await expect(readFile(text.replace('"Ada likes tea"', "Ada"))).rejects.toMatchObject({
      message: message(5),
    });
    await expect(readFile(`${text}\n${text.slice(0, -3)}`)).rejects.toMatchObject({ message: message(27) });
    await expect(readFile("{'results': []}")).rejects.toThrow("json.dump");
    await expect(readFile('[{"score": NaN}]')).rejects.toThrow("no NaN");
    await expect(readFile("```json\n[]\n```")).rejects.toThrow("Markdown fence");
  });

  test.each([0, 1, 2])("a bad line at %i costs only itself", async (at) => {
    const text = lines(a, b, c).split("\n").toSpliced(at, 0, '{"id":"m9","memory":"hunter').join("\n");
    for (const name of ["a.json", "a.jsonl"]) {
      const { items, facts } = await readFile(text, name);
      expect(facts).toEqual(FACTS);
      expect(items[at]).toEqual({ place: `${name}:${at + 1}`, error: "The line is not valid JSON." });
    }
  });

  test("a line separator inside a string breaks no line", async () => {
    expect((await readFile(lines({ text: "one\u2028two" }), "a.jsonl")).facts).toEqual(["one\u2028two"]);
  });

  test("what is no record is counted at its place", async () => {
    const { bringText } = await importing();
    const result = await bringText(
      json({ results: [a, null, { id: "x" }, b], relations: [{ source: "a" }] }),
    );
    expect(result).toMatchObject({ read: 5, stored: 2, failed: 2, skipped: 1 });
    expect(result.errors.map(({ place }) => place)).toEqual(["a.json, item 2", "a.json, item 3"]);
  });

  test("text that has lost a letter is refused, and not stored garbled", async () => {
    const box = new Sandbox();
    writeFileSync(`${box.project}/a.json`, json(["Zo\ufffd likes tea", "Bob uses Zed"]));
    expect((await read(`${box.project}/a.json`)).items).toMatchObject([
      { error: expect.stringContaining("UTF-8") },
      { fact: "Bob uses Zed" },
    ]);
  });

  test("a document past the limit is refused unread", async () => {
    const box = new Sandbox();
    box.write({ "big.json": `[${" ".repeat(70_000)}` });
    truncateSync(`${box.project}/big.json`, 201 * 1024 * 1024);
    await expect(read(`${box.project}/big.json`)).rejects.toThrow("is over 200 MB");
  });

  test("deep nesting is an error and no crash", async () => {
    await expect(readFile("[".repeat(50_000))).rejects.toMatchObject({ code: "invalid" });
    await expect(readFile("[".repeat(50_000) + "]".repeat(50_000))).rejects.toMatchObject({
      code: "invalid",
    });
  });

  test.each([
    [{ name: "shop", keywords: ["one"] }, "not in the format of any memory store"],
    [[{ role: "user", content: "Hello" }], "stilltrue capture"],
    [{ nodes: [{ id: "n", text: "A chunk" }], edges: [{ relationship_name: "is_a" }] }, 'format="cogx"'],
  ])("other JSON is refused with what to do: %j", async (value, advice) => {
    await expect(readFile(value)).rejects.toThrow(advice);
  });
});

describe("mem0", () => {
  const many = (count: number) => Array.from({ length: count }, (_, at) => ({ ...a, id: `m${at}` }));
  const told = async (value: unknown) => (await readFile(value)).notices.map(({ message }) => message);

  test("the TypeScript library's getAll comes in once", async () => {
    const { bring, byFact } = await importing();
    const path = fixture("json/mem0-ts.json");
    const count = JSON.parse(readFileSync(path, "utf8")).results.length;
    expect(await bring(path)).toMatchObject({ format: "mem0", read: count, failed: 0 });
    expect((await byFact())["The staging box is down for a migration"]).toMatchObject({
      status: "expired",
      scope: { user: "alice" },
    });
    expect(await bring(path)).toMatchObject({ duplicate: count });
  });

  test("a listing that may be a part says so", async () => {
    expect(await told({ results: many(20) })).toEqual([expect.stringContaining("top_k")]);
    expect(await told({ results: many(21) })).toEqual([]);
    expect(await told({ count: 20, next: null, results: many(20) })).toEqual([]);
    expect(await told(pages[0])).toEqual([expect.stringContaining("continues past")]);
    expect(await told({ count: 103, next: null, results: many(3) })).toEqual([
      expect.stringContaining("3 of the listing's 103"),
    ]);
  });
});

describe("a plain list", () => {
  test("of strings, or of objects with loosely named fields", async () => {
    expect(await readFile(FACTS)).toMatchObject({ format: "json", facts: FACTS });
    const { items } = await readFile({
      notes: [{ Text: FACTS[0], userId: "ada", created: "2026-05-08" }, { text: "" }],
    });
    expect(items).toMatchObject([
      { fact: FACTS[0], owner: { user: "ada" }, createdAt: "2026-05-08" },
      { place: "a.json, item 2", error: "It has no fact." },
    ]);
  });

  test("an empty one has nothing in it", async () => {
    expect((await readFile({ results: [] })).items).toEqual([]);
  });
});
