import { once } from "node:events";
import { expect, test } from "vitest";
import { said } from "../../behaviour/shorthand.js";
import { Sandbox } from "../../support/sandbox.js";
import { testSchema } from "./places.js";
import { openAt } from "./shop.js";

test("a large project is verified in a thread, which opens the same schema", async () => {
  const box = new Sandbox();
  box.write(Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`src/part${n}.ts`, ""])));
  box.commit("Start");
  const store = await openAt(testSchema().url, { root: box.project });
  const checks = [{ type: "path" as const, path: "src/gone.ts" }];
  const { memory } = await store.remember(said("The entry point is there", { checks }));
  const [result] = await Promise.all([store.verify(), once(process, "worker")]);
  expect(result).toMatchObject({ holds: 0, fails: 1 });
  expect((await store.history(memory.id)).events.map(({ type }) => type)).toContain("check-failed");
});
