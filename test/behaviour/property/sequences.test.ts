import fc from "fast-check";
import { expect, test } from "vitest";
import type { Store } from "../../../src/index.js";
import { createFixture } from "../harness.js";
import { idsOf } from "../shorthand.js";
import { drive } from "./drive.js";
import { Reference } from "./reference.js";
import { PLACES, scopeOf, step } from "./steps.js";

// Raise PROPERTY_RUNS, and vary PROPERTY_SEED, to search further after a change to the rules.
const numRuns = Number(process.env.PROPERTY_RUNS ?? 30);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

async function expectAgreement(store: Store, model: Reference, places: string[]): Promise<void> {
  const { memories } = await store.with({ scope: "all" }).list({ status: "all" });
  expect(memories.map(({ id, status }) => `${id} ${status}`).reverse()).toEqual(
    model.rows.map((row) => `${row.id} ${model.status(row)}`),
  );
  expect(idsOf(memories)).toEqual(
    expect.arrayContaining(memories.flatMap(({ supersededBy }) => supersededBy ?? [])),
  );
  for (const place of places) {
    const served = (await store.with({ scope: scopeOf(place) }).list()).memories.reverse();
    const slots = served.flatMap(({ key, scope }) => (key ? JSON.stringify([key, scope]) : []));
    expect(slots).toEqual([...new Set(slots)]);
    expect(idsOf(served)).toEqual(model.served(place).map(({ id }) => id));
  }
}

test("any sequence of verbs and passing time serves what the reference serves", {
  timeout: numRuns * 4000,
}, async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: "max" }), async (steps) => {
    const fixture = await createFixture();
    const model = new Reference();
    try {
      for (const [index, next] of steps.entries()) {
        await drive(fixture, model, next, index);
        await expectAgreement(fixture.store, model, [next.place]);
      }
      await expectAgreement(fixture.store, model, PLACES);
    } finally {
      await fixture.dispose();
    }
  });
  await fc.assert(property, { seed, numRuns, unbiased: true });
});
