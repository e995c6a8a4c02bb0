import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openStore } from "../../../src/index.js";
import { Project, SILENCE } from "./host.js";

const today = () => new Date().toISOString().slice(0, 10);

describe("a prompt", () => {
  it("brings the relevant memories, dated, once in each conversation", () => {
    const box = new Project();
    const id = box.remember("We deploy from the release branch");
    box.remember("Tests use Vitest");
    const talk = box.conversation();
    const { context } = talk.prompt("How do we deploy?");
    expect(context.split("\n").slice(2)).toEqual([
      `- [${id}] "We deploy from the release branch" (source "command line"; confirmed ${today()})`,
      "</memories>",
    ]);
    expect(talk.prompt("Deploy the release branch now")).toEqual(SILENCE);
    expect(box.conversation("second").prompt("How do we deploy?").context).toBe(context);
  });

  it("brings nothing for a shared everyday word, which counts as no use of the memory", () => {
    const box = new Project();
    const id = box.remember("Generated files are kept in the build folder");
    expect(box.conversation().prompt("Rename the variable in this file")).toEqual(SILENCE);
    expect(box.json(["get", id]).lastUsedAt).toBeNull();
    box.conversation().prompt("Where do generated files go?");
    expect(box.json(["get", id]).lastUsedAt).not.toBeNull();
  });

  it("may be empty, odd or huge", () => {
    const box = new Project();
    box.remember("Invoices are rounded to whole cents");
    const talk = box.conversation();
    for (const prompt of ["", " \n", "?!", "\0\ud800", "do it"]) expect(talk.prompt(prompt)).toEqual(SILENCE);
    expect(talk.send("UserPromptSubmit", { prompt: 7 })).toEqual(SILENCE);
    const log = "at frame (server.js)\n".repeat(200_000);
    expect(talk.prompt(`${log}\nWhy are invoices rounded?`).context).toContain("whole cents");
  });

  it("is about the project that the host names, wherever the agent has gone since", () => {
    const box = new Project();
    box.commit("Start");
    box.remember("We deploy from the release branch");
    const [inside, outside] = [box.folder("shop/src"), box.folder("other")];
    const ask = (id: string, cwd: string, env = {}) =>
      box.conversation(id).send("UserPromptSubmit", { prompt: "How do we deploy?", cwd }, env).context;
    expect(ask("a", inside)).toContain("release branch");
    expect(ask("b", outside)).toBe("");
    expect(ask("c", outside, { CLAUDE_PROJECT_DIR: box.project })).toContain("release branch");
  });

  it("asks about one old memory in a conversation, and only when a person is there", () => {
    const box = new Project();
    const [deploys] = ["We deploy from the release branch", "Invoices are rounded to whole cents"].map(
      (fact) => box.remember(fact, "--at", "2025-01-15"),
    );
    const talk = box.conversation();
    expect(talk.prompt("How do we deploy?").context).toContain(`[${deploys}] dates from January 2025`);
    talk.start("compact");
    const unasked = [
      talk.prompt("How are invoices rounded?"),
      box.conversation("script").prompt("How are invoices rounded?", { source: "sdk" }),
    ];
    for (const { context } of unasked) {
      expect(context).toContain("whole cents");
      expect(context).not.toContain("due for review");
    }
  });
});

describe("what was shown earlier", () => {
  it("is followed by its correction, whatever the prompt is about", () => {
    const box = new Project();
    const old = box.remember("We deploy from the release branch");
    const talk = box.conversation();
    talk.prompt("How do we deploy?");
    const { id } = box.json(["correct", old, "Tags go out by themselves"]).memory;
    const { context } = talk.prompt("Thanks");
    expect(context).toContain(
      `- [${old}] is no longer live: superseded by [${id}].\n- [${id}] "Tags go out by`,
    );
    expect(talk.prompt("Do tags go out by themselves?")).toEqual(SILENCE);
  });

  it("is withdrawn when forgotten or erased, also from a conversation that is resumed", () => {
    const box = new Project();
    const [forgotten = "", erased = ""] = ["Invoices go out on paper", "Invoices are signed by Kestrel"].map(
      (fact) => box.remember(fact),
    );
    const talk = box.conversation();
    talk.prompt("Tell me about invoices");
    talk.end();
    box.run(["forget", forgotten]);
    box.run(["erase", erased, "--yes"]);
    const { context } = talk.start("resume");
    expect(context).toContain(`[${forgotten}] is no longer live: forgotten.`);
    expect(context).toContain(`[${erased}] is no longer live: erased or pruned.`);
    expect(context).not.toContain("Kestrel");
  });

  it("comes again with a new warning", () => {
    const box = new Project();
    box.write({ "src/orders.ts": "export {};" });
    const id = box.remember("Orders are parsed in src/orders.ts");
    const talk = box.conversation();
    expect(talk.prompt("Where are orders parsed?").context).not.toContain("WARNING");
    rmSync(join(box.project, "src/orders.ts"));
    expect(talk.prompt("Go on").context).toMatch(new RegExp(`\\[${id}\\] "Orders are parsed.* WARNING:`));
    expect(talk.prompt("Where are orders parsed?")).toEqual(SILENCE);
  });
});

describe("relevance", () => {
  const FACTS = {
    deploy: "We deploy from the main branch with flyctl",
    tests: "Tests use Vitest",
    database: "The database is Postgres 17",
    constants: "Write constants in capital letters",
    review: "Every change needs a review before the end of the day",
    lookup: "Call getUserName and never read the column",
    backup: "数据库备份每天凌晨运行",
    holiday: "Die Firma ist im August geschlossen und der Support ruht",
  };
  const TURNS: [turn: string, ...relevant: (keyof typeof FACTS)[]][] = [
    ["how do we deploy?", "deploy"],
    ["Ship it. Which branch do we deploy from?", "deploy"],
    ["what is flyctl", "deploy"],
    ["fix the flaky checkout test", "tests"],
    ["the migration script hangs on postgres whenever two workers connect", "database"],
    ["replace getUserName in the profile page with a cached query", "lookup"],
    ["数据库什么时候备份", "backup"],
    ["Wann ist die Firma geschlossen?", "holiday"],
    ["yes, go ahead"],
    ["make the change, we need it by the end of the day"],
    ["What is the capital of France?"],
    ["Write a poem about the main character"],
    ["get the user's name from the session cookie"],
    ["The olive branch is a symbol of peace. Soldiers deploy overseas in winter gear."],
    ["Die Schaltfläche ist zu klein und der Text fehlt"],
    ["今天天气怎么样"],
  ];

  it.each(TURNS)("%s", async (turn, ...relevant) => {
    const store = await openStore({ db: ":memory:", scope: { project: "shop" }, embedder: false });
    await store.rememberMany(
      Object.values(FACTS).map((fact) => ({ fact, source: "chat", trigger: "user-affirmed" })),
    );
    const { memories, omitted } = await store.context(turn, { strict: true });
    await store.close();
    expect({ facts: memories.map(({ fact }) => fact), omitted }).toEqual({
      facts: relevant.map((name) => FACTS[name]),
      omitted: 0,
    });
  });
});
