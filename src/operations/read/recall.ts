import * as z from "zod";
import { isLive } from "../../model/ageing.js";
import type { Memory, Notice } from "../../model/memory.js";
import { toMemory } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import { queryTerms } from "../../text/terms.js";
import * as field from "../input/fields.js";
import { defineOperation } from "../operation.js";
import { inspecting } from "../verify/inspect.js";
import { filterInput, readFilters } from "./filters.js";
import type { Hit } from "./search.js";
import { withConflicts } from "./search.js";
import { searchFor } from "./time.js";
import { prepareQuery } from "./vectors.js";

export interface RecallResult {
  /** Most relevant first. Age adds a warning, and never lowers the rank. Memories in conflict come together, newer first. */
  memories: Memory[];
  /** Such as `keywords-only` when there is no embedding model, and `vectors-missing` while memories lack vectors. */
  notices: Notice[];
}

const NO_WORDS: Notice = { code: "no-words", message: "The query has no letters or digits to search for." };

/** A memory that matched nothing, and that a match may have overturned, is the first to give up its place. */
function cut(groups: readonly Hit[][], matches: readonly MemoryRecord[], limit: number): Hit[] {
  const matched = new Set(matches.map(({ id }) => id));
  const trailing = groups.flatMap((group) =>
    group.slice(group.findLastIndex(({ record }) => matched.has(record.id)) + 1),
  );
  const hits = groups.flat();
  const dropped = new Set(trailing.toReversed().slice(0, Math.max(0, hits.length - limit)));
  return hits.filter((hit) => !dropped.has(hit)).slice(0, limit);
}

export const recall = defineOperation({
  input: filterInput.extend({
    query: field.query,
    status: field.status
      .optional()
      .describe("By default live, and for a question about an earlier state also superseded and expired."),
    limit: z.int().min(1).max(1000).default(10),
    by: z
      .enum(["both", "keywords", "meaning"])
      .default("both")
      .describe("Whether to search by keywords, by meaning or by both."),
    markUsed: z
      .boolean()
      .default(true)
      .describe("Counts the memories as used, which keeps them from being archived. It confirms nothing."),
  }),
  access: "anyone",
  async run({ query, limit, by, markUsed, status, ...filters }, call): Promise<RecallResult> {
    const { view, filter } = await readFilters({ ...filters, status: status ?? "live" }, call);
    const search = await searchFor(call, query, { mayBeOver: status === undefined && !filters.asOf });
    const terms = queryTerms(query);
    const { vector, notices = [] } =
      by === "keywords" || terms.length === 0 ? {} : await prepareQuery(call, query);
    const sought = {
      terms: by === "meaning" && vector ? [] : terms,
      text: query,
      vector,
      minSimilarity: call.embeddings.minSimilarity,
    };
    const hits = await search(
      call.storage,
      { view, filter, query: sought, limit },
      function* (db, { records }) {
        return cut(yield* withConflicts(db, view, records), records, limit);
      },
    );
    const used = hits.map(({ record }) => record).filter((record) => !view.past && isLive(record, view.now));
    if (markUsed) call.usage.record(used, call.now);
    const inspect = await inspecting(
      call,
      hits.map(({ record }) => record),
      view,
    );
    return {
      memories: hits.map(({ record, rivals }) => toMemory(inspect(record), rivals, view.now)),
      notices: terms.length === 0 ? [{ ...NO_WORDS }] : notices,
    };
  },
});
