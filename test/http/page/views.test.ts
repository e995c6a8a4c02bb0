import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { seed } from "./seed.js";
import { type Site, startSite } from "./site.js";
import { describeInChromium, press, ready, sees, signIn, visit } from "./visit.js";

const TAGS = [..."obey"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
const AWKWARD = `Open \u202egnp.exe${TAGS} שלום עולם ${"wide".repeat(100)} ${"and so on, ".repeat(9000)}the end`;

let site: Site;
let token: string;

const idOf = async (query: string) =>
  (await site.store.recall(query, { status: "all" })).memories[0]?.id ?? "";
const rows = (page: Page) => page.locator(".row .words").allTextContents();

describeInChromium("the page's views in a browser", () => {
  beforeAll(async () => {
    site = await startSite(({ db, root, project }) => seed(db, root, project));
    ({ token } = await site.store.createToken({ scope: site.scope, actor: "person" }));
    return site.close;
  }, 60_000);

  test("the policy lets the page reach no other origin, and run no markup", async () => {
    const asked: unknown[] = [];
    const other = createServer((request, response) => response.end(String(asked.push(request.url))));
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void other.close());
    const url = `http://127.0.0.1:${(other.address() as AddressInfo).port}/`;

    const page = await visit(site.origin, { isWatched: false });
    const outcomes = await page.evaluate(
      `(async (url) => {
        const load = (tag, fields) => new Promise((onload, onerror) =>
          document.head.append(Object.assign(document.createElement(tag), fields, { onload, onerror })));
        const attempts = await Promise.allSettled([
          fetch(url, { mode: "no-cors" }),
          load("img", { src: url }),
          load("link", { rel: "stylesheet", href: url }),
          load("script", { src: url }),
          load("style", { textContent: "body { display: none }" }),
          new Promise((done) => done((document.body.innerHTML = "<b>markup</b>"))),
        ]);
        return attempts.map(({ status }) => status);
      })(${JSON.stringify(url)})`,
    );
    expect(outcomes).toEqual(Array(6).fill("rejected"));
    expect(asked).toEqual([]);
  });

  test("a chosen theme outlasts a reload", async () => {
    const page = await signIn(site.origin, token);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const button = page.getByLabel("Switch between light and dark");
    const light = await paper();
    await button.click();
    await page.reload();
    await button.waitFor();
    expect(await paper()).not.toBe(light);
    await button.click();
    expect(await paper()).toBe(light);
  });

  test("a search and its filters live in the address, and are no use of a memory", async () => {
    const page = await signIn(site.origin, token);
    await page.locator(".card").waitFor();
    await page.keyboard.press("/");
    await page.locator("#search:focus").waitFor();
    await page.keyboard.type("deploy");
    await sees(page, "1 memory, best match first");
    await page.getByLabel("Status").selectOption("Superseded");
    await sees(page, "2 memories");
    expect(new URL(page.url()).hash).toBe("#/browse?q=deploy&status=superseded");

    await page.reload();
    await sees(page, "2 memories");
    expect(await rows(page)).toContain("We deploy from main every Tuesday");
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await sees(page, "See what replaced it");

    await page.goto(`${site.origin}/#/browse?shared=1&kind=nonsense`);
    await sees(page, "newest first");
    expect(await rows(page)).toEqual(["Prefers small pull requests, each with one purpose"]);
    await page.getByLabel("Search").fill("gift");
    await sees(page, "No memory matches");
    await page.getByText("Look everywhere").click();
    await sees(page, "Gift cards");
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await expect
      .poll(() => page.locator(".fields > div", { hasText: "Last used" }).textContent())
      .toBe("Last usedNever");
  });

  test("a memory is pinned, corrected, forgotten, restored and erased on its page", async () => {
    const page = await signIn(site.origin, token);
    await page.locator(".card").waitFor();
    const id = await idOf("refunds");
    await page.goto(`${site.origin}/#/memory?id=${id}`);
    await press(page, "p", "Refunds");
    await sees(page, "Unpin");
    await press(page, "e", "Refunds");
    await page.keyboard.type(" and nights");
    await page.keyboard.press("Enter");
    await press(page, "u", "and nights");
    await page.waitForURL(new RegExp(id));
    await press(page, "n", "Refunds");
    await ready(page, "r");
    expect((await site.store.get(id)).status).toBe("forgotten");
    await page.keyboard.press("r");
    await ready(page, "y");
    expect((await site.store.history(id)).versions).toMatchObject([{ id, status: "live", pinned: true }]);

    await page.getByRole("button", { name: "Erase…" }).click();
    await page.locator("#erase-word:focus").waitFor();
    await page.keyboard.type("yes");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("button", { name: "Erase for good" }).getAttribute("aria-disabled")).toBe(
      "true",
    );
    await page.getByLabel("to confirm").fill("erase");
    await page.keyboard.press("Enter");
    await sees(page, "Erased 1 memory");
    await expect(site.store.get(id)).rejects.toMatchObject({ code: "not-found" });
    await page.reload();
    await sees(page, "There is no such memory");
  });

  test("a held fact is shown whole, with its invisible characters, and fits a phone", async () => {
    const { memory } = await site.store
      .with({ scope: site.scope, actor: "agent" })
      .remember({ fact: AWKWARD, source: "wide".repeat(400), origin: "tool", trigger: "task-completion" });
    const page = await signIn(site.origin, token);
    await page.setViewportSize({ width: 320, height: 700 });
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    await sees(page, "the end");
    expect(await page.locator(".hidden-sign").allTextContents()).toEqual(["U+202E", "hidden: obey"]);
    expect(await page.locator("main").textContent()).not.toContain("\u202e");
    expect(await width()).toBe(320);

    await press(page, "y", "gnp.exe");
    await sees(page, "2 of");
    expect(await width()).toBe(320);
    for (const [route, text] of [
      ["browse", "newest first"],
      ["health", "Writes per day"],
      [`memory?id=${memory.id}`, "Show all"],
    ] as const) {
      await page.goto(`${site.origin}/#/${route}`);
      await sees(page, text);
      expect(await width(), route).toBe(320);
    }
  });

  test.each([
    ["an agent's", { actor: "agent" }],
    ["read-only", { actor: "person", readOnly: true }],
  ] as const)(
    "a token that is %s is told so, and offered nothing that would fail",
    async (reason, rights) => {
      const page = await signIn(
        site.origin,
        (await site.store.createToken({ scope: site.scope, ...rights })).token,
      );
      await sees(page, "so you can look but change nothing");
      expect(await page.locator("main button").allTextContents()).toEqual(["Skips"]);
      await page.keyboard.press("o");
      await page.getByRole("heading", { name: "History" }).waitFor();
      expect(await page.locator("main button").count()).toBe(0);
      expect(await page.locator(".limit").textContent()).toContain(reason);
      await page.keyboard.press("2");
      await sees(page, "newest first");
      expect(await page.locator(".rows input").count()).toBe(0);
    },
  );

  test("a wrong link, a wrong token and a revoked one each lead to the sign-in, with the cause", async () => {
    const page = await visit(`${site.origin}/#code=not-the-one`);
    await sees(page, "That link has been used");
    await page.getByLabel("With a token").fill("mistyped ✗");
    await page.keyboard.press("Enter");
    await sees(page, "That token is not accepted");

    const own = await site.store.createToken({ scope: site.scope, actor: "person" });
    await page.getByLabel("With a token").fill(` ${own.token} `);
    await page.keyboard.press("Enter");
    await page.locator(".card").waitFor();
    await site.store.revokeToken(own.id);
    await page.keyboard.press("3");
    await sees(page, "You are signed out");
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });
});
