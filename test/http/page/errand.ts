import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { Store } from "../../../src/index.js";
import { said } from "../support.js";
import { press, ready, sees } from "./visit.js";

/** A short way through the views and their changes, for a page that is signed in to an otherwise quiet store. */
export async function runErrand(page: Page, store: Store): Promise<void> {
  const { memory } = await store.remember(said("Parcels leave at noon", { expires: "3d" }));
  await store.remember(said("The till is counted nightly", { expires: "9d" }));

  await page.getByRole("link", { name: "Health", exact: true }).click();
  await page.getByRole("link", { name: "confirmed within" }).click();
  await page.getByLabel("Order", { exact: true }).selectOption("ending");
  await sees(page, "soonest to expire first");
  expect((await page.locator(".row .words").allTextContents()).slice(0, 2).join()).toMatch(/^Parcels.*till/);

  await page.getByLabel("Select: Parcels").check();
  await page.getByLabel("Select: The till").check();
  await page.keyboard.press("n");
  await sees(page, "2 memories forgotten");
  await ready(page, "u");
  await page.keyboard.press("u");
  await page.getByRole("link", { name: "Parcels" }).click();
  await press(page, "e", "Parcels");
  await page.keyboard.type(" sharp");
  await page.keyboard.press("Enter");
  await page.locator(".fact", { hasText: "sharp" }).waitFor();
  expect((await store.history(memory.id)).versions).toMatchObject([
    { status: "superseded" },
    { fact: "Parcels leave at noon sharp", status: "live" },
  ]);
}
