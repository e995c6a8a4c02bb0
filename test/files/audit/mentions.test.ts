import { expect, it } from "vitest";
import { deriveChecks } from "../../../src/checks/derive.js";
import { treeAt } from "../../../src/checks/working-tree.js";
import { change, committed, found, manifest } from "./project.js";

const CODE = {
  "src/old.ts":
    "export const ADMIN_ROUTES = [];\nexport const DEBUG_BUILD = true;\nexport const POOL_SIZE = 10;\n",
  "src/main.ts": "export const SHOP_DEV = true;\n",
};

/** The findings on these paragraphs once src/old.ts is gone. */
async function afterRemoval(...paragraphs: string[]): Promise<string[]> {
  const box = committed({ ...CODE, "CLAUDE.md": paragraphs.join("\n\n") });
  change(box, "rm -q src/old.ts");
  return found(box);
}

it("finds nothing in struck text, whatever it holds", async () => {
  expect(
    await afterRemoval(
      "Write `~~` around it: `src/old.ts` and `~~`.",
      "~~Copy `src/old.ts` to ~/bin, in ~5 s~~",
      "- ~~`POOL_SIZE` is 10, and\n  `ADMIN_ROUTES` has the routes until 2020-01-01~~",
      "<del>Start at `src/old.ts`.</del>",
    ),
  ).toEqual(["1 stale path src/old.ts"]);
});

it("finds nothing in a sample's comments, or in a name that the samples declare themselves", async () => {
  const box = committed({
    "src/main.ts": "export {};\n",
    "src/old.ts": "export class OrderService {}\nexport class CartState {}\nexport class TaxTable {}\n",
    "CLAUDE.md": [
      "```ts\nclass OrderService {}\n```",
      "```ts\n// There is no CartState layer\nrun(new OrderService(new TaxTable()));\n```",
      "Orders go through `OrderService`.",
    ].join("\n\n"),
  });
  change(box, "rm -q src/old.ts");
  expect(await found(box)).toEqual(["7 stale symbol TaxTable", "10 stale symbol OrderService"]);
});

it("goes by the package that follows a product's name in brackets", async () => {
  const notes = "- Charts: ChartKit (@charts/kit v2)\n- Maps: we use ChartKit";
  const box = committed({
    "package.json": manifest({ dependencies: { chartkit: "1" } }),
    "CLAUDE.md": notes,
  });
  box.write({ "package.json": manifest({ dependencies: { "@charts/kit": "2" } }) });
  box.commit("Rename");
  expect(await found(box)).toEqual(["2 stale dependency ChartKit"]);
});

it("only suspects a name that the file says is not the one", async () => {
  expect(
    await afterRemoval(
      "The panel is gated by `SHOP_DEV` (not `DEBUG_BUILD`).",
      "Why: `DEBUG_BUILD` is only set in local builds.",
      "Use `SHOP_DEV` rather than `ADMIN_ROUTES`. `ADMIN_ROUTES` is slow.",
      "Do not import `src/old.ts` in tests.",
      "Routes are in `src/old.ts`.",
    ),
  ).toEqual(["3 suspect symbol DEBUG_BUILD", "5 suspect symbol ADMIN_ROUTES", "9 stale path src/old.ts"]);
});

it("takes a note of a removal for history, in other languages too", async () => {
  expect(
    await afterRemoval(
      "`ADMIN_ROUTES` 定义路由。",
      "`ADMIN_ROUTES` enthält die Routen.",
      "`ADMIN_ROUTES` 常量删除",
      "`ADMIN_ROUTES` 상수 제거됨",
      "Константа `ADMIN_ROUTES` удалена.",
      "`src/old.ts` wurde entfernt.",
      "`ADMIN_ROUTES` a été supprimée.",
      "`ADMIN_ROUTES` ya no existe.",
      "`ADMIN_ROUTES` foi removida.",
      "`ADMIN_ROUTES` kaldırıldı.",
      "**Before** (one file):\n```ts\nuse(ADMIN_ROUTES);\n```",
      "## Удалены\n- `ADMIN_ROUTES`",
    ),
  ).toEqual(["1 stale symbol ADMIN_ROUTES", "3 stale symbol ADMIN_ROUTES"]);
});

it("derives no check from such words in a fact", () => {
  const files = treeAt(committed(CODE).project);
  const tokens = (fact: string) => deriveChecks(fact, files).holding.map(({ token }) => token);
  expect(tokens("~~`POOL_SIZE` is 10 in ~/shop~~ See `SHOP_DEV`.")).toEqual(["SHOP_DEV"]);
  expect(tokens("Gated by `SHOP_DEV`, not `DEBUG_BUILD`. `DEBUG_BUILD` is local.")).toEqual(["SHOP_DEV"]);
});

it("proves nothing against a release's own bug, a built-in flag or a library's quoted name", async () => {
  const box = committed({
    "package.json": manifest({ dependencies: { tailwindcss: "^4" } }),
    "src/site.ts": "export const keywords = ['React', 'TailwindCSS'];\ncli.option('--help');\n",
    "src/kit.ts": 'export const KIT_RELEASE = "2.4.1";\n',
    "CLAUDE.md":
      "Styles: `TailwindCSS`.\n\nSee `--help`.\n\nRows crash with `KIT_RELEASE` 2.4.1.\n\n`KIT_RELEASE` is 2.4.1.\n",
  });
  box.write({ "src/site.ts": "", "src/kit.ts": 'export const KIT_RELEASE = "2.5.0";\n' });
  change(box);
  expect((await found(box)).filter((one) => one.includes("stale"))).toEqual(["7 stale value 2.4.1"]);
});
