import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { showDigest } from "../../src/cli/output/digest.js";
import { Sandbox } from "../support/sandbox.js";
import { DAY, HOUR, open } from "./harness.js";
import { compose, openOn } from "./project.js";
import { add, after, correct, refused, said } from "./shorthand.js";

const factsIn = ({ items }: { items: { memory: { fact: string } }[] }) =>
  items.map(({ memory }) => memory.fact);

test("a digest tells the last day's new, held, replaced and forgotten memories", async () => {
  const { store, agent, pass } = await open();
  const npm = await add(store, "We install with npm", { source: "kickoff" });
  const lunch = await add(store, "Lunch is at noon");
  const desk = await add(store, "Desks are shared");
  const wide = await add(store, "Write in English", { scope: "shared" });
  await add(store, "Held long ago", { origin: "tool" });
  pass(2 * DAY);
  await correct(agent, npm, "We install with pnpm", { source: "lockfile", reason: "npm is gone" });
  await agent.forget(lunch, { reason: "no canteen" });
  await store.forget(desk);
  await agent.forget(wide);
  pass(HOUR);
  await add(agent, "The API allows 100 calls", { origin: "tool", source: "a web page" });

  const digest = await store.digest();
  expect(digest).toMatchObject({ since: after(DAY + HOUR), until: after(2 * DAY + HOUR), empty: false });
  expect(factsIn(digest.added)).toEqual(["We install with pnpm"]);
  expect(digest.held.items).toMatchObject([
    { memory: { source: "a web page" }, reason: "it comes from tool output", request: null },
    { memory: { id: wide }, request: "forget" },
  ]);
  expect(digest.replaced.items).toMatchObject([
    {
      memory: { id: npm, source: "kickoff" },
      replacement: { fact: "We install with pnpm", source: "lockfile" },
      actor: "agent",
      reason: "npm is gone",
    },
  ]);
  expect(digest.forgotten.items).toMatchObject([{ memory: { id: lunch }, reason: "no canteen" }]);
  expect(digest.review.total).toBe((await store.review()).total);
  expect(showDigest(digest, "text")).toMatch(
    /with npm\n +from kickoff\n +replaced by an agent: npm is gone\n +now \w+ +We install with pnpm\n +from lockfile/,
  );
  expect((await store.list({ status: "all" })).memories.filter(({ lastUsedAt }) => lastUsedAt)).toEqual([]);
});

test("what was approved is new, and what was undone or refused is left out", async () => {
  const { store, agent, pass } = await open();
  const held = await add(store, "Approved later", { origin: "tool" });
  const kept = await add(store, "Brought back");
  pass(2 * DAY);
  await store.approve(held);
  await store.reject(await add(store, "Refused", { origin: "tool" }));
  await agent.forget(kept);
  await store.restore(kept);
  const digest = await store.digest();
  expect(factsIn(digest.added)).toEqual(["Approved later"]);
  expect([digest.held.total, digest.forgotten.total]).toEqual([0, 0]);
});

test("since takes spans and dates, and refuses the rest", async () => {
  const { store, pass } = await open();
  await add(store, "Three days old");
  pass(3 * DAY);
  for (const since of ["7d", "P1W", "4 days ago", "2027-03-10", new Date(after(0))])
    expect((await store.digest({ since })).added.total).toBe(1);
  for (const since of [undefined, "71h", "yesterday"])
    expect((await store.digest({ since })).empty).toBe(true);
  for (const since of ["7", "soon", "2030-01-01", "99999y"])
    expect(await refused(store.digest({ since }), "invalid")).toMatch(/^since /);
});

test("it keeps to the handle's scope, and names scopes across all", async () => {
  const { store, agent } = await open();
  await add(store, "Ours");
  await add(store.with({ scope: { project: "blog" } }), "Theirs");
  expect(factsIn((await agent.digest()).added)).toEqual(["Ours"]);
  expect(showDigest(await store.with({ scope: "all" }).digest(), "text")).toMatch(
    /Theirs\n +from chat, in project blog\n.*Ours\n +from chat, in project shop/,
  );
});

test("checks are judged where the files are at hand, and elsewhere as verify left them", async () => {
  const { store, box, pass } = await openOn(compose("15"));
  const id = await add(store, "The database is Postgres 15");
  pass(2 * DAY);
  box.write(compose("17"));
  const elsewhere = store.with({ scope: "all", root: box.home });
  const failing = [{ memory: { id }, evidence: [expect.stringContaining("postgres:17")] }];
  expect((await store.digest()).failing.items).toMatchObject(failing);
  expect((await elsewhere.digest()).failing.total).toBe(0);
  await store.verify();
  expect((await elsewhere.digest()).failing.items).toMatchObject(failing);
  await store.dismiss(id);
  expect((await store.digest()).empty).toBe(true);
});

test("lists are capped, and totals are true across pages", async () => {
  const { store } = await open();
  await store.rememberMany(Array.from({ length: 1200 }, (_, n) => said(`Note ${n}`, { key: `note-${n}` })));
  const digest = await store.digest({ limit: 2 });
  expect([digest.added.total, ...factsIn(digest.added)]).toEqual([1200, "Note 1199", "Note 1198"]);
  expect(showDigest(digest, "text")).toContain("and 1198 more");
});

test("stored text stays text in mail and in Markdown", async () => {
  const { store, agent } = await open({ scope: { project: "<b>*shop*</b>" } });
  const odd =
    "a\n~s other\n.\n# b\r\n![c](https://example.com/c) <img src=x> www.example.com `` ` \u001b[2J \u2028`";
  const id = await add(store, `${odd} one`, { source: odd });
  await correct(agent, id, `\`${odd} two`, { source: "`", reason: odd });
  await add(store, "語".repeat(2000), { source: "語".repeat(900) });
  const digest = await store.digest();
  for (const format of ["text", "markdown"] as const) {
    const shown = showDigest(digest, format);
    expect(shown).not.toMatch(/^[~.]|(?!\n)[\p{Cc}\p{Zl}]/mu);
    expect(Math.max(...shown.split("\n").map((line) => Buffer.byteLength(line)))).toBeLessThan(998);
  }
  const html = new MarkdownIt({ html: true, linkify: true }).render(showDigest(digest, "markdown"));
  expect(new Set(html.match(/(?<=<)\w+/g))).toEqual(new Set(["h1", "h2", "ul", "li", "p", "code"]));
  expect(html).toContain("&lt;img src=x&gt;");
});

test("a quiet day is one line, or with --quiet nothing", () => {
  const box = new Sandbox();
  expect(box.run(["digest"]).stdout).toMatch(/^Nothing new in project shop-\w+ since .*for review\.\n$/);
  expect(box.run(["digest", "--quiet"])).toMatchObject({ stdout: "", status: 0 });
  box.remember("Tests use Vitest");
  expect(box.run(["digest", "--quiet", "--format", "markdown"]).stdout).toContain("## New (1)");
  expect(box.json(["digest", "--since", "7d"]).added.total).toBe(1);
});
