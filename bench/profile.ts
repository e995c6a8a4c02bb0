// What `learn` keeps of labelled conversations, and what reaches the profile. See docs/benchmarks.md.

import { readFileSync } from "node:fs";
import * as z from "zod";
import { readArguments, withStore } from "./contradictions/harness.js";
import { share } from "./drift/checkout.js";

const spans = z.array(z.string());
const conversation = z.object({
  messages: z.array(z.unknown()),
  vital: spans,
  facts: spans,
  pasted: spans,
  orders: spans,
});

const { path, keywords } = readArguments("bench/profile.ts");
const conversations = readFileSync(path, "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => conversation.parse(JSON.parse(line)));

const counts: Record<string, boolean[]> = {};
await withStore(keywords, async (all) => {
  for (const [at, { messages, vital, facts, pasted, orders }] of conversations.entries()) {
    const store = all.with({ scope: { user: `user-${at}` } });
    const kept = (await store.learn(messages)).learned.filter(({ pending }) => !pending);
    const { memories: profile } = await store.context(undefined, { profile: true });
    const count = (name: string, sought: string[], among: { fact: string }[]) => {
      counts[name] = [
        ...(counts[name] ?? []),
        ...sought.map((span) => among.some(({ fact }) => fact.includes(span))),
      ];
    };
    count("allergies, needs and limits in the profile", vital, profile);
    count("other facts kept", facts, kept);
    count("pasted sentences kept", pasted, kept);
    count("orders and questions kept", orders, kept);
  }
});
console.table(
  Object.fromEntries(
    Object.entries(counts).map(([name, all]) => [name, share(all.filter(Boolean).length, all.length)]),
  ),
);
