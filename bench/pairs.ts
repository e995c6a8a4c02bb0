import { readFileSync } from "node:fs";
import * as z from "zod";
import type { Store } from "../src/index.js";
import { readArguments, withStore, writeAll } from "./contradictions/harness.js";

const pair = z.object({
  old: z.string(),
  new: z.string(),
  label: z.enum(["replaces", "compatible"]),
  form: z.string().optional(),
});
type Pair = z.output<typeof pair>;
type Outcome = "retired" | "conflict" | "duplicate" | "left alone";

async function outcomeOf(store: Store, { old, new: next }: Pair): Promise<Outcome> {
  const [first, second] = await writeAll(store, [old, next]);
  if (!first || !second) return "left alone";
  if ((await store.get(first.memory.id)).status === "superseded") return "retired";
  if (second.conflicts.length > 0) return "conflict";
  const { items } = await store.review();
  return items.some(({ reasons }) => reasons.includes("duplicate")) ? "duplicate" : "left alone";
}

const { path, keywords } = readArguments("bench/pairs.ts");
const pairs = readFileSync(path, "utf8")
  .split("\n")
  .filter((line) => line.trim() !== "")
  .map((line) => pair.parse(JSON.parse(line)));

const scored: (Pair & { outcome: Outcome })[] = [];
await withStore(keywords, async (store) => {
  for (const [at, one] of pairs.entries()) {
    scored.push({ ...one, outcome: await outcomeOf(store.with({ scope: { project: `pair-${at}` } }), one) });
  }
});

const byForm: Record<string, Record<Outcome, number>> = {};
for (const { label, form = "all", outcome } of scored) {
  const counts = byForm[`${label}: ${form}`] ?? { retired: 0, conflict: 0, duplicate: 0, "left alone": 0 };
  counts[outcome]++;
  byForm[`${label}: ${form}`] = counts;
}
console.table(byForm);

function share(label: Pair["label"], outcomes: Outcome[]): string {
  const labelled = scored.filter((one) => one.label === label);
  const count = labelled.filter(({ outcome }) => outcomes.includes(outcome)).length;
  return `${count} of ${labelled.length} (${((100 * count) / labelled.length).toFixed(1)}%)`;
}

console.table({
  "replaces: retired or in conflict": {
    found: share("replaces", ["retired", "conflict"]),
    target: "75% or more",
  },
  "compatible: retired": { found: share("compatible", ["retired"]), target: "none" },
  "compatible: in conflict or duplicate": {
    found: share("compatible", ["conflict", "duplicate"]),
    target: "25% or less",
  },
});
