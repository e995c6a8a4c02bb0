import { type Command, Option } from "commander";
import type { ImportFromOptions } from "../../import/index.js";
import { addCommand, printResult, withStore } from "../define.js";
import { FINDINGS } from "../exit-status.js";

const FORMATS = `Formats:
  Markdown    CLAUDE.md, AGENTS.md, Cursor rules, Claude Code auto-memory, Letta's folder, an Obsidian vault
  mem0        its TypeScript store, its Python Qdrant folder, get_all JSON
  JSON        the MCP memory server, Letta, Zep, Graphiti, Cognee's COGX, Anthropic, LangGraph, stilltrue export
  Tables      CSV, or SQLite with a table "memory"`;

const run = withStore<ImportFromOptions>(async ({ store, root, flags, args: [path = ""], options }) => {
  const [{ importFrom }, { showImport }, { bar, showProgress, withProgress }] = await Promise.all([
    import("../../import/index.js"),
    import("../output/import.js"),
    import("../output/progress.js"),
  ]);
  // Unless a scope is named, records go to their owners, and only those with none to this project.
  const namesScope = [flags.project, flags.user, flags.agent].some((id) => id !== undefined);
  const { scope } = store;
  const importing = importFrom(
    namesScope || store.actor === "agent" ? store : store.with({ scope: "all" }),
    path,
    {
      ...options,
      root,
      scope: scope === "all" ? undefined : scope,
      onProgress: ({ read, total }) =>
        showProgress(`Importing ${total && read <= total ? `${bar(read, total)} ` : ""}${read} records`),
    },
  );
  const result = await withProgress(importing);
  printResult(flags, result, () => showImport(result, scope));
  if (result.failed > 0) process.exitCode = FINDINGS;
});

export function addImportCommand(program: Command): void {
  addCommand(
    program,
    "import <path>",
    "Bring in memory files, or another tool's store.",
    "import CLAUDE.md --dry-run",
    "import ~/.mem0",
    "import notes.csv --date-order dmy",
  )
    .option("--dry-run", "show what would come in, and store nothing")
    .option("--history <path>", "mem0's change log, if it does not lie beside the store")
    .option("--ignore-owners", "put every record into this scope, whoever owned it")
    .addOption(
      new Option("--date-order <order>", "how to read a date such as 01/02/2026").choices(["dmy", "mdy"]),
    )
    .addHelpText("after", `\n${FORMATS}`)
    .action(run);
}
