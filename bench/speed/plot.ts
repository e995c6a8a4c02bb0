import { readFileSync } from "node:fs";
import { Command } from "commander";
import { LABELS, type PeerFigures } from "./figures.js";
import type { SystemName } from "./systems/system.js";

const WIDTH = 640;
const HEIGHT = 340;
const AREA = { left: 72, right: 480, top: 48, bottom: 288 };
const LINE_HEIGHT = 16;
/** Middle tones, which stand out from both white and black. */
const INK = "#767e89";
const COLOURS: Record<SystemName, string> = { stilltrue: "#1a9560", langgraph: "#3b7fe0", mem0: "#cc6a1c" };

const [path = ""] = new Command("plot.ts")
  .description("Writes an SVG of recall time against size to standard output.")
  .argument("<figures>", "a file from peers.ts --json")
  .parse().args;
const { measurements }: PeerFigures = JSON.parse(readFileSync(path, "utf8"));

function logScale(least: number, most: number, from: number, to: number): (value: number) => number {
  const span = Math.log(most / least) || 1;
  return (value) => Math.round(from + ((to - from) * Math.log(value / least)) / span);
}

function duration(ms: number): string {
  const rounded = Number(ms.toPrecision(2));
  return rounded < 1000 ? `${rounded} ms` : `${rounded / 1000} s`;
}

function text(left: number, baseline: number, attributes: string, words: string): string {
  return `<text x="${left}" y="${baseline}" ${attributes}>${words}</text>`;
}

const sizes = [...new Set(measurements.map(({ size }) => size))];
const powers = measurements.map(({ recall }) => Math.log10(recall.p50Ms));
const lowest = Math.floor(Math.min(...powers));
const highest = Math.ceil(Math.max(...powers));
const x = logScale(Math.min(...sizes), Math.max(...sizes), AREA.left, AREA.right);
const y = logScale(10 ** lowest, 10 ** highest, AREA.bottom, AREA.top);

function axes(): string[] {
  const decades = Array.from({ length: highest - lowest + 1 }, (_, step) => 10 ** (lowest + step));
  return [
    ...decades.flatMap((ms) => [
      `<path d="M${AREA.left} ${y(ms)}H${AREA.right}" stroke="${INK}" stroke-opacity="0.3"/>`,
      text(AREA.left - 12, y(ms) + 4, 'text-anchor="end"', duration(ms)),
    ]),
    ...sizes.map((size) =>
      text(x(size), AREA.bottom + 20, 'text-anchor="middle"', size.toLocaleString("en-US")),
    ),
    text((AREA.left + AREA.right) / 2, HEIGHT - 10, 'text-anchor="middle"', "Memories in one scope"),
  ];
}

function lines(): string[] {
  const slowestFirst = measurements
    .filter(({ size }) => size === Math.max(...sizes))
    .sort((a, b) => b.recall.p50Ms - a.recall.p50Ms);
  let baseline = 0;
  return slowestFirst.flatMap(({ system, recall }) => {
    const colour = COLOURS[system];
    const points = measurements
      .filter((measurement) => measurement.system === system)
      .map((measurement) => [x(measurement.size), y(measurement.recall.p50Ms)]);
    // Lines that end together must not share a label's place.
    baseline = Math.max(y(recall.p50Ms) + 4, baseline + LINE_HEIGHT);
    return [
      `<polyline points="${points.join(" ")}" fill="none" stroke="${colour}" stroke-width="2.5"/>`,
      ...points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3.5" fill="${colour}"/>`),
      text(
        AREA.right + 12,
        baseline,
        `fill="${colour}" font-weight="bold"`,
        `${LABELS[system]} ${duration(recall.p50Ms)}`,
      ),
    ];
  });
}

const TITLE = "Median recall time (log scales, lower is better)";

console.log(
  [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" font-family="sans-serif" font-size="13" fill="${INK}">`,
    `<title>${TITLE}</title>`,
    text(AREA.left, 24, 'font-weight="bold"', TITLE),
    ...axes(),
    ...lines(),
    "</svg>",
  ].join("\n"),
);
