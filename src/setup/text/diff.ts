import { maskSecrets } from "../../screen/secrets.js";
import { LINE_BREAK } from "./lines.js";

type Row = readonly [sign: " " | "-" | "+", line: string];

const CONTEXT = 1;
const LONGEST_LINE = 400;

interface Trail {
  /** How many of the old lines it has passed. */
  passed: number;
  last?: { row: Row; before: Trail["last"] };
}

/** Myers's shortest edit. Its cost grows with the size of the change, which is small here. */
function compare(old: readonly string[], now: readonly string[]): Row[] {
  const extended = ({ passed, last }: Trail, row: Row): Trail => ({
    passed: row[0] === "+" ? passed : passed + 1,
    last: { row, before: last },
  });
  const best = new Map<number, Trail>();
  for (let edits = 0; ; edits++) {
    for (let shift = -edits; shift <= edits; shift += 2) {
      const [removing, adding] = [best.get(shift - 1), best.get(shift + 1)];
      let trail: Trail = { passed: 0 };
      if (adding && (!removing || removing.passed < adding.passed))
        trail = extended(adding, ["+", now[adding.passed - shift - 1] ?? ""]);
      else if (removing) trail = extended(removing, ["-", old[removing.passed] ?? ""]);
      while (trail.passed < old.length && old[trail.passed] === now[trail.passed - shift])
        trail = extended(trail, [" ", old[trail.passed] ?? ""]);
      best.set(shift, trail);
      if (trail.passed < old.length || trail.passed - shift < now.length) continue;
      const rows: Row[] = [];
      for (let step = trail.last; step; step = step.before) rows.push(step.row);
      return rows.reverse();
    }
  }
}

/** A file that is all on one line is compared by the pieces between its commas. */
function linesOf(text: string): string[] {
  const lines = text.split(LINE_BREAK);
  if (lines.at(-1) === "") lines.pop();
  return lines.flatMap((line) => (line.length > LONGEST_LINE ? line.split(/(?<=,)/) : [line]));
}

/** The lines that differ, each after its sign, with `...` between distant ones. Other servers' keys are masked. */
export function diffOf(before: string, after: string): string[] {
  const rows = compare(linesOf(before), linesOf(after));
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
