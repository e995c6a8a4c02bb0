import { expect, test } from "vitest";
import { open } from "./harness.js";
import { add, factsOf, idsOf, said, write } from "./shorthand.js";

test("pages give each memory once, newest first, while the store changes", async () => {
  const { store } = await open();
  const facts = Array.from({ length: 9 }, (_, n) => `Port ${n}`);
  await store.rememberMany(facts.map((fact) => said(fact)));
  const pages: string[][] = [];
  let cursor: string | undefined;
  do {
    const page = await store.list({ limit: 3, cursor });
    pages.push(factsOf(page.memories));
    for (const id of idsOf(page.memories)) await store.forget(id);
    await add(store, `Late ${pages.length}`);
    cursor = page.cursor ?? undefined;
  } while (cursor);
  expect(pages).toHaveLength(3);
  expect(pages.flat()).toEqual(facts.reverse());
});

test("a memory comes back as written, after a restart", async () => {
  const { store, reopen } = await open();
  const given = { subject: "web", key: "port", kind: "config", metadata: { tags: ["a", 1, null] } } as const;
  const { memory } = await write(store, 'Port 80\n\t"quoted" 🚀', given);
  expect(memory).toMatchObject({ ...given, id: expect.stringMatching(/^[a-z0-9]{10}$/), lastUsedAt: null });
  const reopened = await reopen();
  expect(await reopened.list()).toEqual({ memories: [memory], cursor: null });
  expect(await reopened.resolveId(memory.id.slice(0, 4))).toBe(memory.id);
});
