import { expect, test } from "vitest";
import type { Store } from "../../src/index.js";
import { DAY, open, START } from "./harness.js";
import { add } from "./shorthand.js";

/** Each corner as its day and its confidence, with a star for a confirmation. */
async function corners(store: Store, id: string): Promise<string[]> {
  const { points } = await store.curve(id);
  return points.map(
    ({ at, confidence, confirmed }) =>
      `${(Date.parse(at) - START) / DAY}: ${confidence}${confirmed ? "*" : ""}`,
  );
}

test("the curve falls, rises with a confirmation, and goes on to zero", async () => {
  const { store, pass } = await open();
  const id = await add(store, "Port 80", { confidence: 0.6 });
  pass(180 * DAY);
  await store.confirm(id);
  pass(90 * DAY);
  expect(await corners(store, id)).toEqual(["0: 0.6*", "180: 0.4", "180: 0.9*", "270: 0.8", "990: 0"]);
});

test("the curve stops where a memory ends, and stays level for one that does not decay", async () => {
  const { store, pass } = await open();
  const ending = await add(store, "Ends", { confidence: 0.9, expires: "90d" });
  const forgotten = await add(store, "Forgotten", { confidence: 0.9 });
  const lesson = await add(store, "Learnt", { confidence: 0.9, kind: "lesson" });
  pass(180 * DAY);
  await store.forget(forgotten);
  expect(await corners(store, ending)).toEqual(["0: 0.9*", "90: 0.8"]);
  expect(await corners(store, forgotten)).toEqual(["0: 0.9*", "180: 0.7", "180: 0"]);
  expect(await corners(store, lesson)).toEqual(["0: 0.9*", "180: 0.9", "360: 0.9"]);
  const stranger = store.with({ scope: { project: "blog" } });
  await expect(stranger.curve(lesson)).rejects.toMatchObject({ code: "not-found" });
});
