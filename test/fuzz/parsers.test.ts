import { InvalidArgumentError } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { StilltrueError } from "../../src/index.js";
import { open } from "../behaviour/harness.js";
import { said } from "../behaviour/shorthand.js";
import { PARSERS, PIECES } from "./parsers.js";

const runs = Number(process.env.PROPERTY_RUNS ?? 10);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

const pieces = (maxLength: number) => fc.string({ unit: fc.constantFrom(...PIECES), maxLength, size: "max" });
const text = fc.oneof(pieces(4), pieces(40));

function refusingOnly<Result>(parse: () => Result): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof StilltrueError || error instanceof InvalidArgumentError) return undefined;
    throw error;
  }
}

const holds = (property: (input: string) => void) =>
  fc.assert(
    fc.property(text, (input) => void property(input)),
    { seed, numRuns: runs * 200 },
  );

test.each(Object.entries(PARSERS))("%s answers or refuses any text, the same each time", (_, parse) => {
  holds((input) => expect(refusingOnly(() => parse(input))).toEqual(refusingOnly(() => parse(input))));
});

test.each(["expiry", "moment"] as const)("every %s is a time that a store can hold", (name) => {
  holds((input) => {
    const time = refusingOnly(() => PARSERS[name](input));
    if (typeof time === "number") expect(new Date(time).toISOString()).toMatch(/^\d{4}-/);
  });
});

test.each(["claims", "commands", "code"] as const)("the %s point into their text", (name) => {
  holds((input) => {
    for (const { token, offset } of PARSERS[name](input)) expect(input.slice(offset)).toContain(token);
  });
});

test("any fact is stored or refused, and any query is answered or refused", async () => {
  const { store } = await open();
  const isRefusal = (error: StilltrueError) =>
    expect(["invalid", "secret", "personal-data"]).toContain(error.code);
  const property = fc.asyncProperty(text, text, async (fact, query) => {
    await store.remember(said(fact)).catch(isRefusal);
    await store.context(query).catch(isRefusal);
  });
  await fc.assert(property, { seed, numRuns: runs * 30 });
  expect((await store.stats()).live).toBeGreaterThan(runs * 10);
});
