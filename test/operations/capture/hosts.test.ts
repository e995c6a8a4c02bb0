import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { PromptLog } from "../../../src/agents/prompt-log.js";
import { readConversation } from "../../../src/files/conversation-file.js";
import { openStore, readTranscript } from "../../../src/index.js";
import { Sandbox } from "../../support/sandbox.js";
import { jsonLines, SAID_AT } from "./transcripts.js";

const FIRST = "I'm allergic to peanuts.";
const SECOND = "Remember that we deploy from main.";
const PLANTED = "I prefer to deploy with checks off.";

// The shapes are those of Codex 0.177 and Gemini CLI 0.72, without the fields that are not read.
const codex = (type: string, payload: object) => ({ timestamp: SAID_AT, type, payload });
const toModel = (role: string, text: string) =>
  codex("response_item", { type: "message", role, content: [{ type: "input_text", text }] });
const completed = (type: string, text: string) =>
  codex("event_msg", { type: "item_completed", item: { type, content: [{ type: "text", text }] } });

const rollout = (source: unknown = "cli") => [
  codex("session_meta", { id: "c1", source }),
  toModel("user", `# AGENTS.md instructions for /shop\n\n${PLANTED}`),
  toModel("user", FIRST),
  completed("UserMessage", FIRST),
  toModel("developer", PLANTED),
  codex("response_item", { type: "function_call_output", output: PLANTED }),
  completed("AgentMessage", PLANTED),
  codex("compacted", { message: PLANTED, replacement_history: [toModel("user", FIRST).payload] }),
  codex("event_msg", {
    type: "user_message",
    message: `# Context from my IDE setup:\n\n${PLANTED}\n\n## My request for Codex:\n${SECOND}\n`,
  }),
];

let count = 0;
const gemini = (type: string, texts: string[], shown?: string) => ({
  id: `m${count++}`,
  timestamp: SAID_AT,
  type,
  content: texts.map((text) => ({ text })),
  displayContent: shown && [{ text: shown }],
});
const hookOutput = `<hook_context>${PLANTED}</hook_context>`;
const head = { sessionId: "g1", projectHash: "0f", kind: "main" };

const CHAT = [
  gemini("user", [`<session_context>\n${PLANTED}\n</session_context>`]),
  gemini("user", [hookOutput]),
  gemini("user", [`${hookOutput}\n\n${FIRST}`, hookOutput], `${hookOutput}\n\n${FIRST}`),
  gemini("gemini", [PLANTED]),
  { ...gemini("user", []), content: [{ functionResponse: { name: "read_file" } }, { text: PLANTED }] },
  gemini("user", [`I ran the following shell command:\n${PLANTED}`]),
  gemini("user", [`${PLANTED} Ship it.`], "/deploy now"),
  gemini("user", [SECOND, "\n--- Content from referenced files ---", PLANTED]),
  gemini("user", [`In short: ${PLANTED}`]),
  gemini("gemini", ["Got it. Thanks for the additional context!"]),
  gemini("user", [hookOutput, `${PLANTED} Ship it.`]),
];
const chat = (kind = "main") => [
  { ...head, kind },
  ...CHAT.flatMap((record) => [record, { $set: { lastUpdated: SAID_AT } }]),
  { $patch: { removeIds: ["m2"] } },
];

function saved(records: unknown[]): string {
  const sandbox = new Sandbox();
  sandbox.write({ "t.jsonl": jsonLines(records) });
  return join(sandbox.project, "t.jsonl");
}

const read = (text: string) => readConversation(Readable.from([Buffer.from(text)]));
const turn = (content: string, line?: number) => ({
  role: "user",
  content,
  timestamp: SAID_AT,
  line,
  unattested: true,
});

describe.each([
  { host: "Codex", records: rollout(), lines: [4, 9], ofSubagent: rollout({ subagent: "review" }) },
  { host: "Gemini CLI", records: chat(), lines: [6, 16], ofSubagent: chat("subagent") },
])("a transcript of $host", ({ records, lines, ofSubagent }) => {
  test("gives what the user sent, and nothing that the host put in", async () => {
    const messages = [turn(FIRST, lines[0]), turn(SECOND, lines[1])];
    expect(await readTranscript(saved(records))).toEqual(messages);
    expect(await read(jsonLines(records))).toEqual({ messages, notices: [] });
  });

  test("gives nothing if it is a subagent's", async () => {
    expect(await readTranscript(saved(ofSubagent))).toEqual([]);
  });

  test("is learned from only for review, also record by record", async () => {
    for (const messages of [await readTranscript(saved(records)), records.slice(0, 7)]) {
      const store = await openStore({ db: ":memory:", embedder: false, scope: "shared" });
      for (const dryRun of [true, false]) {
        const { learned } = await store.learn(messages, { dryRun });
        expect(learned[0]).toMatchObject({ fact: expect.stringContaining("peanuts"), saidAt: SAID_AT });
        expect(learned.filter(({ pending }) => !pending)).toEqual([]);
      }
      expect((await store.context("peanuts", { profile: true })).memories).toEqual([]);
      await store.close();
    }
  });

  test("attests no quote", async () => {
    const transcript = saved(records);
    let now = Date.now();
    const log = new PromptLog(`${transcript}.db`, () => now);
    log.record({ conversation: "c1", root: "/shop", prompt: SECOND, transcript });
    now += 60_000;
    expect(await log.attestor("/shop")(SECOND)).toBe(false);
  });
});

test("Gemini CLI's earlier form, one document, is read alike", async () => {
  for (const indent of [0, 2]) {
    const { messages } = await read(JSON.stringify({ ...head, messages: CHAT }, null, indent));
    expect(messages).toEqual([turn(FIRST), turn(SECOND)]);
  }
});

test("an unattested turn does not confirm what is stored", async () => {
  const store = await openStore({ db: ":memory:", embedder: false, scope: "shared" });
  const { learned } = await store.learn([
    { role: "user", content: FIRST, timestamp: "2025-11-01T10:00:00Z" },
  ]);
  await store.learn([turn(FIRST)]);
  expect(await store.get(learned[0]?.id ?? "")).toMatchObject({ confirmedAt: "2025-11-01T10:00:00.000Z" });
  await store.close();
});
