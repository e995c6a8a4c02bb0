import * as z from "zod";
import type { Memory, Notice } from "../model/memory.js";
import { toMemory } from "../model/presentation.js";
import { isLive } from "../model/status.js";
import { queryTerms } from "../search/terms.js";
import { inspecting } from "./checking/inspect.js";
import * as field from "./input/fields.js";
import { prepareQuery } from "./meaning/fill.js";
import { defineOperation } from "./operation.js";
import { filterInput, readFilters } from "./reading/filters.js";
import { search, withConflicts } from "./reading/search.js";

export interface RecallResult {
  /** Most relevant first. Conflicting ones stand together, newer first. */
  memories: Memory[];
  notices: Notice[];
}

const NO_WORDS: Notice = { code: "no-words", message: "The query has no letters or digits to search for." };

export const recall = defineOperation({
  input: filterInput.extend({
    query: field.query,
    limit: z.int().min(1).max(1000).default(10),
    by: z.enum(["both", "keywords", "meaning"]).default("both"),
    markUsed: z.boolean().default(true).describe("Counts what it gives as used."),
  }),
  access: "anyone",
  async run({ query, limit, by, markUsed, ...filters }, call): Promise<RecallResult> {
    const { view, filter } = await readFilters(filters, call);
    const terms = queryTerms(query);
    const { vector, notices = [] } =
      by === "keywords" || terms.length === 0 ? {} : await prepareQuery(call, query);
    const sought = {
      terms: by === "meaning" && vector ? [] : terms,
      vector,
      minSimilarity: call.embeddings.minSimilarity,
    };
    const groups = await call.storage.read(function* (db) {
      return yield* withConflicts(db, view, (yield* search(db, view, filter, sought, limit)).records);
    });
    const hits = groups.flat().slice(0, limit);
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
