import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import type { RememberInput, Store } from "../../../src/index.js";
import { BINARY } from "../../support/sandbox.js";
import { githubToken } from "../../text/screen/made-up.js";
import { seed } from "./seed.js";
import { type Site, startSite } from "./site.js";
import { describeInChromium, press, ready, sees, signIn } from "./visit.js";

const MARKUP = `<img src=x onerror="alert(1)"> & </blockquote><script>alert(2)</script> <a href="#/health">link</a>`;

const PHONE = { width: 375, height: 667 };

let site: Site;
/** The one that `ui` gives. */
let token: string;
/** A second project, in whose folder the server was not started. */
let depot: { root: string; project: string };
let cases = 0;

function commit(message: string, files: Record<string, string>): string {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: depot.root,
      encoding: "utf8",
    });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(depot.root, path)), { recursive: true });
    writeFileSync(join(depot.root, path), `${text}\n`);
  }
  git("add", "-A");
  git("commit", "-qm", message);
  return git("rev-parse", "--short=7", "HEAD").trim();
}

/** Most tests need not sit out the moment for which each card takes no answer. */
async function signedIn(route: string, isHurried = true): Promise<Page> {
  const page = await signIn(`${site.origin}/#/${route}`, token);
  if (isHurried)
    await page.evaluate("{ const wait = setTimeout; setTimeout = (act, ms) => wait(act, ms / 10) } 0");
  return page;
}

/** A scope of the second project, for one test. Its decisions are a person's to settle, whatever the files say. */
function corner() {
  const scope = { user: `case${++cases}`, project: depot.project };
  const store = site.store.with({ scope, root: depot.root });
  const usual = { source: "chat", origin: "user", trigger: "user-affirmed", kind: "decision" } as const;
  const say = async (fact: string, extra: Partial<RememberInput> = {}, as = store) =>
    (await as.remember({ ...usual, fact, ...extra })).memory.id;
  return {
    scope,
    store,
    say,
    /** Each is due for review, in this order. */
    async due(...facts: string[]): Promise<string[]> {
      const ids = [];
      for (const fact of facts)
        ids.push(await say(fact, { key: fact, verbatim: true, recheckOn: ["audit"] }));
      await store.signal("audit");
      return ids;
    },
    open: (more = {}, isHurried = true) =>
      signedIn(`review?${new URLSearchParams({ ...scope, ...more })}`, isHurried),
  };
}

const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));
const lastStep = (page: Page) => page.locator(".last-step p").textContent();
const codesOf = async (store: Store, id: string) => (await store.get(id)).warnings.map(({ code }) => code);

async function isInView(page: Page, part: Locator): Promise<boolean> {
  const box = await part.boundingBox();
  return box !== null && box.y >= 0 && box.y + box.height <= (page.viewportSize()?.height ?? 0);
}

async function statuses(store: Store): Promise<Record<string, string>> {
  const { memories } = await store.list({ status: "all", limit: 1000 });
  return Object.fromEntries(memories.map(({ fact, status }) => [fact, status]));
}

describeInChromium("the review in a browser", () => {
  beforeAll(async () => {
    site = await startSite(({ db, root, project }) => {
      depot = { root: join(dirname(root), "depot"), project: "" };
      return seed(db, root, project);
    });
    const body = JSON.stringify({ code: new URL(site.link).hash.replace("#code=", "") });
    const headers = { "content-type": "application/json" };
    ({ token } = await (await fetch(`${site.origin}/v1/signIn`, { method: "POST", headers, body })).json());
    execFileSync("git", ["init", "-qb", "main", depot.root]);
    commit("Start", { "README.md": "Depot" });
    // A write makes the command record the project's folder.
    const env = { PATH: process.env.PATH, HOME: dirname(depot.root), STILLTRUE_EMBEDDER: "off" };
    const args = [
      BINARY,
      "remember",
      "The depot opens at six",
      "--db",
      join(env.HOME, "memory.db"),
      "--json",
    ];
    const written = execFileSync(process.execPath, args, { cwd: depot.root, env, encoding: "utf8" });
    depot.project = JSON.parse(written).memory.scope.project;
    return site.close;
  }, 60_000);

  // It comes first, and leaves the queue empty for the others.
  test("a whole review by keyboard, with markup in the facts", async () => {
    const { store, scope } = site;
    await store
      .with({ scope, actor: "agent" })
      .remember({ fact: MARKUP, source: "<b>a page</b>", origin: "tool", trigger: "task-completion" });
    const page = await signedIn("review");

    await sees(page, "package.json now says react ^19.1.0");
    await press(page, "e", "React 18");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("The storefront runs <b>React</b> 19");
    await page.keyboard.press("Enter");

    await sees(page, "It would replace");
    await press(page, "n", "legacy peer flag");
    await sees(page, "<b>a page</b>");
    expect(await page.locator(".fact").textContent()).toBe(MARKUP);
    expect(await page.locator(".card :is(img, script, b), .fact a").count()).toBe(0);
    await press(page, "y", "onerror");

    await sees(page, "Conflicts with another memory");
    expect(await page.locator("mark").allTextContents()).toEqual(["Friday", "Monday"]);
    const beforeConflict = await statuses(store);
    await press(page, "y", "Friday");
    await sees(page, "Reason: the code sets a longer age");
    await press(page, "y", "14 days");
    await press(page, "s", "on-call rota");

    // Three steps back, of which the conflict's took two calls. A look at a memory's page loses none.
    await sees(page, "sandbox bank");
    await page.keyboard.press("o");
    await sees(page, "Dots are confirmations");
    await page.keyboard.press("1");
    for (const shown of ["sandbox bank", "on-call rota", "14 days"]) await press(page, "u", shown);
    await sees(page, "4 of 12");
    expect(await statuses(store)).toEqual(beforeConflict);

    await press(page, "n", "Friday");
    await press(page, "n", "14 days");
    await press(page, "s", "on-call rota");
    await press(page, "n", "sandbox bank");
    await press(page, "y", "small pull requests");
    await press(page, "f", "style guide");
    await press(page, "y", "Checkout latency");
    await sees(page, "Came with no date");
    await press(page, "y", "invoiced quarterly");
    await press(page, "n", "always kept");
    await sees(page, "11 decisions made. 1 left to review.");
    await page.keyboard.press("c");
    await press(page, "y", "on-call rota");
    await sees(page, "All caught up");

    expect((await store.review()).total).toBe(0);
    expect(await statuses(store)).toMatchObject({
      "The storefront is on React 18, so server actions are not available": "superseded",
      "The storefront runs <b>React</b> 19": "live",
      "We install with npm, using the legacy peer flag": "rejected",
      "We install with pnpm": "live",
      [MARKUP]: "live",
      "The staging database is reset every Friday morning": "forgotten",
      "The staging database is reset every Monday morning": "live",
      "Session cookies last for 14 days": "live",
      "Session cookies last for 30 days": "superseded",
      "The sandbox bank rejects transfers on weekends": "forgotten",
      "Guest carts are kept for thirty days": "live",
      "Guest carts are always kept for thirty days": "superseded",
    });
    const confidenceOf = async (query: string) => (await store.recall(query)).memories[0]?.confidence;
    expect(await confidenceOf("checkout latency")).toBe(0.9);
    expect(await confidenceOf("style guide")).toBeCloseTo(0.756, 2);
  });

  test("no decision is made by accident, or on a card that was not seen", async () => {
    const { store, due, open } = corner();
    const [, , charlie = "", delta = ""] = await due("Alpha", "Bravo", "Charlie", "Delta", "Echo");
    const page = await open({}, false);
    const forgotten: string[] = [];
    page.on(
      "request",
      (request) => request.url().endsWith("/forget") && forgotten.push(request.postDataJSON().id),
    );
    // A step that was started would show here at once, since it disables the buttons.
    const isIdle = async () => expect(await page.locator('.decision [aria-disabled="true"]').count()).toBe(0);

    await ready(page, "n");
    for (const chord of ["Control+y", "Alt+n", "Meta+y", "Shift+N"]) await page.keyboard.press(chord);
    await page.keyboard.press("?");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("n");
    await page.keyboard.press("Escape");
    await isIdle();
    await sees(page, "1 of 5");

    await page.keyboard.down("n");
    await sees(page, "2 of 5");
    await ready(page, "n");
    await page.keyboard.down("n");
    await page.keyboard.up("n");
    await isIdle();

    // A key that comes in the very moment in which the next card appears.
    await page.evaluate(() => {
      const watcher = new MutationObserver(() => {
        if (document.querySelector(".fact")?.textContent !== "Charlie") return;
        watcher.disconnect();
        dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
      });
      watcher.observe(document.body, { subtree: true, childList: true });
    });
    await press(page, "n", "Bravo");

    await sees(page, "Charlie");
    await store.confirm(charlie);
    await press(page, "n", "Charlie");
    await sees(page, "That card changed while it was open");
    await sees(page, "Delta");

    await press(page, "u", "Delta");
    await press(page, "n", "Bravo");
    await sees(page, "Delta");
    expect(await page.getByRole("alert").count()).toBe(0);
    await store.confirm(delta);
    await comeBack(page);
    await sees(page, "Echo");
    expect(await page.getByRole("alert").textContent()).toContain("That card changed while it was open");

    expect(forgotten).toHaveLength(3);
    expect(await statuses(store)).toMatchObject({
      Alpha: "forgotten",
      Bravo: "forgotten",
      Charlie: "live",
      Delta: "live",
    });
  });

  test("typed text outlasts a refusal, stray keys, a look at the history and a change elsewhere", async () => {
    const { store, due, open } = corner();
    const [first = "", second = ""] = await due("Alpha", "Bravo");
    const page = await open();
    const box = page.getByLabel("Now true");
    await press(page, "n", "Alpha");
    await press(page, "e", "Bravo");
    await box.fill(`The token is ${githubToken}`);
    for (const size of [{ width: 1280, height: 720 }, PHONE]) {
      await page.setViewportSize(size);
      await page.getByRole("button", { name: "Save", disabled: false }).click();
      const refusal = page.locator(".editor").getByRole("alert");
      expect(await refusal.textContent()).toContain("Nothing was saved");
      expect([await isInView(page, refusal), await isInView(page, box)]).toEqual([true, true]);
    }

    await box.fill("Bravo is in the");
    await page.getByRole("button", { name: "Save" }).focus();
    await page.keyboard.type("vault2");
    await page.getByRole("link", { name: "History" }).click();
    await sees(page, "Dots are confirmations");
    await page.goBack();
    await page.locator(".card").waitFor();
    expect(await box.inputValue()).toBe("Bravo is in the");

    const { memory } = await store.correct(second, { fact: "Bravo, reworded", source: "chat" });
    await comeBack(page);
    await sees(page, "Saving replaces Bravo, reworded");
    await box.fill(`${await box.inputValue()} vault`);
    await page.keyboard.press("Enter");
    await sees(page, "All caught up");
    const { supersededBy } = await store.get(memory.id);
    expect((await store.get(supersededBy ?? "")).fact).toBe("Bravo is in the vault");
    expect((await store.get(first)).status).toBe("forgotten");
  });

  test("another project's doubt shows its diff and commit, and an edit that the files deny is flagged", async () => {
    const { store, say, open } = corner();
    commit("Add a pool", { "src/db.ts": "export const POOL_SIZE = 10;" });
    await say("The connection pool size is 10");
    const hash = commit("Grow the <b>pool</b>", { "src/db.ts": "export const POOL_SIZE = 25;" });
    const page = await open();
    await sees(page, `Since commit ${hash} Grow the <b>pool</b>`);
    expect(await page.locator(".diff :is(del, ins)").allTextContents()).toEqual([
      "Was: export const POOL_SIZE = 10;",
      "Now: export const POOL_SIZE = 25;",
    ]);
    expect(await page.locator(".card mark").allTextContents()).toEqual(["10", "25", "10", "25"]);

    await press(page, "e", "size is 10");
    expect(await page.getByLabel("Now true").inputValue()).toBe("The connection pool size is 25");
    await page.getByLabel("Now true").fill("The connection pool size is 30");
    await page.keyboard.press("Enter");
    await sees(page, "Saved. It looks false already: src/db.ts now says that POOL_SIZE is 25");
    expect((await store.list()).memories[0]?.warnings).toMatchObject([{ code: "check-failed" }]);

    await press(page, "t", "size is 30");
    await sees(page, "All caught up");
    expect((await store.list()).memories[0]).toMatchObject({
      fact: "The connection pool size is 25",
      warnings: [],
    });
  });

  test("what one commit caused is one card, settled and undone together", async () => {
    const { scope, store, say, open } = corner();
    const limits = (retries: number, batch: number) => ({
      "src/queue.ts": `export const MAX_RETRIES = ${retries};\nexport const BATCH_SIZE = ${batch};`,
    });
    commit("Add a queue", limits(3, 50));
    await say("`MAX_RETRIES` is 3");
    await say("The batch size is 50");
    commit("Tune the queue", limits(5, 80));
    const live = async () => (await store.list({ scope })).memories.map(({ fact }) => fact).sort();
    const page = await open();
    await sees(page, "One commit affects 2 facts");
    await sees(page, "1 of 1");
    await press(page, "t", "batch size");
    await sees(page, "All caught up");
    expect(await live()).toEqual(["The batch size is 80", "`MAX_RETRIES` is 5"]);

    await page.keyboard.press("u");
    await press(page, "x", "batch size");
    await sees(page, "1 of 2");
    expect(await live()).toEqual(["The batch size is 50", "`MAX_RETRIES` is 3"]);
  });

  test("still true, on a check that a person gave, has the check updated or dropped", async () => {
    const { store, say, open } = corner();
    const checks = (path: string) => ({ checks: [{ type: "path" as const, path }] });
    const updated = await say("There is a guide for newcomers", checks("GUIDE.md"));
    const dropped = await say("Releases are signed", checks("signing.key"));
    const page = await open();
    await press(page, "y", "guide for newcomers");
    await page.getByLabel("Path").fill("HOWTO.md");
    await page.keyboard.press("Enter");
    await sees(page, "Nothing was saved. That check fails too");
    await page.getByLabel("Path").fill("README.md");
    await page.keyboard.press("Enter");
    await press(page, "y", "Releases are signed");
    // The memory's page asks the same.
    await page.getByRole("link", { name: "History" }).click();
    await sees(page, "Dots are confirmations");
    await page.getByRole("button", { name: "Drop the check" }).click();
    await page.locator(".last-step").waitFor();
    expect(await store.get(updated)).toMatchObject({
      warnings: [],
      checks: [{ path: "README.md", result: "holds" }],
    });
    expect(await store.get(dropped)).toMatchObject({ warnings: [], checks: [] });
  });

  test("a conflict outlasts leaving a check flagged, and any of its sides can be the true one", async () => {
    const { store, say, open } = corner();
    const on = (day: string, extra = {}) => say(`The staging database is reset every ${day} morning`, extra);
    const monday = await on("Monday");
    const friday = await on("Friday", { checks: [{ type: "path", path: "reset.sh" }] });
    const page = await open();
    await press(page, "f", "Friday");
    await sees(page, "Conflicts with another memory");
    const { confirmedAt } = await store.get(monday);
    await press(page, "n", "Friday");
    await sees(page, "All caught up");
    expect(await lastStep(page)).toMatch(/^The other is true.*Monday morning$/);
    expect((await store.get(monday)).confirmedAt).not.toBe(confirmedAt);

    await page.keyboard.press("u");
    await ready(page, "n");
    const newest = await on("Tuesday");
    await comeBack(page);
    const side = await page.locator(".side", { hasText: "Tuesday" }).locator("h3").textContent();
    await page.getByRole("button", { name: `${side} is true` }).click();
    await expect.poll(() => lastStep(page)).toMatch(/Tuesday morning$/);
    for (const id of [monday, friday]) expect((await store.get(id)).status).toBe("forgotten");
    expect(await codesOf(store, newest)).toEqual([]);
  });

  test("long facts show where they differ, and a phone has undo in view and room for a finger", async () => {
    const { say, due, open, store } = corner();
    const long = (end: string) => `${"Every step is written down, and then ".repeat(120)}we ship on ${end}`;
    await say(long("Monday"), { key: "steps" });
    await say(long("Friday"), { key: "steps", origin: "agent" }, store.with({ actor: "agent" }));
    const [id] = await due("Alpha");
    const page = await open({ id });
    await page.setViewportSize(PHONE);
    await page.getByRole("button", { name: "Still true" }).click();
    await sees(page, "An agent changed what you said");
    expect(await page.locator("mark").allTextContents()).toEqual(["Monday", "Friday"]);
    expect((await page.locator(".fact").first().textContent())?.length).toBeLessThan(900);
    expect(await isInView(page, page.getByRole("button", { name: "Undo" }))).toBe(true);
    const sides = await page
      .locator("main :is(a, button)")
      .evaluateAll((all) => all.map((one) => Math.min(one.clientWidth, (one as HTMLElement).offsetHeight)));
    expect(Math.min(...sides)).toBeGreaterThanOrEqual(44);
  });

  test("a request that hangs is shown, and one whose reply is lost is counted and can be undone", async () => {
    const { store, due, open } = corner();
    const [id = ""] = await due("Alpha", "Bravo");
    const page = await open();
    await page.route(/\/(?:forget|undo)$/, async (route) => {
      await route.fetch();
      if (route.request().url().endsWith("forget")) await sees(page, "Waiting for the server");
      await route.abort();
    });
    await press(page, "n", "Alpha");
    await sees(page, "2 of 2");
    expect(await lastStep(page)).toBe("No longer trueAlpha");
    await press(page, "u", "Bravo");
    await sees(page, "1 of 2");
    expect((await store.get(id)).status).toBe("live");

    // This time the server stays out of reach for a while.
    await page.route("**/confirm", async (route) => {
      await route.fetch();
      await page.route("**/v1/*", (other) => other.abort());
      await route.abort();
    });
    await press(page, "y", "Alpha");
    await sees(page, "The server does not answer");
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await sees(page, "2 of 2");
    expect(await lastStep(page)).toBe("Still trueAlpha");
  });

  test("an address opens a memory's own card, and keys work once a project is picked", async () => {
    const { scope, store, say, due } = corner();
    const agent = store.with({ actor: "agent" });
    await say("Invoices go out on paper", { origin: "tool" }, agent);
    const id = await say("Parcels leave at noon", { origin: "tool" }, agent);
    await due("Alpha");
    const page = await signedIn(`review?id=${id}`);
    await press(page, "y", "Parcels leave at noon");
    await page.waitForURL((url) => !url.hash.includes(id));
    expect((await store.get(id)).status).toBe("live");

    await page.getByLabel("Project").focus();
    await page.getByLabel("Project").selectOption(JSON.stringify(scope));
    await sees(page, "1 of 2");
    await press(page, "n", "Invoices go out on paper");
    await sees(page, "2 of 2");
    await page.goto(`${site.origin}/#/review?id=${id}`);
    await sees(page, "That memory is not in the review queue");
  });

  test("a token that cannot decide is told why before it tries", async () => {
    const { scope, due } = corner();
    await due("Alpha");
    const [shared] = (await site.store.list({ scope: "shared" })).memories;
    const tokenFor = async (options = {}) =>
      (await site.store.createToken({ scope, actor: "person", ...options })).token;
    const narrow = await signIn(`${site.origin}/#/review?id=${shared?.id}`, await tokenFor());
    await sees(narrow, "This memory is shared by all, and your token changes only");
    const looker = await signIn(site.origin, await tokenFor({ readOnly: true }));
    await sees(looker, "This token is read-only");
    await sees(looker, "Alpha");
    expect(await looker.locator("main button").allTextContents()).toEqual(["Skips"]);
  });

  test("what the store and agents settled is listed with its evidence, and can be taken back", async () => {
    const { store, say, open } = corner();
    const agent = store.with({ actor: "agent" });
    const own = { kind: "fact", origin: "agent", trigger: "task-completion" } as const;
    commit("Add a cache", { "src/cache.ts": "export const CACHE_SLOTS = 64;" });
    const repaired = await say("`CACHE_SLOTS` is 64", own, agent);
    await agent.forget(await say("The nightly job is slow", own, agent), {
      reason: "it took 4 seconds today",
    });
    await store.forget(await say("Forgotten by a person"));
    commit("Grow the cache", { "src/cache.ts": "export const CACHE_SLOTS = 128;" });
    await agent.repair();
    const page = await open();
    await sees(page, "Nothing waits for review");
    const rows = page.locator(".settled li");
    await rows.first().waitFor();
    expect(await rows.allTextContents()).toEqual([
      expect.stringMatching(/is 128Was: .* is 64Repaired .*src\/cache.ts now says that CACHE_SLOTS is 128/),
      expect.stringMatching(/is slowRetired by an agent .*it took 4 seconds today/),
    ]);
    await rows.first().getByRole("button").click();
    await sees(page, "1 in the last 7 days");
    expect((await store.get(repaired)).status).toBe("live");
  });

  // It comes last, since it stops the server.
  test("a sitting ends after 20 cards and can go on, and a server that has gone is named", async () => {
    const { store, due, open } = corner();
    await due(...Array.from({ length: 22 }, (_, place) => `Fact ${place + 1}.`));
    const page = await open();
    await sees(page, "2 more after these");
    for (let place = 1; place <= 20; place++) await press(page, "s", `Fact ${place}.`);
    await sees(page, "22 left to review");
    await page.keyboard.press("c");
    await sees(page, "21 of 22");

    await site.stopServer();
    await press(page, "n", "Fact 21.");
    await sees(page, "The server does not answer");
    await sees(page, "21 of 22");
    expect((await store.review()).total).toBe(22);
  });
});
