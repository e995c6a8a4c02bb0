// A whole assistant for many users: it learns from what they say, and is reminded of it. It needs no key.
import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { openStore } from "stilltrue";
import { memoryMiddleware } from "stilltrue/ai-sdk";

// In place of your provider's model. It keeps the prompts that it is sent.
const base = new MockLanguageModelV4({
  doGenerate: {
    content: [{ type: "text", text: "Noted." }],
    finishReason: { unified: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  },
});

const store = await openStore({ db: ":memory:", scope: { project: "assistant" }, embedder: false });
const memoryOf = (user) => store.with({ scope: { project: "assistant", user } });

/** Starts a conversation, and gives the function that takes the user's turns. */
function conversation(user, source) {
  console.log(`\n${user}, ${source}`);
  const middleware = memoryMiddleware(memoryOf(user), {
    learn: { source },
    onLearn({ learned }) {
      for (const { fact } of learned) console.log(`    learned: ${fact}`);
    },
  });
  const model = wrapLanguageModel({ model: base, middleware });
  const messages = [];
  return async (content) => {
    console.log(`  > ${content}`);
    messages.push({ role: "user", content });
    const { text } = await generateText({ model, instructions: "You help in the kitchen.", messages });
    messages.push({ role: "assistant", content: text });
  };
}

/** Prints the facts that were in the model's last prompt. */
function showMemories() {
  const { prompt } = base.doGenerateCalls.at(-1);
  const parts = prompt.flatMap(({ role, content }) => (role === "user" ? content : []));
  const blocks = parts.filter(({ text }) => text.startsWith("<memories>"));
  for (const { text } of blocks)
    for (const [fact] of text.matchAll(/"[^"\n]+"/g)) console.log(`    in the prompt: ${fact}`);
}

let say = conversation("ana", "chat 1");
await say("I'm allergic to peanuts. How long do I boil an egg?");
await say("I live in Lagos.");

say = conversation("ben", "chat 2");
await say("I'm allergic to shellfish.");

// The request shares no word with the allergy. The profile brings it.
say = conversation("ana", "chat 3");
await say("Can you give me a recipe for dinner?");
showMemories();
await say("I no longer live in Lagos. I live in Accra now.");
await say("Where can I buy the ingredients?");
showMemories();

const ana = memoryOf("ana");
const lines = [];
for await (const line of ana.export()) lines.push(line);
console.log(`\nExported ana: ${lines.length} lines`);
console.log(`Erased ana: ${(await ana.eraseScope(ana.scope)).erased.length} memories`);

for (const user of ["ana", "ben"]) {
  await conversation(user, "a new chat")("Can you give me a recipe for dinner?");
  showMemories();
}
await store.close();
