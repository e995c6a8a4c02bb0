import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { importFrom } from "../../../src/files/import/index.js";
import type { Store } from "../../../src/index.js";
import { DAY, START } from "../../behaviour/harness.js";
import { failureOf, openOn } from "../../behaviour/project.js";
import { commitAt } from "./markdown-support.js";

const reader = (name: string) => ({
  "src/feed.ts": `export function ${name}(text: string) {\n  const rows = text.split(",");\n  return rows.map(Number);\n}\n`,
});

/** A project whose memory file was committed over a year ago. */
async function projectWith(lines: string[], files: Record<string, string> = {}) {
  const fixture = await openOn({ ...reader("parseOrder"), ...files, "CLAUDE.md": lines.join("\n\n") });
  const { box, store } = fixture;
  commitAt(box, new Date(START - 500 * DAY).toISOString());
  return { ...fixture, importAll: () => importFrom(store, join(box.project, "CLAUDE.md")) };
}

const allOf = async (store: Store) => (await store.list()).memories.reverse();

it("marks as no longer true the lines that the audit proves stale, and no others", async () => {
  const { box, store, importAll } = await projectWith(
    [
      "Orders are read by `parseOrder()`.",
      "Carts are kept in `src/cart.ts`, which the checkout reads.",
      "`POOL_SIZE` is 10.",
      "Errors go to `captureException()` of the monitoring library.",
      "The feed is read in `src/feed.ts`.",
    ],
    { "src/cart.ts": "export const cart = [];\n", "src/db.ts": "export const POOL_SIZE = 10;\n" },
  );
  rmSync(join(box.project, "src/cart.ts"));
  box.write({ ...reader("readOrder"), "src/db.ts": "export const POOL_SIZE = 25;\n" });
  box.commit("Drift");
  const { remarks } = await importAll();
  expect((await allOf(store)).map(failureOf)).toEqual([
    expect.stringContaining("parseOrder"),
    expect.stringContaining("src/cart.ts"),
    expect.stringContaining("POOL_SIZE is 25"),
    undefined,
    undefined,
  ]);
  expect(remarks.map(({ place }) => place)).toEqual(
    expect.arrayContaining(["CLAUDE.md:1", "CLAUDE.md:3", "CLAUDE.md:5"]),
  );
  expect((await store.repair()).corrected.map(({ fact }) => fact)).toContain("`POOL_SIZE` is 25.");
});

it("repairs an imported line back to its first words when a rename is reverted", async () => {
  const { box, store, importAll } = await projectWith(["Orders are read by `parseOrder()`."]);
  await importAll();
  for (const name of ["readOrder", "parseOrder"]) {
    box.write(reader(name));
    box.commit("Rename");
    await store.repair();
    expect(await allOf(store)).toMatchObject([{ fact: `Orders are read by \`${name}()\`.`, warnings: [] }]);
  }
});

it("neither asks a person about an old rule that is in use, nor has the model distrust it", async () => {
  const { store, importAll } = await projectWith(["Always format the code before you commit."]);
  await importAll();
  const { text } = await store.context("format the code");
  expect(text).toContain("It is very old, but nothing in the project speaks against it.");
  expect([(await store.review()).total, (await store.review({ for: "person" })).total]).toEqual([1, 0]);
});

it("never says that nothing speaks against an old line that is no longer true", async () => {
  const { box, store, importAll } = await projectWith(["Orders are read by `parseOrder()`."]);
  await importAll();
  box.write(reader("readOrder"));
  const [{ id } = { id: "" }] = await allOf(store);
  for (const { warnings } of [await store.get(id), (await store.unpin(id)).memory]) {
    const said = warnings.map(({ message }) => message).join(" ");
    expect(said).toMatch(/^No longer true.*Likely stale/);
  }
});

it("calls neither of two lines of one date the later", async () => {
  const { store, importAll } = await projectWith(["We use Redis.", "We do not use Redis."]);
  await importAll();
  const doubts = (await allOf(store)).flatMap(({ warnings }) =>
    warnings.filter(({ code }) => code === "conflict"),
  );
  expect(doubts.map(({ message }) => message.split(". ")[1])).toEqual(
    Array(2).fill("Neither is known to be newer."),
  );
});
