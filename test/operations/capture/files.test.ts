import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { readConversation } from "../../../src/files/conversation-file.js";
import { readTranscript } from "../../../src/index.js";
import { remarksOf } from "../../../src/text/speech/remarks.js";
import { refused } from "../../behaviour/shorthand.js";
import { Sandbox } from "../../support/sandbox.js";
import { entry, jsonLines, SAID_AT, TRANSCRIPT } from "./transcripts.js";

describe("readTranscript", () => {
  function transcriptOf(text: string) {
    const sandbox = new Sandbox();
    sandbox.write({ "s.jsonl": text });
    return readTranscript(join(sandbox.project, "s.jsonl"));
  }

  test("gives what the person typed, and passes over a half-written last line", async () => {
    const half = JSON.stringify(entry("I prefer tabs.")).slice(0, -5);
    expect(await transcriptOf(jsonLines(TRANSCRIPT) + half)).toEqual([
      { role: "user", content: "Remember that the café opens at nine.", timestamp: SAID_AT, line: 2 },
      { role: "user", content: "I prefer small commits.", timestamp: SAID_AT, line: 13 },
    ]);
  });

  test("keeps a line whole across reads, and across Unicode's line separator", async () => {
    const content = `${"é".repeat(200_000)}\u2028end`;
    expect(await transcriptOf(`\ufeff${JSON.stringify(entry(content))}\r\n`)).toMatchObject([{ content }]);
  });

  test("says why a file cannot be read", async () => {
    const { project } = new Sandbox();
    expect(await refused(readTranscript(join(project, "none")), "not-found")).toMatch(/no such file/);
    expect(await refused(readTranscript(project), "invalid")).toMatch(/directory/);
    expect(await refused(transcriptOf('[{ "role": "user" }]'), "invalid")).toMatch(/JSON list/);
  });
});

describe("a conversation's file", () => {
  const messages = [
    { role: "user", content: "I prefer café au lait." },
    { role: "assistant", content: "I prefer tea." },
    { role: "user", content: "We use pnpm now." },
  ];
  const pretty = JSON.stringify(messages, null, 2);
  const read = (text: string | Buffer) => readConversation(Readable.from([Buffer.from(text)]));

  test.each(
    Object.entries({
      "a list": pretty,
      "a list on one line": JSON.stringify(messages),
      "a request's body": JSON.stringify({ model: "any", messages }),
      "a list with a BOM and CRLF": `\ufeff${pretty.replaceAll("\n", "\r\n")}`,
      "a list with comments and trailing commas": `// chat\n${pretty.replace(/\n]$/, ", /* end */\n]")}`,
      lines: jsonLines(messages),
      "lines with gaps, commas and CRLF": `\n${jsonLines(messages).replaceAll("\n", ",\r\n\r\n")}`,
      "lines that each hold a list": jsonLines(messages.map((message) => ({ messages: [message] }))),
    }),
  )("may be %s", async (_name, text) => {
    const { messages, notices } = await read(text);
    expect(remarksOf(messages).remarks.map(({ fact }) => fact)).toEqual([
      "I prefer café au lait",
      "We use pnpm now",
    ]);
    expect(notices).toEqual([]);
  });

  test("tells of a broken line, and keeps the others", async () => {
    expect(await read(jsonLines(messages).replace('tea."}', "te"))).toMatchObject({
      messages: [{ line: 1 }, { line: 3 }],
      notices: [{ code: "unreadable-line", message: expect.stringContaining("Line 2") }],
    });
  });

  test("tells of a line with an unknown role", async () => {
    const { notices } = await read(jsonLines(messages).replace("assistant", "customer"));
    expect(notices).toEqual([{ code: "unknown-role", message: expect.stringContaining("Line 2") }]);
  });

  test("tells when a transcript marks no turn as a person's", async () => {
    expect(await read(jsonLines([entry("I prefer tea.", { origin: undefined })]))).toMatchObject({
      messages: [],
      notices: [{ code: "unattributed" }],
    });
  });

  test.each<[string, string | Buffer, RegExp]>([
    ["prose", "User: remember that we use pnpm", /not JSON/],
    ["UTF-16", Buffer.from(pretty, "utf16le"), /UTF-8/],
    ["broken JSON", pretty.replace('"assistant"', "assistant"), /line 7/],
    ["endless nesting", "[".repeat(100_000), /line 1/],
    ["lines of something else", '{"role":"user","content":"hi"}\n{"level":"info"}', /Line 2 has no role/],
  ])("is refused if it is %s", async (_name, text, cause) => {
    expect(await refused(read(text), "invalid")).toMatch(cause);
  });

  test("is refused if a line never ends", async () => {
    const chunk = Buffer.alloc(1 << 20, "a");
    async function* endless() {
      for (;;) yield chunk;
    }
    expect(await refused(readConversation(endless()), "invalid")).toMatch(/Line 1 is over 64 MB/);
  });
});

test.each([
  ["blank lines", "\n".repeat(65_536), /1,000,000 lines/],
  ["turns", `${JSON.stringify({ role: "user", content: "word ".repeat(100_000) })}\n`, /64 MB/],
])("endless %s stop at a stated limit", async (_, text, limit) => {
  async function* endless() {
    for (const chunk = Buffer.from(text); ; ) yield chunk;
  }
  expect(await refused(readConversation(endless()), "invalid")).toMatch(limit);
});
