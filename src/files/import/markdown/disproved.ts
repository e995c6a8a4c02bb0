import type { Disproved } from "../../../operations/transfer/import-disproved.js";
import { groupBy } from "../../../util/collections.js";

/** The claims that the audit proves false, by the place of the entry that makes each. `starts` has the entries' first lines. */
export async function disprovedIn(
  root: string,
  starts: ReadonlyMap<string, readonly number[]>,
): Promise<Map<string, Disproved[]>> {
  if (starts.size === 0) return new Map();
  const { examine } = await import("../../audit/examine.js");
  const { findings } = await examine({ cwd: root, paths: [...starts.keys()], localJudge: false });
  const placed = findings.flatMap(({ file, line, level, token, claim }) => {
    const start = starts.get(file)?.findLast((first) => first <= line);
    return level === "stale" && claim ? [{ place: `${file}:${start}`, token, ...claim }] : [];
  });
  return groupBy(placed, ({ place }) => place);
}
