import { isDeepStrictEqual } from "node:util";
import { Command } from "commander";
import { mean } from "../scoring.js";
import { SMALL_SCOPE, SMALL_SIZE } from "./jobs/scale.js";
import { inOwnProcess } from "./processes.js";
import { readRun, saveFigures } from "./run.js";
import { Shelf } from "./shelf.js";
import { SCOPE } from "./systems/system.js";
import { printTable, ratio } from "./table.js";

const command = new Command("million.ts").description(
  "Measures how recall's time and memory grow with a store, and what a small scope pays for a large neighbour.",
);
const run = readRun(command, [100_000, 1_000_000]);
const { locomo, keywordsOnly } = run;
const shelf = new Shelf(run);

function largeStore(size: number): Promise<string> {
  return shelf.filled(`scale-${size}`, (folder) =>
    inOwnProcess("fillForScale", { locomo, keywordsOnly, folder, size }),
  );
}

function measure(filled: string, project: string) {
  return shelf.withCopy(filled, (folder) =>
    inOwnProcess("measureScope", { locomo, keywordsOnly, folder, project }),
  );
}

const sizes = [];
for (const size of run.sizes) sizes.push({ size, ...(await measure(await largeStore(size), SCOPE)).figures });

const smallStore = await shelf.filled("small", (folder) =>
  inOwnProcess("fillSmallStore", { locomo, keywordsOnly, folder }),
);
const inside = await measure(await largeStore(Math.max(...run.sizes)), SMALL_SCOPE);
const apart = await measure(smallStore, SMALL_SCOPE);

function shareOfQuestions(agree: (inside: string[], apart: string[]) => boolean): number {
  return mean(inside.results.map((facts, at) => Number(agree(facts, apart.results[at] ?? []))));
}

const smallScope = {
  inside: inside.figures,
  apart: apart.figures,
  sameCount: shareOfQuestions((a, b) => a.length === b.length),
  sameMemories: shareOfQuestions((a, b) => isDeepStrictEqual(a.toSorted(), b.toSorted())),
  sameOrder: shareOfQuestions(isDeepStrictEqual),
};

printTable(
  ["Memories", "First ms", "p50 ms", "p95 ms", "Results", "Peak MB", "Harness's share, MB"],
  [
    ...sizes,
    { size: `${SMALL_SIZE}, in the largest store`, ...smallScope.inside },
    { size: `${SMALL_SIZE}, in their own store`, ...smallScope.apart },
  ].map((row) => [
    row.size,
    row.firstMs,
    row.p50Ms,
    row.p95Ms,
    row.meanResults,
    row.peakMegabytes,
    row.harnessMegabytes,
  ]),
);
printTable(
  ["Measure", "Value", "Target"],
  [
    ["Largest store's p50 / smallest's", ratio(sizes.at(-1)?.p50Ms, sizes[0]?.p50Ms), "<= 10"],
    ["Largest store's peak MB", sizes.at(-1)?.peakMegabytes, "< 500"],
    ["Small scope's p50, inside / apart", ratio(inside.figures.p50Ms, apart.figures.p50Ms), "about 1"],
    ["Share of its answers with as many memories", smallScope.sameCount, "1"],
    ["Share with the same memories", smallScope.sameMemories, "1"],
    ["Share with the same order", smallScope.sameOrder, ""],
  ],
);
saveFigures(run, { sizes, smallScope });
