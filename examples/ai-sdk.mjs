import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { openStore } from "stilltrue";
import { memoryInstructions, memoryMiddleware, memoryTools } from "stilltrue/ai-sdk";

// In place of your provider's model: it makes one scripted call, so that this runs with no key.
const input = JSON.stringify({
  fact: "The user is allergic to peanuts",
  quote: "I am allergic to peanuts",
  source: "chat",
  origin: "user",
  trigger: "user-affirmed",
});
const rest = {
  finishReason: { unified: "stop" },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
};
const base = new MockLanguageModelV4({
  doGenerate: [
    { content: [{ type: "tool-call", toolCallId: "1", toolName: "memory_remember", input }], ...rest },
    { content: [{ type: "text", text: "Better not." }], ...rest },
  ],
});

const store = await openStore({
  db: ":memory:",
  scope: { user: "u1" },
  agentWrites: "hold",
  embedder: false,
});
const agent = {
  model: wrapLanguageModel({ model: base, middleware: memoryMiddleware(store) }),
  tools: memoryTools(store),
  instructions: memoryInstructions,
};

const { toolResults } = await generateText({ ...agent, prompt: "Remember that I am allergic to peanuts." });
console.log("attested:", toolResults[0].output.attested);

await generateText({ ...agent, prompt: "Can I have the peanut sauce?" });
console.log(base.doGenerateCalls[1].prompt.at(-1).content[0].text);
await store.close();
