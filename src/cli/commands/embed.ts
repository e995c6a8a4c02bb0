import type { Command } from "commander";
import type { EmbedResult } from "../../operations/read/vectors.js";
import type { ConsolidateResult } from "../../operations/review/consolidate.js";
import { counted, memories, oneLine } from "../../text/display/values.js";
import { addCommand, answering, type Invocation, requireNamedStore } from "../define.js";
import { FINDINGS, reportUndone } from "../failure.js";
import { showMemory } from "../output/memory.js";
import { bar, paint, showProgress, withNotices, withProgress } from "../output/text.js";

const MOST_SHOWN = 20;

function showConsolidation({ compared, proposed, notices, dryRun }: ConsolidateResult): string {
  const pairs = proposed
    .slice(0, MOST_SHOWN)
    .map(({ kind, memory, other }) =>
      [
        paint("bold", kind === "conflict" ? "In conflict" : "Duplicates"),
        showMemory(memory),
        showMemory(other),
      ].join("\n"),
    );
  const found = `${dryRun ? "Would send" : "Sent"} ${counted(proposed.length, "pair")} to review.`;
  const next = proposed.length > 0 && !dryRun ? " To settle them: stilltrue review" : "";
  return [
    ...pairs,
    ...notices.map(({ message }) => oneLine(message)),
    `Compared ${memories(compared)}. ${found}${next}`,
  ].join("\n\n");
}

async function consolidate({ store, options }: Invocation<{ dryRun?: boolean }>) {
  const result = await withProgress(
    store.consolidate({
      ...options,
      onProgress: ({ done, total }) => showProgress(`Comparing: ${bar(done, total)}`),
    }),
  );
  await reportUndone(result.notices.find(({ code }) => code === "keywords-only")?.message);
  return result;
}

async function embed({ store, options }: Invocation<{ dropOthers?: boolean }>) {
  const result = await withProgress(
    store.embed({ ...options, onProgress: ({ done }) => showProgress(`Embedded ${memories(done)}`) }),
  );
  if (result.failed > 0) process.exitCode = FINDINGS;
  return result;
}

function showEmbedded({ embedded, wordsOnly, model, notices }: EmbedResult): string {
  return withNotices(
    [
      `Embedded ${memories(embedded)} with ${oneLine(model)}.`,
      wordsOnly > 0 &&
        `${memories(wordsOnly)} can be found only by keywords, because the embedding model refuses or cannot read the text.`,
    ],
    notices,
  );
}

export function addEmbeddingCommands(program: Command): void {
  addCommand(program, "consolidate", {
    summary: "Find conflicts and duplicates among the stored memories.",
    details: "Each pair goes to the review queue. No memory is retired.",
    exits: "Exits 2 if the embedding model failed, so that memories were compared by keywords only.",
    examples: ["consolidate --all --dry-run"],
  })
    .option("--dry-run", "only show what it finds")
    .hook("preAction", requireNamedStore)
    .action(answering(consolidate, showConsolidation));

  addCommand(program, "embed", {
    summary: "Prepare memories for search by meaning.",
    details: "It computes the vectors that are missing, such as after you change the embedding model.",
    exits: "Exits 1 if some memories could not be embedded. Run it again to retry those.",
    examples: ["embed --all"],
  })
    .option("--drop-others", "afterwards, delete the vectors of other embedding models")
    .hook("preAction", requireNamedStore)
    .action(answering(embed, showEmbedded));
}
