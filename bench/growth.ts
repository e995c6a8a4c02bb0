import { Command } from "commander";
import fc from "fast-check";
import { PARSERS, PIECES } from "../test/fuzz/parsers.js";
import { printTable } from "./speed/table.js";

const SMALL = 12_500;
const LARGE = 100_000;
/** Below this, a ratio is noise. */
const NOTICEABLE_MS = 20;

const options = new Command("growth.ts")
  .description("Looks for texts on which a parser's time grows faster than their length.")
  .argument("[parsers...]")
  .option("--shapes <count>", "random shapes, beside one for each piece", Number, 1000)
  .option("--seed <number>", "", Number, 1)
  .parse();
const { shapes: numRuns, seed } = options.opts<{ shapes: number; seed: number }>();

type Shape = [opening: string, repeated: string, closing: string];

const pieces = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...PIECES), minLength, maxLength });
const shapes: Shape[] = [
  ...[...new Set(PIECES)].map((piece): Shape => ["a", piece, "語"]),
  ...fc.sample(fc.tuple(pieces(0, 2), pieces(1, 3), pieces(0, 1)), { seed, numRuns, unbiased: true }),
];

/** The processor's time, which other work on the machine hardly changes. */
function millisecondsOf(
  parse: (text: string) => unknown,
  [opening, repeated, closing]: Shape,
  length: number,
) {
  const text = opening + repeated.repeat(length / repeated.length) + closing;
  const start = process.cpuUsage();
  try {
    parse(text);
  } catch (error) {
    if (error instanceof RangeError || error instanceof TypeError) throw error;
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const chosen = Object.entries(PARSERS).filter(([name]) => !options.args[0] || options.args.includes(name));
const rows = chosen.flatMap(([name, parse]) =>
  shapes
    .map((shape) => ({ shape, first: millisecondsOf(parse, shape, LARGE / 2) }))
    .sort((a, b) => b.first - a.first)
    .slice(0, 5)
    .map(({ shape }) => {
      const best = (length: number) =>
        Math.min(...[1, 2].map((n) => millisecondsOf(parse, shape, length + n * 8)));
      return { shape, small: best(SMALL), large: best(LARGE) };
    })
    .sort((a, b) => b.large - a.large)
    .slice(0, 1)
    .map(({ shape, small, large }) => [
      name,
      JSON.stringify(shape),
      large.toFixed(0),
      large < NOTICEABLE_MS ? "" : (large / small).toFixed(1),
    ]),
);
printTable(
  ["Parser", "Slowest shape", `ms for ${LARGE} characters`, `Growth, for ${LARGE / SMALL} times the text`],
  rows,
);
