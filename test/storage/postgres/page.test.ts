import { expect, onTestFinished, test } from "vitest";
import { runErrand } from "../../http/page/errand.js";
import { startSite } from "../../http/page/site.js";
import { describeInChromium, sees, visit } from "../../http/page/visit.js";
import { scratchSchema } from "./scratch.js";

describeInChromium("the page on PostgreSQL", () => {
  test("sorts, changes many, undoes, corrects and erases", async () => {
    const schema = scratchSchema();
    const site = await startSite(async () => {}, schema.url);
    onTestFinished(async () => void (await site.close().finally(schema.drop)));
    const page = await visit(site.link);
    await runErrand(page, site.store.with({ scope: site.scope }));

    await page.getByRole("button", { name: "Erase…", disabled: false }).click();
    await page.getByLabel("to confirm").fill("erase");
    await page.keyboard.press("Enter");
    await sees(page, "PostgreSQL may keep the bytes");
    expect(await page.locator("main").textContent()).not.toContain("No byte");
  });
});
