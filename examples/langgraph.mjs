// A LangGraph graph whose long-term store is stilltrue. It needs no key and no network.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { openStore } from "stilltrue";
import { StilltrueStore } from "stilltrue/langgraph";

const folder = await mkdtemp(join(tmpdir(), "stilltrue-example-"));
let now = new Date("2027-03-10T09:00:00Z");
const store = await openStore({
  db: join(folder, "memory.db"),
  scope: { user: "ada" },
  embedder: false,
  now: () => now,
});

const graph = new StateGraph(Annotation.Root({ learnt: Annotation(), known: Annotation() }))
  .addNode("chat", async ({ learnt = {} }, config) => {
    for (const [key, text] of Object.entries(learnt)) await config.store.put(["profile"], key, { text });
    const items = await config.store.search(["profile"]);
    return {
      known: items.map(({ value, warnings }) => value.text + (warnings ? ` (${warnings[0].code})` : "")),
    };
  })
  .addEdge(START, "chat")
  .compile({ store: new StilltrueStore(store, { ttl: ({ key }) => (key === "trip" ? "7d" : undefined) }) });

const { known } = await graph.invoke({ learnt: { home: "Lives in Lagos", trip: "Is visiting Accra" } });
console.log("In March:", known.join("; "));

now = new Date("2027-11-10T09:00:00Z");
console.log("In November:", (await graph.invoke({ learnt: {} })).known.join("; "));

await store.close();
await rm(folder, { recursive: true });
