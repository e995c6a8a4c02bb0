import { describe, expect, it } from "vitest";
import { DAY, HOUR, open, START } from "./harness.js";
import { add, factsOf, queue, refused, served } from "./shorthand.js";

async function withOldFact() {
  const fixture = await open({ scope: { user: "u1" } });
  const id = await add(fixture.store, "Lives in Lagos");
  await add(fixture.store, "Drinks tea");
  fixture.pass(120 * DAY);
  const ask = (query = "Lagos restaurants") => fixture.agent.context(query, { ask: true });
  return { ...fixture, id, ask };
}

describe("a question for the user", () => {
  it("is about one relevant memory that is due, and only on request", async () => {
    const { store, id, ask } = await withOldFact();
    const { question, text } = await ask();
    expect(question).toEqual({ id, text: "As of March 2027: “Lives in Lagos” Is that still true?" });
    expect(text).toMatch(new RegExp(`\\[${id}\\] dates from March 2027.*\n</memories>$`));
    expect((await ask("the weather")).question).toBeUndefined();
    expect(await store.context("Lagos")).not.toHaveProperty("question");
  });

  it("is never about what other users share", async () => {
    const { store, pass, ask } = await withOldFact();
    await add(store, "Support opens at nine", { scope: "shared" });
    pass(120 * DAY);
    const { memories, question } = await ask("support");
    expect([memories.length, question]).toEqual([1, undefined]);
  });

  it.each([
    [{ stillTrue: true }, "confirmed", ["Lives in Lagos", "Drinks tea"]],
    [{ stillTrue: false }, "forgotten", ["Drinks tea"]],
    [{ stillTrue: false, fact: "Lives near Lagos" }, "corrected", ["Drinks tea", "Lives near Lagos"]],
  ])("is settled by the answer %j", async (answer, outcome, left) => {
    const { store, id, ask } = await withOldFact();
    expect((await store.answer(id, answer)).outcome).toBe(outcome);
    expect(await served(store)).toEqual(left);
    expect(await queue(store)).toEqual([["Drinks tea", "unconfirmed"]]);
    expect((await ask()).question).toBeUndefined();
  });

  it("is not for an agent to answer, and takes no answer that says both", async () => {
    const { store, agent, id } = await withOldFact();
    await refused(agent.answer(id, { stillTrue: true }), "forbidden");
    await refused(store.answer(id, { stillTrue: true, fact: "Lives in Accra" }), "invalid");
  });
});

it("context leaves out what the prompt has already, and says nothing when that is all", async () => {
  const { store } = await open();
  const first = await add(store, "Deploys need a ticket");
  const second = await add(store, "Deploys run on Tuesdays");
  const rest = await store.context("deploys", { exclude: [first] });
  expect([factsOf(rest.memories), rest.omitted]).toEqual([["Deploys run on Tuesdays"], 0]);
  expect((await store.context("deploys", { exclude: [first, second] })).text).toBe("");
});

it("endSession spares the notes written from a given time on", async () => {
  const { store, pass } = await open();
  await add(store, "Trying the old parser", { tier: "session" });
  pass(HOUR);
  await add(store, "Bisecting the flaky test", { tier: "session" });
  await store.endSession({ before: new Date(START + HOUR) });
  expect(await served(store)).toEqual(["Bisecting the flaky test"]);
});
