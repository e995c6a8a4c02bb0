import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type LanguageModel, localModel, type Store, type StoreOptions } from "../../../src/index.js";
import { modelFolder } from "../../../src/search/inference/models.js";
import { open } from "../../behaviour/harness.js";
import { add, factsOf, queue, said, served, write } from "../../behaviour/shorthand.js";
import { Sandbox } from "../../support/sandbox.js";

// The rules make nothing of the first pair, and suspect the second.
const CLASH = ["The repository is public", "The repository is private"] as const;
const SUSPECT = ["The SDK supports Node 20", "The SDK supports Node 22"] as const;

const openJudged = (options?: Partial<StoreOptions>) => open({ embedder: localModel(), ...options });

async function conflictsOf(store: Store, [older, newer]: readonly [string, string]): Promise<string[]> {
  await add(store, older);
  return factsOf((await write(store, newer)).conflicts);
}

describe("the small judge", () => {
  it("links what the rules miss, and retires nothing", async () => {
    const { store } = await openJudged();
    expect(await conflictsOf(store, CLASH)).toEqual([CLASH[0]]);
    expect(await served(store)).toEqual(CLASH);
    const { memories } = await store.recall("public repository");
    expect(memories).toMatchObject([
      { fact: CLASH[1] },
      { warnings: [{ code: "conflict", message: expect.stringMatching(/later/i) }] },
    ]);
  });

  it("leaves alone what the rules only suspect", async () => {
    expect(await conflictsOf((await openJudged()).store, SUSPECT)).toEqual([]);
  });

  it("is not asked about two numbered things", async () => {
    const { store } = await openJudged();
    expect(await conflictsOf(store, ["Ticket 41 is due on Monday", "Ticket 42 is due on Friday"])).toEqual(
      [],
    );
  });

  it("can be turned off, and on with no embedder", async () => {
    const [off, on] = [await openJudged({ localJudge: false }), await open({ localJudge: true })];
    expect([await conflictsOf(off.store, CLASH), await conflictsOf(off.store, SUSPECT)]).toEqual([
      [],
      [SUSPECT[0]],
    ]);
    expect(await conflictsOf(on.store, SUSPECT)).toEqual([]);
  });

  it("keeps two keys, two subjects and two scopes apart", async () => {
    const { store } = await openJudged();
    await add(store, CLASH[0], { key: "diet", subject: "home" });
    await add(store, CLASH[1], { key: "lunch" });
    await add(store, CLASH[1], { subject: "travel" });
    const { conflicts } = await write(store.with({ scope: { project: "other" } }), CLASH[1]);
    expect([conflicts, (await queue(store)).flat().includes("conflict")]).toEqual([[], false]);
  });

  it("judges a batch and an import as it does single writes", async () => {
    const [batch, imported] = [(await openJudged()).store, (await openJudged()).store];
    const facts = [...CLASH, ...SUSPECT];
    const { results } = await batch.rememberMany(facts.map((fact) => said(fact)));
    expect(results).toMatchObject([[], [{ fact: CLASH[0] }], [], []].map((conflicts) => ({ conflicts })));
    await imported.import(
      facts.map((fact, at) => ({
        fact,
        from: "notes",
        place: `${at}`,
        createdAt: new Date(2027, 0, at + 1),
      })),
    );
    for (const store of [batch, imported])
      expect(
        factsOf((await store.list()).memories.filter(({ warnings }) => warnings.length > 0)).sort(),
      ).toEqual([...CLASH].sort());
  });

  it("sees a fact that another writer stored at the same time", async () => {
    const { store } = await openJudged();
    await Promise.all(CLASH.map((fact) => add(store, fact)));
    expect(await queue(store)).toMatchObject([[expect.any(String), "conflict"]]);
  });

  it("leaves a pair that a person has settled", async () => {
    const { store } = await openJudged();
    await add(store, CLASH[0]);
    await store.dismiss(await add(store, CLASH[1]));
    expect([(await store.consolidate()).proposed, await queue(store)]).toEqual([[], []]);
  });

  it("tells the application's judge what it found, and gives way to it", async () => {
    const suggestions: string[] = [];
    const { store } = await openJudged({
      judge: ({ suggested }) => (suggestions.push(suggested) ? "compatible" : undefined),
    });
    expect([await conflictsOf(store, CLASH), suggestions, await queue(store)]).toEqual([
      [],
      ["conflicts"],
      [],
    ]);
  });

  it.each<[string, (store: Store) => Promise<unknown>]>([
    ["the next write", (store) => add(store, "Invoices are sent monthly")],
    ["consolidate", (store) => store.consolidate()],
    ["the upkeep", (store) => store.maintain({ skip: ["backup"] })],
  ])("says so while the model is away, and catches up in %s", async (_, catchUp) => {
    const folder = join(new Sandbox().top, "model");
    const { store } = await open({ embedder: localModel({ folder }), embedTimeout: 60_000 });
    for (const fact of [...CLASH, ...SUSPECT])
      expect((await write(store, fact)).notices).toMatchObject([
        { code: "not-judged", message: expect.stringContaining(folder) },
      ]);
    const warned = async () =>
      factsOf((await store.list()).memories.filter(({ warnings }) => warnings.length > 0)).reverse();
    expect(await warned()).toEqual(SUSPECT);
    cpSync(await modelFolder({}), folder, { recursive: true, dereference: true });
    await catchUp(store);
    expect(await warned()).toEqual(CLASH);
  });

  it("runs from the command line, and in an audit", async () => {
    const box = new Sandbox();
    const env = { STILLTRUE_EMBEDDER: await modelFolder({}) };
    box.run(["remember", CLASH[0]], { env });
    expect(box.json(["remember", CLASH[1]], { env }).conflicts).toMatchObject([{ fact: CLASH[0] }]);
    box.write({
      "CLAUDE.md": "- Pull requests are merged by squashing\n",
      "AGENTS.md": "- Pull requests are merged by rebasing\n",
    });
    expect([box.json(["audit"]).findings, box.json(["audit"], { env }).findings]).toMatchObject([
      [],
      [{ kind: "contradiction" }],
    ]);
  });
});

describe("the language model", () => {
  const REWORDED = [
    "Die Rechnungen werden von Hand verschickt",
    "Die Rechnungen werden automatisch verschickt",
  ] as const;

  /** It finds a clash wherever a note says "automatisch", and no other. */
  function modelThatReads() {
    const prompts: string[] = [];
    const llm: LanguageModel = {
      async complete({ prompt }) {
        prompts.push(prompt);
        const { pairs }: { pairs: { number: number; newer: string }[] } = JSON.parse(prompt);
        return {
          pairs: pairs.map(({ number, newer }) => ({
            number,
            verdict: newer.includes("automatisch") ? "clash" : "both",
          })),
        };
      },
    };
    return { llm, prompts };
  }

  it("links and unlinks, and is not asked about a fact with no likely neighbour", async () => {
    const { llm, prompts } = modelThatReads();
    const { store } = await open({ llm });
    expect([await conflictsOf(store, REWORDED), await conflictsOf(store, SUSPECT)]).toEqual([
      [REWORDED[0]],
      [],
    ]);
    await add(store, "Prices are in cents");
    expect([prompts.length, (await served(store)).length]).toEqual([2, 5]);
  });

  it("is asked once for a batch, and once in consolidate", async () => {
    const { llm, prompts } = modelThatReads();
    const { store } = await open({ llm });
    await store.rememberMany([...REWORDED, ...SUSPECT].map((fact) => said(fact)));
    expect([prompts.length, await queue(store)]).toEqual([1, [[REWORDED[1], "conflict"]]]);
    await store.rememberMany(
      ["The API has 3 replicas in Paris", "The API has 5 replicas in Oslo"].map((fact) => said(fact)),
    );
    expect([(await store.consolidate()).proposed, prompts.length]).toEqual([[], 3]);
  });

  it("is not asked what the small judge is sure of", async () => {
    const { llm, prompts } = modelThatReads();
    const { store } = await openJudged({ llm });
    expect(await conflictsOf(store, ["Logs are kept for 30 days", "Logs are kept for 90 days"])).toHaveLength(
      1,
    );
    expect(prompts).toEqual([]);
  });

  it.each<[string, LanguageModel["complete"]]>([
    ["answers nonsense", async () => ({ pairs: [{ number: 1, verdict: "replaces" }] })],
    ["never answers", () => new Promise(() => {})],
  ])("leaves the write as it would be with none if it %s", async (_, complete) => {
    const { store } = await open({ llm: { complete }, llmTimeout: 50 });
    await add(store, SUSPECT[0]);
    expect(await write(store, SUSPECT[1])).toMatchObject({
      replaced: [],
      conflicts: [{}],
      notices: [{ code: "llm-failed" }],
    });
  });
});
