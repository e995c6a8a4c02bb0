// What file checks add to a recall of ten memories. Run it with `npx tsx bench/recall-checks.ts [FILES]`.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Check, openStore, type Store } from "../src/index.js";

const SOURCE_FILES = Number(process.argv[2] ?? 2000);
const ROUNDS = 300;
/** Files that changed a moment ago cannot be trusted by their times, which is not the usual case. */
const SETTLING_TIME = 3000;

const CHECKS: Check[] = [
  { type: "path", path: "src/part0/old.ts" },
  { type: "path", path: "docs/old.md" },
  { type: "text", path: "README.md", contains: "pnpm install" },
  { type: "symbol", name: "parseOrder" },
  { type: "symbol", name: "priceOrder", path: "src" },
  { type: "value", path: "package.json", pointer: "/engines/node", equals: ">=20" },
  { type: "value", path: "compose.yaml", pointer: "/services/db/image", equals: "postgres:15" },
  { type: "script", name: "build" },
  { type: "dependency", name: "jest", version: "29" },
  { type: "dependency", name: "postgres", version: "15" },
];

/** Every check holds of the project as it was, and fails once it has drifted. */
function generateProject(root: string, drifted: boolean): string {
  const pick = (was: string, now: string) => (drifted ? now : was);
  const files: Record<string, string> = {
    [`src/part0/${pick("old", "new")}.ts`]: "export {};\n",
    [`docs/${pick("old", "new")}.md`]: "# Notes\n",
    "README.md": `Run ${pick("pnpm", "bun")} install.\n`,
    "src/part9/orders.ts": `export function ${pick("parseOrder", "read")}() {}\nexport function ${pick("priceOrder", "price")}() {}\n`,
    "compose.yaml": `services:\n  db:\n    image: postgres:${pick("15", "17")}\n`,
    "package.json": JSON.stringify({
      engines: { node: pick(">=20", ">=22") },
      scripts: { [pick("build", "compile")]: "tsc" },
      devDependencies: { [pick("jest", "vitest")]: "^29.0.0" },
    }),
  };
  for (let n = 0; n < SOURCE_FILES; n++) {
    const lines = Array.from({ length: 50 }, (_, line) => `export const value${n}x${line} = ${line};\n`);
    files[`src/part${n % 50}/module${n}.ts`] = lines.join("");
  }
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  execFileSync("git", ["init", "-q"], { cwd: root });
  execFileSync("git", ["add", "-A"], { cwd: root });
  return root;
}

async function timeRecall(store: Store, expected: string | undefined): Promise<number> {
  const start = performance.now();
  const { memories } = await store.recall("note");
  const elapsed = performance.now() - start;
  const asExpected = memories.filter(({ checks }) => checks[0]?.result === expected);
  if (asExpected.length !== CHECKS.length)
    throw new Error(`Only ${asExpected.length} checks gave "${expected}".`);
  return elapsed;
}

const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

const top = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));
try {
  const plain = await openStore({ db: join(top, "memory.db"), scope: { project: "plain" } });
  const holding = plain.with({ scope: { project: "shop" }, root: generateProject(join(top, "was"), false) });
  const failing = holding.with({ root: generateProject(join(top, "now"), true) });
  for (const [n, check] of CHECKS.entries()) {
    const note = { fact: `Note ${n} is kept`, source: "bench", trigger: "user-affirmed" } as const;
    await plain.remember(note);
    await holding.remember({ ...note, checks: [check] });
  }
  await setTimeout(SETTLING_TIME);

  const cases = [
    { name: "no checks", store: plain, expected: undefined, times: [] as number[] },
    { name: "ten that hold", store: holding, expected: "holds", times: [] as number[] },
    { name: "ten that fail", store: failing, expected: "fails", times: [] as number[] },
  ];
  // In turn, so that a busy machine slows all three alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { store, expected, times } of cases) times.push(await timeRecall(store, expected));
  }
  const base = median(cases[0]?.times ?? []);
  console.log(`A recall of ten memories, in a project of ${SOURCE_FILES} files. Medians of ${ROUNDS}:`);
  for (const { name, times } of cases) {
    const added = (median(times) - base).toFixed(2);
    console.log(
      `${name.padEnd(14)} ${median(times).toFixed(2)} ms (+${added}); the first took ${times[0]?.toFixed(1)} ms`,
    );
  }
  await plain.close();
} finally {
  rmSync(top, { recursive: true, force: true });
}
