import type { BrokenLink } from "../inspection.js";
import type { Work } from "../work.js";
import type { Sql } from "./sql.js";

const LEADING_ASTRAY = `
SELECT m.id, m.superseded_by AS "supersededBy", CASE WHEN next.seq IS NULL THEN 'dangling' ELSE 'cross-scope' END AS fault
FROM memory m LEFT JOIN memory next ON next.id = m.superseded_by
WHERE m.superseded_by IS NOT NULL AND m.state <> 'live' AND next.scope IS DISTINCT FROM m.scope ORDER BY m.seq`;

/** Only a step to a memory that has a successor itself can be part of a loop. */
const innerSteps = (join: string) => `
SELECT m.seq, next.seq FROM memory m ${join} memory next ON next.id = m.superseded_by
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

export function* brokenLinks(sql: Sql): Work<BrokenLink[]> {
  const { join, oneOf, list } = sql.dialect;
  const loops = newestOfEachLoop(new Map(yield* sql.tuples<[number, number]>(innerSteps(join))));
  return [
    ...(yield* sql.rows<BrokenLink>(LEADING_ASTRAY)),
    ...(yield* sql.rows<BrokenLink>(
      `SELECT id, superseded_by AS "supersededBy", 'loop' AS fault FROM memory WHERE seq ${oneOf("?")}`,
      [list(loops)],
    )),
  ];
}
