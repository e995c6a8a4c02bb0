import { describe, expect, it } from "vitest";
import { decodeStream, decodeText } from "../../../src/util/encoding.js";
import { Sandbox } from "../../support/sandbox.js";
import { read } from "./json-support.js";

const FACT = "Zoë’s café in Zürich costs 5 €";
const western = (text: string) => Buffer.from(text.replaceAll("’", "\x92").replaceAll("€", "\x80"), "latin1");
const wide = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

const ENCODINGS: [string, (text: string) => Buffer][] = [
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", wide],
  ["UTF-16BE", (text) => wide(text).swap16()],
  ["Windows-1252", western],
];

function readBytes(name: string, bytes: Buffer) {
  const box = new Sandbox();
  box.write({ [name]: bytes });
  return read(`${box.project}/${name}`, box.project);
}

async function streamed(bytes: Buffer, size: number): Promise<string> {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  let text = "";
  for await (const piece of decodeStream(chunks())) text += piece;
  return text;
}

describe.each(ENCODINGS)("%s", (encoding, encode) => {
  it.each([
    ["a.csv", `id,fact\r\n1,${FACT}\r\n`],
    ["a.txt", `id\tfact\r\n1\t${FACT}\r\n`],
    ["a.json", JSON.stringify([FACT])],
    ["a.jsonl", `${JSON.stringify({ fact: FACT })}\r\n`],
    ["a.md", `- ${FACT}\r\n`],
  ])("is read as %s", async (name, text) => {
    const { facts, notices } = await readBytes(name, encode(text));
    expect(facts).toEqual([FACT]);
    expect(notices.map(({ code }) => code)).toEqual(encoding === "Windows-1252" ? ["guessed-encoding"] : []);
  });

  it("is read where its first letter beyond ASCII comes late", async () => {
    const filler = `${"Tea ".repeat(200)}\n`.repeat(200);
    expect((await readBytes("a.csv", encode(`fact\n${filler}${FACT}\n`))).facts.at(-1)).toBe(FACT);
  });
});

it("does not take a character that is cut between two reads for another encoding", async () => {
  const fact = "東京😀".repeat(9000);
  expect(await readBytes("a.json", Buffer.from(JSON.stringify([`a${fact}`])))).toMatchObject({
    facts: [`a${fact}`],
    notices: [],
  });
  expect(await streamed(Buffer.from(fact), 1001)).toBe(fact);
});

it.each(["é", "東", "😀"])("nor where the cut is within the first one beyond ASCII: %s", async (letter) => {
  const text = `Tea at the caf${letter} in Zürich`;
  for (const size of [1, 15, 16, 17, 18]) expect(await streamed(Buffer.from(text), size)).toBe(text);
});

it.each(ENCODINGS)("streams %s whose first read or last letter is all that tells it", async (_, encode) => {
  expect(await streamed(encode("café"), 1)).toBe("café");
});

it("a stray byte in UTF-8 costs no other letter", () => {
  expect(decodeText(Buffer.concat([Buffer.from("東京 – é\n"), western("it’s")]))).toBe("東京 – é\nit\ufffds");
});

it.each([
  ["Сервер стоит в Москве", "d1e5f0e2e5f020f1f2eee8f220e220cceef1eae2e5"],
  ["サーバーは東京にあります", "8354815b836f815b82cd938c8b9e82c982a082e882dc82b7"],
])("tells another code page by its letters: %s", (text, hex) => {
  expect(decodeText(Buffer.from(hex, "hex"))).toBe(text);
});
