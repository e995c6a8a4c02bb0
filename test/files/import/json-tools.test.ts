import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { textOfFile } from "../../../src/agents/anthropic/files.js";
import { memoryToolHandlers } from "../../../src/agents/anthropic/index.js";
import { StilltrueStore } from "../../../src/agents/langgraph/index.js";
import { statementAbout } from "../../../src/files/import/json/tool.js";
import { fixture, importing, read, readFile } from "./json-support.js";

const parsed = (name: string) => JSON.parse(readFileSync(fixture(`json/${name}`), "utf8"));

// @modelcontextprotocol/server-memory wrote mcp-memory.jsonl (its version was not recorded), and mem0ai 3.3.1 for
// TypeScript wrote mem0-ts.json. The make scripts beside the other files say what wrote those.
test.each([
  "mcp-memory.jsonl",
  "graphiti.json",
  "zep-js.json",
  "zep-python.json",
  "letta.af",
  "letta-listing.json",
  "anthropic.json",
  "langgraph-js.json",
  "langgraph-python.json",
])("%s has no bad record, and adds nothing the second time", async (name) => {
  const { bring } = await importing();
  const { read, skipped, errors } = await bring(fixture(`json/${name}`));
  expect(errors).toEqual([]);
  expect(await bring(fixture(`json/${name}`))).toMatchObject({ duplicate: read - skipped, removed: 0 });
});

describe("the MCP memory server", () => {
  const entity = (...observations: string[]) =>
    JSON.stringify({ type: "entity", name: "Ada", entityType: "person", observations });

  test("each observation and relation is an undated fact that stands alone", async () => {
    const { bring, byFact } = await importing();
    const result = await bring(fixture("json/mcp-memory.jsonl"));
    expect(result).toMatchObject({ format: "mcp-memory", read: 19, skipped: 1 });
    const memories = await byFact();
    expect(memories["Heron: Run the linter before every commit"]).toMatchObject({
      subject: "Heron",
      confirmedAt: null,
    });
    expect(Object.keys(memories)).toEqual(
      expect.arrayContaining(["Bob lives in Lagos", "alice reports to carol"]),
    );
  });

  test.each([
    ["Al", "Also likes tea", "Al: Also likes tea"],
    ["John_Smith", "John Smith's car is red", "John Smith's car is red"],
    ["C++", "Builds need C++ 20", "Builds need C++ 20"],
    ["田中", "田中さんは東京にいます", "田中さんは東京にいます"],
    ["Ada", "Adaは東京にいます", "Adaは東京にいます"],
  ])("%s is named once in %s", (name, statement, fact) => {
    expect(statementAbout(name, statement)).toBe(fact);
  });

  test("the answer of read_graph is read too", async () => {
    const graph = {
      entities: [{ name: "Ada", entityType: "person", observations: ["Likes tea"] }],
      relations: [{ from: "Ada", to: "Acme", relationType: "worksAt" }],
    };
    expect((await readFile(graph)).facts).toEqual(["Ada: Likes tea", "Ada works at Acme"]);
  });

  test("what leaves the file is forgotten, but not what stood in a broken line", async () => {
    const { bringText, byFact } = await importing();
    const relation = JSON.stringify({ type: "relation", from: "Ada", to: "Acme", relationType: "WORKS_AT" });
    await bringText(`${entity("Likes tea", "Plays chess")}\n${relation}`);
    expect(await bringText(`${entity("Likes tea").slice(0, -9)}\n${relation}`)).toMatchObject({
      failed: 1,
      removed: 0,
    });
    expect(await bringText(`${entity("Likes tea")}\n${relation}`)).toMatchObject({ removed: 1 });
    expect(await byFact()).toMatchObject({
      "Ada: Likes tea": { status: "live" },
      "Ada: Plays chess": { status: "forgotten" },
    });
  });
});

describe("Zep and Graphiti", () => {
  const [MAY, JUNE] = ["2026-05-01T00:00:00Z", "2026-06-01T00:00:00Z"];
  const edge = (uuid: string, more: object) => ({
    uuid,
    fact: uuid,
    name: "USES",
    source_node_uuid: "ada",
    target_node_uuid: uuid,
    created_at: JUNE,
    ...more,
  });
  const old = edge("old", { valid_at: MAY, invalid_at: JUNE, expired_at: JUNE });

  test("Graphiti's edges keep their ends, their replacements and their times", async () => {
    const { bring, byFact } = await importing();
    await bring(fixture("json/graphiti.json"));
    const memories = await byFact();
    expect(memories).toMatchObject({
      "Alice works at Acme": {
        status: "superseded",
        supersededBy: memories["Alice works at Example Widgets"]?.id,
      },
      "Alice works at Example Widgets": {
        status: "live",
        scope: { user: "alice" },
        confirmedAt: "2026-06-01T09:00:00.000Z",
      },
      "Alice lives in Lisbon": { confirmedAt: "2026-06-01T08:00:00.000Z" },
      "Alice rents a studio": { status: "live", expiresAt: "2099-07-01T00:00:00.000Z" },
    });
  });

  test("both of Zep's clients are understood", async () => {
    expect((await read(fixture("json/zep-js.json"))).items).toMatchObject([
      { ref: "e-npm", retired: { replacedBy: "e-yarn", at: new Date("2026-08-01T11:00:00Z") } },
      { ref: "e-yarn" },
    ]);
    expect(await read(fixture("json/zep-python.json"))).toMatchObject({
      items: [
        {
          ref: "e-tea",
          subject: "Bob",
          owner: { user: "u-bob" },
          createdAt: new Date("2026-05-04T10:00:00.123Z"),
        },
      ],
      notices: [{ code: "incomplete-listing" }],
    });
  });

  test.each([
    ["two could be it", [edge("x", { valid_at: JUNE }), edge("y", { valid_at: JUNE })]],
    ["the other is about another matter", [edge("x", { valid_at: JUNE, name: "LIVES_IN" })]],
    ["the other is in another group", [edge("x", { valid_at: JUNE, group_id: "bob" })]],
  ])("no replacement is named if %s", async (_, others) => {
    const [item] = (await readFile([old, ...others])).items;
    expect(item).toHaveProperty("retired.at", new Date(JUNE));
    expect(item).not.toHaveProperty("retired.replacedBy");
  });

  test("every kind of past end is dead, and a bad time costs one edge", async () => {
    const { bringText, byFact } = await importing();
    const edges = [
      edge("marked", { expired_at: JUNE }),
      edge("ended", { invalid_at: "2026-09-01T00:00:00", group_id: "main" }),
      edge("odd", { invalid_at: true }),
      edge("vague", { invalid_at: "around harvest" }),
    ];
    expect(await bringText(JSON.stringify({ edges }))).toMatchObject({ dead: 2, failed: 2 });
    const { marked, ended } = await byFact();
    expect(marked).toMatchObject({ status: "forgotten", expiresAt: null });
    expect(ended).toMatchObject({ status: "expired", expiresAt: "2026-09-01T00:00:00.000Z" });
    expect(ended?.scope).toEqual({ project: "shop" });
  });
});

describe("Letta", () => {
  const block = (id: number, label: string, value: string) => ({
    id: `block-${id}`,
    label,
    value,
    limit: 5000,
  });
  const agentFile = (...blocks: object[]) => ({
    agents: [{ name: "helper", block_ids: ["block-0"], memory_blocks: [] }],
    blocks,
  });
  const factsOf = async (value: string) =>
    (await readFile(agentFile(block(0, "human", value)), "a.af")).facts;

  test("a file gives the user's facts, also if it was encoded twice, and says what it lacks", async () => {
    const text = readFileSync(fixture("json/letta.af"), "utf8");
    const { format, items, notices } = await readFile(text, "a.af");
    expect(format).toBe("letta");
    expect(items.filter((item) => "fact" in item)).toMatchObject([
      { fact: "First name: Ada", subject: "human", place: "a.af, block 1, line 3" },
      { fact: "Occupation: Engineer" },
      { fact: "Prefers short answers with one example", subject: "human: Preferences" },
    ]);
    expect((await readFile(JSON.stringify(text), "a.af")).items).toEqual(items);
    expect(items.at(-1)).toHaveProperty("skipped", expect.stringContaining("persona"));
    expect(notices).toEqual([{ code: "not-in-file", message: expect.stringContaining("archival passages") }]);
  });

  test.each([
    ["Likes tea\nLives in Oslo.\nname: Ada", ["Likes tea", "Lives in Oslo.", "name: Ada"]],
    [
      "Ada has worked on the billing service of the shop since the\nstart of the project.",
      ["Ada has worked on the billing service of the shop since the start of the project."],
    ],
    [
      "Never do this:\n- Push to the main branch on Fridays",
      ["Never do this: Push to the main branch on Fridays"],
    ],
    ["[Open questions]\n- [none yet]\n[Habits]\n- Reviews code before lunch", ["Reviews code before lunch"]],
    ["- Name:\n- Role: [unknown]\n- [none yet]\n- Editor: Helix", ["Editor: Helix"]],
  ])("a block is cut into entries: %j", async (value, facts) => {
    expect(await factsOf(value)).toEqual(facts);
  });

  test("of several agents each keeps its own blocks, and they share the rest", async () => {
    const agents = [
      { name: "one", block_ids: ["block-0", "block-1"] },
      { name: "two", block_ids: ["block-1"] },
    ];
    const { items } = await readFile({
      agents,
      blocks: [block(0, "human", "Likes tea"), block(1, "team", "Ships on Tuesdays")],
    });
    expect(items.map((item) => "fact" in item && item.owner)).toEqual([{ agent: "one" }, undefined]);
  });

  test("an older file has its blocks inside the agent", async () => {
    expect(
      (await readFile({ name: "helper", core_memory: [{ label: "human", value: "Likes tea" }] }, "a.af"))
        .facts,
    ).toEqual(["Likes tea"]);
  });

  test("a later export replaces an entry that was edited", async () => {
    const { bringText, byFact } = await importing();
    const file = (value: string) => JSON.stringify(agentFile(block(0, "human", value)));
    await bringText(file("Name: Ada\nFavourite editor at work: Helix"), "a.af");
    expect(await bringText(file("Name: Ada\nFavourite editor at work: Zed"), "a.af")).toMatchObject({
      stored: 1,
      removed: 1,
    });
    expect((await byFact())["Favourite editor at work: Helix"]?.status).toBe("superseded");
  });

  test("listed passages keep their dates, and a deleted one stays dead", async () => {
    expect((await read(fixture("json/letta-listing.json"))).items).toMatchObject([
      { fact: "Name: Alice", subject: "human" },
      { fact: "Editor: Helix" },
      { ref: "passage-1", createdAt: new Date("2026-04-02T08:30:00Z"), metadata: { tags: ["process"] } },
      { ref: "passage-2", retired: { at: new Date("2026-04-02T08:29:00Z") } },
    ]);
  });
});

describe("LangGraph", () => {
  test("the store serves JavaScript's items as they were, with no expiry from their words", async () => {
    const { store, bring } = await importing();
    await bring(fixture("json/langgraph-js.json"));
    const items = parsed("langgraph-js.json");
    expect(items).toHaveLength(2);
    for (const item of items)
      expect(
        JSON.parse(JSON.stringify(await new StilltrueStore(store).get(item.namespace, item.key))),
      ).toEqual(item);
  });

  test("a label that only Python allows is respelt", async () => {
    const { store, bring } = await importing();
    expect((await bring(fixture("json/langgraph-python.json"))).notices).toMatchObject([{ code: "renamed" }]);
    const [, item] = parsed("langgraph-python.json");
    expect(await new StilltrueStore(store).get(["memories", "user%3A7"], "m1")).toMatchObject({
      value: item.value,
      createdAt: new Date(item.created_at),
    });
  });

  test("a later listing updates an item, and a correction is served", async () => {
    const { store, bringText } = await importing();
    const served = async () => (await new StilltrueStore(store).get(["a"], "k"))?.value;
    for (const [n, updated_at] of [
      [1, "2026-05-01T00:00:00Z"],
      [2, "2026-06-01T00:00:00Z"],
    ])
      await bringText(
        JSON.stringify([{ namespace: ["a"], key: "k", value: { n, tags: ["x"] }, updated_at }]),
      );
    expect(await served()).toEqual({ n: 2, tags: ["x"] });
    await store.correct((await store.list()).memories[0]?.id ?? "", { fact: "n: 3", source: "chat" });
    expect(await served()).toEqual({ n: 3 });
  });
});

describe("an Anthropic memory store", () => {
  const version = (day: number, memory_id: string, operation: string, content: string | null, more = {}) => ({
    type: "memory_version",
    id: `memver_${day}`,
    memory_id,
    memory_store_id: "memstore_1",
    operation,
    content,
    path: `/${memory_id}.md`,
    created_at: `2026-05-0${day}T00:00:00Z`,
    ...more,
  });

  test("the memory tool serves its files to the byte", async () => {
    const { store, bring } = await importing();
    await bring(fixture("json/anthropic.json"));
    const { memories } = await store.list();
    expect(Object.fromEntries(memories.map((memory) => [memory.key, textOfFile(memory)]))).toEqual({
      "/memories/style/tests.md": "# Tests\n\n- Run them before each commit\n",
      "/memories/todo.md": "",
    });
    const shown = await memoryToolHandlers(store).view({ command: "view", path: "/memories/style/tests.md" });
    expect(shown).toContain("- Run them before each commit");
    expect(shown).toContain("2026-10-01");
  });

  test("the default view, and two stores in one file, are refused", async () => {
    const [one, two] = parsed("anthropic.json");
    await expect(readFile({ data: [{ ...one, content: null }] })).rejects.toThrow("view=full");
    await expect(readFile([one, { ...two, memory_store_id: "memstore_2" }])).rejects.toThrow("one at a time");
  });

  test("a path that leaves the folder costs one file", async () => {
    const [one, two] = parsed("anthropic.json");
    expect((await readFile([{ ...one, path: "/../x" }, two])).items).toMatchObject([
      { error: expect.stringContaining("must stay inside") },
      { key: "/memories/todo.md" },
    ]);
  });

  test("versions become history, across a redacted one, and a deleted file stays deleted", async () => {
    const { bringText, byFact } = await importing();
    const data = [
      version(5, "b", "deleted", null),
      version(4, "b", "created", "Gone"),
      version(3, "a", "modified", "Third"),
      version(2, "a", "modified", null, { path: null, redacted_at: "2026-06-01T00:00:00Z" }),
      version(1, "a", "created", "First"),
    ];
    expect(await bringText(JSON.stringify({ data }))).toMatchObject({ stored: 1, dead: 2, skipped: 2 });
    const memories = await byFact();
    expect(memories).toMatchObject({
      First: { status: "superseded", supersededBy: memories.Third?.id },
      Third: { status: "live", key: "/memories/a.md" },
      Gone: { status: "forgotten" },
    });
  });
});
