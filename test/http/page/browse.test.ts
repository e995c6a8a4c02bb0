import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { openStore, type Store } from "../../../src/index.js";
import { githubToken } from "../../text/screen/made-up.js";
import { said } from "../support.js";
import { seed } from "./seed.js";
import { type Site, startSite } from "./site.js";
import { describeInChromium, press, ready, sees, signIn, visit } from "./visit.js";

const ANA = { user: "ana" };
const PHONE = { width: 375, height: 667 };

let site: Site;
let shop: Store;
let root: string;
let session: Promise<string> | undefined;

async function tokenOfLink(): Promise<string> {
  const body = JSON.stringify({ code: site.link.split("#code=")[1] });
  return (await (await fetch(`${site.origin}/v1/signIn`, { method: "POST", body })).json()).token;
}

/** As the local person, on all projects. */
async function open(route: string, token?: string): Promise<Page> {
  session ??= tokenOfLink();
  const page = await visit(`${site.origin}/icon.svg`);
  await page.evaluate((token) => sessionStorage.setItem("stilltrue.token", token), token ?? (await session));
  await page.goto(`${site.origin}/#/${route}`);
  return page;
}

const idOf = async (words: string) =>
  (await site.store.list({ status: "all", limit: 1000 })).memories.find(({ fact }) => fact.includes(words))
    ?.id ?? "";
const rows = (page: Page) => page.locator(".row .words").allTextContents();
const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));

describeInChromium("browsing, health, a memory and the profile", () => {
  beforeAll(async () => {
    site = await startSite((place) => {
      root = place.root;
      return seed(place.db, place.root, place.project).then(async () => {
        writeFileSync(join(root, "cache.ts"), "export const CACHE_SECONDS = 300;\n");
        shop = await openStore({ db: place.db, root, scope: { project: place.project }, embedder: false });
      });
    });
    const shelves = Array.from({ length: 90 }, (_, n) =>
      said(`Shelf ${n}`, { verbatim: true, key: `shelf-${n}` }),
    );
    await site.store.with({ scope: { project: "depot" } }).rememberMany(shelves);
    return () => shop.close().then(site.close);
  }, 60_000);

  test("Back and reload return to the same row, also when others have come in above it", async () => {
    const page = await open("browse?project=depot");
    await page.getByRole("button", { name: "Show more" }).click();
    const row = page.getByRole("link", { name: /^Shelf 9 / });
    await row.scrollIntoViewIfNeeded();
    const top = async () => Math.round((await row.boundingBox())?.y ?? Number.NaN);
    const before = await top();
    await row.click();
    await sees(page, "Confidence");
    await site.store.with({ scope: { project: "depot" } }).remember(said("The depot has a new ramp"));
    await page.goBack();
    await expect.poll(top).toBe(before);
    expect(await row.evaluate((link) => link === document.activeElement)).toBe(true);
    await page.reload();
    await expect.poll(top).toBe(before);
  });

  test("filters and the order are in the address, and an id is found in any status", async () => {
    const page = await open("browse");
    await page.getByLabel("Expiry", { exact: true }).selectOption("Expires within 14 days");
    await page.getByLabel("Kind", { exact: true }).selectOption("Status");
    await page.getByLabel("Order", { exact: true }).selectOption("Soonest to expire first");
    await expect.poll(() => new URL(page.url()).hash).toBe("#/browse?ends=14&kind=status&sort=ending");
    await page.reload();
    await sees(page, "2 memories, soonest to expire first");
    expect((await rows(page)).join()).toMatch(/^The preview site.*Code freeze/);

    await page.getByRole("link", { name: "Browse", exact: true }).click();
    await sees(page, "The first 50");
    await page.getByLabel("Warning", { exact: true }).selectOption("A check fails");
    await expect.poll(() => rows(page)).toEqual([expect.stringContaining("React 18")]);
    await page.getByLabel("Age", { exact: true }).selectOption("Undated");
    await sees(page, "No memory matches");
    await page.getByLabel("Search").fill(await idOf("legacy importer"));
    await expect.poll(() => rows(page)).toEqual([expect.stringContaining("legacy importer")]);
  });

  test("many are pinned, confirmed or forgotten at once and undone, though one has changed", async () => {
    const scope = { project: "handbook-09d2f6aa" };
    const own = async () => (await site.store.list({ scope, status: ["live", "forgotten"] })).memories;
    const before = await own();
    const page = await open(`browse?project=${scope.project}`);
    await sees(page, "newest first");
    for (const key of "jxjxp") await page.keyboard.press(key);
    await sees(page, "2 memories pinned");
    expect((await own()).filter(({ pinned }) => pinned)).toHaveLength(2);

    await page.getByLabel("Select: The style guide").check();
    await page.keyboard.press("y");
    await sees(page, "1 memory confirmed");
    await page.getByLabel("Select all").check();
    await page.getByLabel("Select: Prefers small").uncheck();
    await page.keyboard.press("n");
    await sees(page, `${before.length} memories forgotten`);
    expect((await site.store.list({ scope })).memories).toEqual([]);
    for (const step of ["forgotten", "confirmed", "pinned"]) {
      await page.locator(".selection", { hasText: step }).waitFor();
      await ready(page, "u");
      await page.keyboard.press("u");
    }
    await page.locator(".selection").waitFor({ state: "detached" });
    expect(await own()).toMatchObject(
      before.map(({ id, status, pinned, confirmedAt }) => ({ id, status, pinned, confirmedAt })),
    );

    await page.getByLabel("Select: Headings").check();
    await page.getByLabel("Select: Redirects").check();
    await site.store.forget(await idOf("Headings"));
    await page.keyboard.press("p");
    await sees(page, "1 of 2 memories could not be changed");
    await sees(page, "1 memory pinned");
  });

  test("each figure, bar and remainder in Health leads to as many memories as it counts", async () => {
    const page = await open(`health?project=${site.scope.project}`);
    await sees(page, "Writes per day");
    const { ages, live, dead } = await shop.health();
    const fresh = ages.slice(0, 3).reduce((sum, { count }) => sum + count, 0);
    const bars = await page.locator(".bars a[href] > title").allTextContents();
    const barOf = (name = "") =>
      [page.getByRole("link", { name, exact: true }), Number(name.split(": ")[1])] as const;
    for (const [link, count] of [
      [page.getByRole("link", { name: `${live} live`, exact: true }), live],
      [page.getByRole("link", { name: "expired, rejected or retired" }), dead],
      [page.getByRole("link", { name: "confirmed within" }), fresh],
      barOf(bars[2]),
      barOf(bars.find((name) => name.startsWith("Undated"))),
      barOf(bars.at(-2)),
    ] as const) {
      await link.click();
      await page.locator("#summary").waitFor();
      expect(await rows(page)).toHaveLength(count);
      await page.goBack();
    }
    await page.getByLabel("Project").selectOption("depot");
    await page.getByRole("link", { name: /^And 8\d more/ }).click();
    await sees(page, "The first 50");
    expect(await page.getByLabel("Written").inputValue()).toBe("0-1");
  });

  test("Health agrees with stats in a picked project, as facts are held", async () => {
    const page = await open("health");
    await page.clock.install();
    await page.goto(`${site.origin}/#/health?project=${site.scope.project}`);
    await page.reload();
    async function agrees(): Promise<void> {
      const { live, dead, review } = await shop.stats();
      const figures = [live, dead, expect.anything(), review.total].map((one) =>
        typeof one === "number" ? String(one) : one,
      );
      await expect.poll(() => page.locator(".figures strong").allTextContents()).toEqual(figures);
      await expect
        .poll(() => page.locator("nav .count").textContent())
        .toBe(`${review.byParty.person} waiting`);
    }
    const hold = (fact: string) => shop.with({ actor: "agent" }).remember(said(fact, { origin: "tool" }));
    await agrees();
    await hold("Teapots ship in double boxes");
    await comeBack(page);
    await agrees();
    const { memory } = await hold("Matcha is kept cold");
    await page.clock.fastForward(20_000);
    await agrees();

    await page.getByRole("link", { name: "Matcha" }).click();
    expect(
      await page.getByRole("link", { name: "Approve or reject it in review" }).getAttribute("href"),
    ).toBe(`#/review?project=${site.scope.project}&id=${memory.id}`);
  });

  test("a refusal shows beside the box, and an edit outlasts other views, a reload and a change elsewhere", async () => {
    const id = await idOf("Stock is");
    const page = await open(`memory?id=${id}`);
    await page.setViewportSize(PHONE);
    const box = page.getByLabel("Now true");
    await press(page, "e", "Stock is reserved");
    await box.fill(`Stock is held with ${githubToken}`);
    await page.getByRole("button", { name: "Save" }).click();
    const refusal = page.locator(".editor").getByRole("alert");
    expect(await refusal.textContent()).toMatch(/^Nothing was saved/);
    const { y = -1, height = 0 } = (await refusal.boundingBox()) ?? {};
    expect([y >= 0, y + height <= PHONE.height]).toEqual([true, true]);

    const typed = "Stock is reserved for twenty minutes";
    await box.fill(typed);
    await page.getByRole("link", { name: "Browse", exact: true }).click();
    await sees(page, "newest first");
    await page.goBack();
    await page.reload();
    expect(await box.inputValue()).toBe(typed);
    const { memory } = await shop.correct(id, said("Stock is reserved at checkout"));
    await comeBack(page);
    await sees(page, "Saving replaces its current version: Stock is reserved at checkout");
    await box.press("Enter");
    await page.locator(".fact", { hasText: typed }).waitFor();
    expect((await shop.history(memory.id)).versions.at(-1)).toMatchObject({ fact: typed, status: "live" });
    expect(await page.evaluate(() => sessionStorage.length)).toBe(1);
  });

  test("a warning links to the memory that it names, and a phone can touch every control", async () => {
    const [friday, monday] = [await idOf("Friday"), await idOf("Monday")];
    const page = await open(`memory?id=${friday}`);
    await page.setViewportSize(PHONE);
    await page.locator(".note").getByRole("link", { name: monday }).click();
    await page.locator(".fact", { hasText: "Monday" }).waitFor();

    for (const [route, text] of [
      [`memory?id=${await idOf("every Tuesday")}`, "See what replaced it"],
      ["browse", "newest first"],
      ["health", "Writes per day"],
    ] as const) {
      await page.goto(`${site.origin}/#/${route}`);
      await sees(page, text);
      const small = await page.locator("a[href]:not([tabindex]), button, select, .tick").evaluateAll((all) =>
        all
          .filter((one) => {
            const reach = Number.parseFloat(getComputedStyle(one, "::after").height) || 0;
            return Math.max(one.getBoundingClientRect().height, reach) < 43.5;
          })
          .map((one) => one.outerHTML),
      );
      expect(small, route).toEqual([]);
    }
  });

  test("a memory shows its citations, and a project's token is told why it cannot change a shared one", async () => {
    const citations = [{ path: "cache.ts", text: "export const CACHE_SECONDS = 300;" }];
    const { memory } = await shop.remember(said("Pages are cached for five minutes", { citations }));
    const { token } = await site.store.createToken({ scope: site.scope, actor: "person" });
    const page = await open(`memory?id=${memory.id}`, token);
    expect(await page.locator(".grounds").textContent()).toContain("CACHE_SECONDS = 300;cache.ts");
    await page.goto(`${site.origin}/#/memory?id=${await idOf("small pull requests")}`);
    await sees(page, "This memory is shared by all, and your token changes only those of storefront");
    expect(await page.locator("main button").count()).toBe(0);
  });

  test("a user's profile leads to their own words, and is corrected there", async () => {
    const ana = site.store.with({ scope: ANA });
    await ana.learn([{ role: "user", content: "I am allergic to peanuts." }], {
      source: "a chat about dinner",
    });
    const page = await open("profile");
    await sees(page, "What an agent must never get wrong");
    await page.getByRole("link", { name: "peanuts" }).click();
    await sees(page, "The user's words in a chat about dinner");
    await press(page, "e", "peanuts");
    await page.getByLabel("Now true").fill("I am allergic to walnuts.");
    await page.keyboard.press("Enter");
    await sees(page, "The memory has been changed since");
    expect(await page.locator(".own-words blockquote").textContent()).toContain("peanuts");
    await page.goBack();
    await page.getByRole("link", { name: "walnuts" }).waitFor();
    expect((await ana.context(undefined, { profile: true })).parts?.profile).toContain("walnuts");
  });

  // Last, since signing out ends the token of the others too.
  test("a second ui leads to the running server, and its link signs in every tab of one browser", async () => {
    const link = site.newLink();
    expect(new URL(link).origin).toBe(site.origin);
    const first = await visit(link);
    await first.getByRole("link", { name: "Browse", exact: true }).click();
    const [second] = await Promise.all([
      first.context().waitForEvent("page"),
      first
        .locator("a.row")
        .first()
        .click({ modifiers: ["ControlOrMeta"] }),
    ]);
    await sees(second, "Confidence");
    await first.close();
    const reopened = await second.context().newPage();
    await reopened.goto(`${site.origin}/#/health`);
    await sees(reopened, "Writes per day");
    await sees(await visit(link), "That link has been used");

    const typed = await signIn(
      site.origin,
      (await site.store.createToken({ scope: ANA, actor: "person" })).token,
    );
    await typed.getByRole("link", { name: "Browse", exact: true }).waitFor();
    expect(await typed.evaluate(() => localStorage.length)).toBe(0);

    await reopened.getByLabel("Help and keys").click();
    await reopened.getByRole("button", { name: "Sign out" }).click();
    await sees(second, "Sign in to see");
    expect(await second.evaluate(() => localStorage.length)).toBe(0);
  });
});
