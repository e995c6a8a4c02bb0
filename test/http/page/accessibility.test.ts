import axe from "axe-core";
import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { seed } from "./seed.js";
import { type Site, startSite } from "./site.js";
import { describeInChromium, press, ready, sees, signIn, visit } from "./visit.js";

const SCREENS = [
  ["dark", 320],
  ["light", 1200],
] as const;

let site: Site;

/** Scans what is shown in both themes, and fails too if it scrolls sideways. */
async function examine(page: Page, view: string): Promise<void> {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  for (const [colorScheme, width] of SCREENS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const serious = await page.evaluate(async () => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        resultTypes: ["violations"],
      });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`);
    });
    expect(serious, `${view}, ${colorScheme}`).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(width);
  }
}

async function examineRoute(page: Page, route: string, text: string): Promise<void> {
  await page.goto(`${site.origin}/#/${route}`);
  await sees(page, text);
  await examine(page, route);
}

describeInChromium("the page is accessible in both themes, and fits a phone", () => {
  beforeAll(async () => {
    site = await startSite(({ db, root, project }) => seed(db, root, project));
    return site.close;
  }, 60_000);

  test("each kind of card, the editor, the help and the end of a review", { timeout: 120_000 }, async () => {
    const page = await visit(site.link);
    await press(page, "e", "React 18");
    await examine(page, "the editor");
    await page.keyboard.press("Escape");
    await page.keyboard.press("?");
    await page.getByRole("dialog").waitFor();
    await examine(page, "help");
    await page.keyboard.press("Escape");

    const examined = new Set<string>();
    for (let place = 1; place <= 11; place++) {
      await sees(page, `${place} of 11`);
      // A scan leaves out the contrast of a button that still waits.
      await ready(page, "s");
      const why = await page.locator("#why").innerText();
      if (!examined.has(why)) await examine(page, why);
      examined.add(why);
      await page.keyboard.press("s");
    }
    expect(examined.size).toBe(9);
    await sees(page, "11 left to review");
    await examine(page, "the end");
  });

  test("the sign-in, browse, health, a memory's page and erasing", async () => {
    const page = await visit(`${site.origin}/#code=not-the-one`);
    await sees(page, "That link has been used");
    await examine(page, "sign-in");
    await page
      .getByLabel("With a token")
      .fill((await site.store.createToken({ scope: site.scope, actor: "person" })).token);
    await page.keyboard.press("Enter");
    await page.locator(".card").waitFor();

    await examineRoute(page, "browse?status=all&q=deploy+sandbox+react+freeze+requests", "best match first");
    await page.getByLabel("Select all").check();
    await examine(page, "a selection");
    await examineRoute(page, "health", "Writes per day");
    const { memories } = await site.store.recall("every merge");
    await examineRoute(page, `memory?id=${memories[0]?.id}`, "weekly batches made failures hard to trace");
    await ready(page, "y");
    await page.getByRole("button", { name: "Erase…" }).click();
    await sees(page, "This erases 3 memories");
    await examine(page, "erasing");
  });

  test("the empty states", async () => {
    const { token } = await site.store.createToken({ scope: { project: "new" }, actor: "person" });
    const page = await signIn(site.origin, token);
    await sees(page, "finds no memory of a project by that name");
    await examine(page, "an empty queue");
    await examineRoute(page, "browse?q=zebra", "No memory matches");
    await examineRoute(page, "memory?id=0000000000", "There is no such memory");
    await examineRoute(page, "profile", "A profile belongs to one user");
  });
});
