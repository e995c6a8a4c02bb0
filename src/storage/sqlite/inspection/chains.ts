import type { Statements } from "../statements.js";
import type { BrokenLink } from "./inspection.js";

const LEADING_ASTRAY = `
SELECT m.id, m.superseded_by AS supersededBy, iif(next.seq IS NULL, 'dangling', 'cross-scope') AS fault
FROM memory m LEFT JOIN memory next ON next.id = m.superseded_by
WHERE m.superseded_by IS NOT NULL AND m.state <> 'live' AND next.scope IS NOT m.scope ORDER BY m.seq`;

/** Only a step to a memory that has a successor itself can be part of a loop. */
const INNER_STEPS = `
SELECT m.seq, next.seq FROM memory m CROSS JOIN memory next ON next.id = m.superseded_by
WHERE m.superseded_by IS NOT NULL AND m.state <> 'live' AND next.superseded_by IS NOT NULL AND next.scope = m.scope`;

/** Takes each step once, by using the map up. */
function newestOfEachLoop(steps: Map<number, number>): number[] {
  const newest: number[] = [];
  for (let [at] of steps) {
    const walked: number[] = [];
    for (let next = steps.get(at); next !== undefined; next = steps.get(at)) {
      steps.delete(at);
      walked.push(at);
      at = next;
    }
    const start = walked.indexOf(at);
    if (start >= 0) newest.push(walked.slice(start).reduce((a, b) => Math.max(a, b)));
  }
  return newest;
}

export function brokenLinks(sql: Statements): BrokenLink[] {
  const loops = newestOfEachLoop(new Map(sql.tuples<[number, number]>(INNER_STEPS)));
  return [
    ...sql.rows<BrokenLink>(LEADING_ASTRAY),
    ...sql.rows<BrokenLink>(
      `SELECT id, superseded_by AS supersededBy, 'loop' AS fault FROM memory
       WHERE seq IN (SELECT value FROM json_each(?))`,
      [JSON.stringify(loops)],
    ),
  ];
}
