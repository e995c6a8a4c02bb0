import { diffArrays } from "diff";
import { maskSecrets } from "../../screen/secrets.js";
import { LINE_BREAK } from "./lines.js";

const CONTEXT = 1;
const LONGEST_LINE = 400;

/** A file that is all on one line is compared by the pieces between its commas. */
function linesOf(text: string): string[] {
  const lines = text.split(LINE_BREAK);
  if (lines.at(-1) === "") lines.pop();
  return lines.flatMap((line) => (line.length > LONGEST_LINE ? line.split(/(?<=,)/) : [line]));
}

/** The lines that differ, each after its sign, with `...` between distant ones. Other servers' keys are masked. */
export function diffOf(before: string, after: string): string[] {
  const rows = diffArrays(linesOf(before), linesOf(after)).flatMap(({ added, removed, value }) =>
    value.map((line) => [added ? "+" : removed ? "-" : " ", line] as const),
  );
  const shown: string[] = [];
  let previous = -1;
  for (const [at, [sign, line]] of rows.entries()) {
    if (rows.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).every(([near]) => near === " ")) continue;
    if (previous >= 0 && at > previous + 1) shown.push("  ...");
    shown.push(`${sign} ${maskSecrets(line).slice(0, LONGEST_LINE)}`.trimEnd());
    previous = at;
  }
  return shown;
}
