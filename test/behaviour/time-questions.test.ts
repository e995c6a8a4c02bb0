import { expect, test } from "vitest";
import { slimAnswer } from "../../src/agents/tools.js";
import type { Embedder, Store } from "../../src/index.js";
import { DAY, HOUR, open } from "./harness.js";
import { add, after, correct, factsOf, recalled, warningsOf } from "./shorthand.js";

const inBlock = async (store: Store, query: string, strict = true) =>
  factsOf((await store.context(query, { strict })).memories);

/** Each is named after the day on which it was said. Today is Wednesday, 10 March 2027. */
const DAYS = {
  Alder: "2026-03-20",
  Birch: "2027-01-12",
  Cedar: "2027-02-03",
  Elm: "2027-02-24",
  Fir: "2027-03-02",
  Hazel: "2027-03-06",
  Larch: "2027-03-09",
  Maple: "2027-03-10",
};

test("a period with no other words gives what was said then, latest first", async () => {
  const { store } = await open();
  for (const [fact, at] of Object.entries(DAYS)) await add(store, fact, { at });
  const expected = {
    "what did I say last month?": "Elm Cedar",
    "What did we decide yesterday?": "Larch",
    "what did we decide on Tuesday": "Larch",
    "what did we discuss two weeks ago?": "Elm",
    "what did I say two months ago?": "Birch",
    "what did I say a few days ago?": "Hazel",
    "what did I tell you in January?": "Birch",
    "what did I tell you last March?": "Alder",
    "what did I say last year?": "Alder",
    "what did I say in 2026?": "Alder",
    "what have I told you today?": "Maple",
    "what did we talk about over the weekend?": "Hazel",
    "what did I say on 3 February?": "Cedar",
    "what did I say on 2027-02-03?": "Cedar",
    "what did I say in the past 5 days?": "Maple Larch Hazel",
    "what have we decided since Monday?": "Maple Larch",
    "what did I say before February?": "Birch Alder",
    "what did I say between January and February?": "Elm Cedar Birch",
    "Thanks. Remind me what we agreed last week.": "Hazel Fir",
    "last week": "Hazel Fir",
    "what did I say in 2019?": "",
    "what did I say 99999999 years ago?": "",
    "what is on Tuesday?": "",
    "I did it yesterday.": "",
    'Translate "what did I say yesterday?"': "",
  };
  for (const [query, facts] of Object.entries(expected)) {
    expect((await recalled(store, query)).join(" "), query).toBe(facts);
    expect((await inBlock(store, query)).join(" "), query).toBe(facts);
  }
  expect(await store.context("what did I say this year?", { limit: 2 })).toMatchObject({ omitted: 5 });
});

test("a day is the store's own", async () => {
  const { store } = await open({ timeZone: "Pacific/Auckland" });
  await add(store, "Alder", { at: "2027-03-08T11:30:00Z" });
  await add(store, "Birch", { at: "2027-03-09T11:30:00Z" });
  expect(await recalled(store, "what did I say yesterday?")).toEqual(["Alder"]);
});

test("a confirmation moves nothing, a repeat is said twice, and an undated import was never said", async () => {
  const { store, pass } = await open();
  const confirmed = await add(store, "Alder", { at: "2027-02-03" });
  await add(store, "Birch", { at: "2027-02-04" });
  await store.import([{ fact: "Cedar", from: "notes.md", place: "notes.md:1" }]);
  await store.confirm(confirmed);
  await store.confirm((await store.recall("Cedar")).memories[0]?.id ?? "");
  const repeated = await add(store, "Birch", { at: "yesterday" });
  pass(HOUR);
  await store.confirm(repeated);
  expect(await recalled(store, "what did I say last month?")).toEqual(["Birch", "Alder"]);
  expect(await recalled(store, "what did I say yesterday?")).toEqual(["Birch"]);
  expect(await recalled(store, "what did I say today?")).toEqual([]);
});

test("the period's matches lead, others follow, and its words match nothing by themselves", async () => {
  const { store } = await open();
  await add(store, "The car makes an odd noise on cold mornings", { at: "2027-03-02" });
  await add(store, "Lunch is at noon", { at: "2027-03-02" });
  await add(store, "My car is red");
  await add(store, "Bins go out every week, the glass last");
  const query = "what did I tell you about my car last week?";
  const facts = ["The car makes an odd noise on cold mornings", "My car is red"];
  expect(await recalled(store, query)).toEqual(facts);
  expect(await inBlock(store, query)).toEqual(facts);
});

test("a crowded period leaves room for a good match, and a crowd outside hides none of its own", async () => {
  const { store } = await open();
  for (let n = 0; n < 70; n++) await add(store, `Trip idea ${n}`, { at: "2027-02-03", key: `idea-${n}` });
  await add(store, "I took a trip to Oslo last month");
  await add(store, "A trip by sleeper train would be pleasant some day", { at: "2027-01-05" });
  const query = "where was the trip I took last month?";
  const facts = await recalled(store, query, { limit: 4 });
  expect(facts[0]).toMatch(/^Trip idea/);
  expect(facts).toContain("I took a trip to Oslo last month");
  expect(await inBlock(store, query, false)).toContain("I took a trip to Oslo last month");
  expect((await recalled(store, "which trip did I mention in January?"))[0]).toMatch(/sleeper/);
});

test("a fact that names the period answers what happened then", async () => {
  const { store } = await open();
  await add(store, "The roof leaked in January");
  expect(await recalled(store, "what happened in January?")).toEqual(["The roof leaked in January"]);
});

test("meaning finds a period's matches and an earlier state", async () => {
  const embedder: Embedder = {
    id: "topics",
    embed: async (texts) =>
      texts.map((text) =>
        Float32Array.from(
          /car|Volvo|Saab|Fiat/.test(text) ? [1, 0, 0] : /Lunch/.test(text) ? [0, 1, 0] : [0, 0, 1],
        ),
      ),
  };
  const { store } = await open({ embedder });
  await add(store, "Fiat sold", { at: "2027-03-02" });
  await add(store, "Lunch is at noon", { at: "2027-03-02" });
  await add(store, "A Saab", { key: "ride" });
  await add(store, "A Volvo", { key: "ride" });
  expect(await recalled(store, "what did I say about my car last week?")).toEqual(["Fiat sold", "A Volvo"]);
  expect(await recalled(store, "my old car")).toEqual(["A Volvo", "A Saab", "Fiat sold"]);
});

async function withAPast() {
  const fixture = await open();
  const pairs = {
    home: ["I live in Lisbon", "I live in Berlin"],
    job: ["Nurse at the clinic", "I teach biology"],
    drink: ["I drink coffee", "Only tea for me"],
    packages: ["We use npm", "We use pnpm"],
    tests: ["Run the tests with jest before a commit", "Run the tests with vitest before a commit"],
    deploy: ["We deploy the image by hand", "We deploy the image from CI"],
  };
  for (const [key, [old = "", present = ""]] of Object.entries(pairs)) {
    await add(fixture.store, old, { key, at: "2025-01-01" });
    await add(fixture.store, present, { key, at: "2026-06-01" });
  }
  return { ...fixture, pairs };
}

test("a question about an earlier state gives the present fact and then what it replaced", async () => {
  const { store, pairs } = await withAPast();
  const questions: Record<string, keyof typeof pairs> = {
    "where did I live before?": "home",
    "Where did I live before Berlin?": "home",
    "where did I live before I moved?": "home",
    "Do you remember where I used to live?": "home",
    "Originally, where did I live?": "home",
    "what did we use previously?": "packages",
    "what did we originally use?": "packages",
    "what did we use before pnpm?": "packages",
    "The lockfile is from pnpm. What did we use before?": "packages",
    "my old job": "job",
    "What was my previous job?": "job",
    "Tell me about my former job": "job",
    "what did I use to drink?": "drink",
    "Didn’t I use to drink coffee?": "drink",
  };
  for (const [query, key] of Object.entries(questions)) {
    const facts = pairs[key].toReversed();
    expect((await recalled(store, query)).slice(0, 2), query).toEqual(facts);
    expect((await inBlock(store, query)).slice(0, 2), query).toEqual(facts);
  }
});

test("an ordinary question or prompt gets nothing that has ended", async () => {
  const { store } = await withAPast();
  for (const query of [
    "run the tests before a commit",
    "what must I do before deploying?",
    "what did I run before the commit?",
    "which tests did we run before deploying?",
    "what did I drink before lunch?",
    "what did I drink the night before?",
    "where did I live?",
    "what did I drink last year?",
    "Did the tests pass before?",
    "Have we seen the tests fail before?",
    "What did I say previously about the tests?",
    "As I said before, run the tests",
    "What I tried previously broke the tests",
    "What should I do if the tests were green before?",
    "Did the previously failing tests pass?",
    "what did we use to build the image?",
    "what did we use to deploy?",
    "How did we get used to npm?",
    "Which image used to deploy is smallest?",
    "Which tests did we run before changing the image?",
    "Which tests did we have to run before?",
    "What is my old image doing here?",
    "Remember my old tests are slow",
    "Which tool is used to deploy?",
    "Which image was used to deploy?",
    "Where is the script we used to deploy?",
    "I am used to npm",
    "Delete the old tests",
    "How do I remove my old image?",
    "how old is the image?",
    "my old tests failed",
    "What was my previous question about tests?",
    "Where do I live originally?",
    'Add a test for the query "where did I live before?"',
    "Fix this:\n```\n// where did I live before?\n```",
  ]) {
    const found = [...(await store.recall(query)).memories, ...(await store.context(query)).memories];
    expect(factsOf(found.filter(({ status }) => status !== "live")), query).toEqual([]);
  }
});

test("only the sentence that asks is answered from the past", async () => {
  const { store } = await withAPast();
  const facts = await inBlock(store, "Run the tests with vitest. Also, where did I live before?");
  expect(facts).toEqual([
    "I live in Berlin",
    "I live in Lisbon",
    "Run the tests with vitest before a commit",
  ]);
});

test("what has ended says so, with when and by what, and does not count as used", async () => {
  const { store, agent } = await withAPast();
  const query = "where did I live before?";
  const answer = await agent.recall(query);
  const [present, old] = answer.memories;
  const message = `No longer true: superseded on 2026-06-01 by ${present?.id}, "I live in Berlin".`;
  const labelled = { status: "superseded", warnings: [{ code: "no-longer-true", message }] };
  expect(old).toMatchObject(labelled);
  expect(slimAnswer(answer)).toMatchObject({ memories: [{ status: "live" }, labelled] });
  const { text, omitted } = await agent.context(query);
  expect(text.split("\n").find((line) => line.includes("Lisbon"))).toContain(`WARNING: ${message}`);
  expect(omitted).toBe(0);
  expect((await store.get(old?.id ?? "")).lastUsedAt).toBeNull();
  expect(await recalled(store, query, { limit: 1 })).toEqual(["I live in Berlin"]);
});

test("an explicit status or asOf keeps its meaning", async () => {
  const { store, pass } = await withAPast();
  pass(DAY);
  const query = "where did I live before?";
  expect(await recalled(store, query, { status: "live" })).toEqual(["I live in Berlin"]);
  expect(await recalled(store, query, { status: "superseded" })).toEqual(["I live in Lisbon"]);
  expect(await recalled(store, query, { asOf: after(HOUR) })).toEqual(["I live in Berlin"]);
  expect(await recalled(store, "where did I live in 2026?", { asOf: after(HOUR) })).toEqual([
    "I live in Berlin",
  ]);
});

test("an expired fact comes with the one that is served again, also a pinned one", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Home is Berlin", { key: "home", pinned: true });
  await add(store, "I live in a hotel", { key: "home", expires: "1d" });
  pass(3 * DAY);
  const { memories, omitted } = await store.context("where did I live before?");
  const message = `No longer true: it expired on 2027-03-11. In its place is ${id}, "Home is Berlin".`;
  expect(memories).toMatchObject([{ id }, { status: "expired", warnings: [{ message }] }]);
  expect(omitted).toBe(0);
});

test("what was corrected or taken back is labelled as a possible mistake", async () => {
  const { store } = await open();
  await correct(store, await add(store, "I live in Bern"), "I live in Berlin", { reason: "misheard" });
  const first = await add(store, "I drink tea", { key: "drink" });
  await add(store, "I drink ink", { key: "drink" });
  await store.restore(first);
  for (const query of ["where did I live before?", "what did I use to drink?"])
    expect((await store.recall(query)).memories.map(warningsOf)).toEqual([[], ["corrected"]]);
});

test("a long line gives its latest versions and its first, and none that is true again", async () => {
  const { store, pass } = await open();
  for (const port of [80, 81, 82, 83, 84, 85, 86, 85]) {
    await add(store, `The port is ${port}`, { key: "port" });
    pass(DAY);
  }
  const facts = await recalled(store, "what was the port originally?");
  expect(facts).toEqual([85, 86, 84, 83, 80].map((port) => `The port is ${port}`));
});

test("what was forgotten, rejected, held, erased or is another scope's never comes back", async () => {
  const { store, agent, pass } = await open();
  await store.forget(await add(store, "I live in Oslo"));
  await add(store, "I live in Riga", { key: "flat" });
  await store.forget(await add(store, "I live in Riga, by the river", { key: "flat" }));
  await store.reject(await add(agent, "I live in Rome", { origin: "tool" }));
  await add(agent, "I live in Turin", { origin: "tool" });
  await correct(agent, await add(agent, "I live in Bari", { origin: "tool" }), "I live in Pisa");
  await add(store, "I live in Graz", { key: "house" });
  await store.erase(await add(store, "I live in Linz", { key: "house" }));
  await add(store, "I live in a note", { tier: "session" });
  await add(store, "I may live in Nice", { kind: "hypothesis" });
  const other = store.with({ scope: { project: "other" } });
  await add(other, "I live in Cork", { key: "home" });
  await add(other, "I live in Sligo", { key: "home" });
  await add(store, "I live in Berlin", { key: "home" });
  for (const days of [0, 40]) {
    pass(days * DAY);
    const facts = await recalled(store, "where did I live before?");
    expect(facts.filter((fact) => days > 0 || !/note|Nice/.test(fact))).toEqual(["I live in Berlin"]);
  }
  expect(await recalled(agent, "what did I say last month?")).toEqual(["I live in Berlin"]);
});
