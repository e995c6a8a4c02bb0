// Anthropic's memory tool on stilltrue. With a key, hand `tool` to client.beta.messages.toolRunner({ tools: [tool], ... }).
// Here the commands that Claude would send are run directly, so it needs no key and no network.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { openStore } from "stilltrue";
import { memoryToolHandlers } from "stilltrue/anthropic";

const folder = await mkdtemp(join(tmpdir(), "stilltrue-example-"));
let now = new Date("2027-03-10T09:00:00Z");
const store = await openStore({
  db: join(folder, "memory.db"),
  scope: { project: "shop" },
  embedder: false,
  now: () => now,
});
const tool = betaMemoryTool(memoryToolHandlers(store));

const path = "/memories/project.md";
await tool.run({ command: "create", path, file_text: "# Shop\nInstall with npm." });
await tool.run({ command: "str_replace", path, old_str: "npm", new_str: "pnpm" });

now = new Date("2027-11-10T09:00:00Z");
console.log(await tool.run({ command: "view", path }));

const { memories } = await store.list({ key: path });
const { versions } = await store.history(memories[0].id);
console.log(`\nVersions: ${versions.map(({ status }) => status).join(", ")}`);

await store.close();
await rm(folder, { recursive: true });
