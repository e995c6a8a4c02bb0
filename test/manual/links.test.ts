import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { PAGES, ROOT } from "./pages.js";

const proseOf = (path: string) => readFileSync(path, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
function anchorsOf(path: string): string[] {
  return (proseOf(path).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(from: string, link: string): boolean {
  const [file, anchor] = link.split("#");
  const target = file ? join(dirname(from), file) : from;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

it.each(PAGES)("each link in %s leads to a file and a heading", (page) => {
  const path = join(ROOT, page);
  const links =
    proseOf(path)
      .replace(/`[^`\n]*`/g, "")
      .match(/(?<=\]\()(?!https?:)[^\s)]+/g) ?? [];
  expect(links.filter((link) => !leadsSomewhere(path, link))).toEqual([]);
});
