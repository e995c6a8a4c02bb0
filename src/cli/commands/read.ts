import type { Command } from "commander";
import { KINDS, STATUSES, TIERS } from "../../model/memory.js";
import type { HandleScope } from "../../model/scope.js";
import type { ListResult } from "../../operations/read/browse.js";
import type { RecallResult } from "../../operations/read/recall.js";
import type { ContextOptions, ListOptions, RecallOptions } from "../../store.js";
import { oneLine } from "../../text/display/values.js";
import { addCommand, answering, answeringById, type Invocation } from "../define.js";
import { choice, toList, toNumber, typedText } from "../options.js";
import { scopeInWords, showMemories, showWholeMemory } from "../output/memory.js";
import { showHistory } from "../output/reports.js";
import { paint } from "../output/text.js";

function addFilters(defaultLimit: number, command: Command): Command {
  return command
    .option("-n, --limit <count>", `the most memories to show (default: ${defaultLimit})`, toNumber)
    .option("--status <list>", `all, or some of ${STATUSES.join(", ")} (default: live)`, (value) =>
      value === "all" ? value : toList(value),
    )
    .option("--as-of <when>", "show what was believed at this past time")
    .option("-k, --key <key>", "only memories with this key")
    .option("--subject <topic>", "only memories on this subject")
    .addOption(choice("--kind <kind>", "only memories of this kind", KINDS))
    .addOption(choice("--tier <tier>", "only durable memories, or only working notes (session)", TIERS))
    .option("--pinned", "only pinned memories");
}

const searched = (scope: HandleScope) => (scope === "all" ? "any scope" : scopeInWords(scope));

function showRecall({ memories, notices }: RecallResult, { store: { scope } }: Invocation<unknown>): string {
  const found = showMemories(memories, scope) || `Nothing matches in ${searched(scope)}.`;
  return [found, ...notices.map(({ message }) => paint("dim", oneLine(message)))].join("\n");
}

function showList({ memories, cursor }: ListResult, { store: { scope } }: Invocation<unknown>): string {
  if (memories.length === 0) return `No memories to list in ${searched(scope)}.`;
  return (
    showMemories(memories, scope) + (cursor === null ? "" : `\n\nFor the next page, add --cursor ${cursor}`)
  );
}

export function addReadingCommands(program: Command): void {
  addFilters(
    10,
    addCommand(program, "recall <query...>", {
      summary: "Find the memories that answer a question.",
      details: `It searches the live memories by keywords and by meaning, and shows each with its date, source
      and warnings. A question can name a time, such as "last week".`,
      examples: ['recall "how do we install?"', 'recall deploy --as-of "3 months ago"'],
    }),
  )
    .addOption(choice("--by <what>", "how to search; by default, both ways", ["both", "keywords", "meaning"]))
    .action(
      answering(
        async ({ store, args, options }: Invocation<RecallOptions>) =>
          store.recall(await typedText(args), options),
        showRecall,
      ),
    );

  addCommand(program, "context [query...]", {
    summary: "Print the relevant memories as a block for a language model's prompt.",
    details: `The block has the pinned memories and the best matches. With no query, it has what changed
      lately and what is used most.`,
    examples: ['context "deploying" --max-tokens 500'],
  })
    .option("--max-tokens <count>", "the most tokens that the block may take (default: 1000)", toNumber)
    .option("-n, --limit <count>", "the most matches to show, besides pinned memories", toNumber)
    .option("--profile", "add the user's standing facts, such as an allergy, whatever the query")
    .action(
      answering(
        async ({ store, args, options }: Invocation<ContextOptions>) =>
          store.context(await typedText(args), options),
        ({ text }) => text,
      ),
    );

  addFilters(
    100,
    addCommand(program, "list", {
      summary: "List memories, newest first.",
      examples: ["list --status expired,forgotten"],
    }),
  )
    .option("--cursor <cursor>", "continue from an earlier page, which printed this cursor")
    .action(answering(({ store, options }: Invocation<ListOptions>) => store.list(options), showList));

  addCommand(program, "get <id>", {
    summary: "Show every field of one memory.",
    examples: ["get k3f"],
  }).action(answeringById((store, id) => store.get(id), showWholeMemory));

  addCommand(program, "history <id>", {
    summary: "Show every version of a memory, and who changed it and why.",
    examples: ["history k3f"],
  }).action(
    answeringById(
      (store, id) => store.history(id),
      (history, { store }) => showHistory(history, store.scope),
    ),
  );
}
