import { basename } from "node:path";
import type { Command } from "commander";
import type { ImportFromOptions } from "../../files/import/index.js";
import type { Notice } from "../../model/memory.js";
import type { LearnOptions } from "../../store.js";
import { expandPath, readConfig, storePathOf } from "../config.js";
import {
  addCommand,
  flagsOf,
  type Invocation,
  printResult,
  refuseAgent,
  usingStore,
  withStore,
} from "../define.js";
import { FINDINGS, reportUndone } from "../failure.js";
import { choice, toNumber } from "../options.js";
import { bar, showProgress, withProgress } from "../output/text.js";
import { showCapture, showCopy, showCopying, showImport, showLearning } from "../output/transfer.js";

interface CaptureFlags {
  source?: string;
  limit?: number;
  dryRun?: boolean;
}

const CONVERSATIONS = `The file has messages as JSON or JSON Lines, or is a transcript of Claude Code, Codex or
  Gemini CLI. A dash reads standard input.`;

async function conversationIn(file: string) {
  const [{ bytesOf }, { readConversation }] = await Promise.all([
    import("../../agents/transcripts.js"),
    import("../../files/conversation-file.js"),
  ]);
  const conversation = await readConversation(file === "-" ? process.stdin : bytesOf(file));
  return { ...conversation, source: file === "-" ? "standard input" : basename(file) };
}

/** Why the conversation was not read, or not all of it. */
function whyUnread(source: string, { turns, notices }: { turns: number; notices: Notice[] }) {
  const unread = notices.find(({ code }) => code === "unreadable-line" || turns === 0);
  return unread?.message ?? (turns === 0 ? `${source} has no turn by the user.` : undefined);
}

const capture = withStore<CaptureFlags>(async ({ store, flags, args: [file = "-"], options }) => {
  const { messages, notices, source } = await conversationIn(file);
  const captured = await store.capture(messages, { source, ...options });
  const result = { ...captured, notices: [...notices, ...captured.notices] };
  printResult(flags, result, showCapture);
  await reportUndone(whyUnread(source, result));
});

/** With one of these, to have learned nothing does not mean that there was nothing to learn. */
const PASSED_OVER = ["unread-language", "turn-too-long"];

const learn = withStore<LearnOptions>(async ({ store, flags, args: [file = "-"], options }) => {
  const { messages, notices, source } = await conversationIn(file);
  const learned = await store.learn(messages, { source, ...options });
  const result = { ...learned, notices: [...notices, ...learned.notices] };
  printResult(flags, result, showLearning);
  const passedOver = result.notices.find(({ code }) => PASSED_OVER.includes(code));
  await reportUndone(
    whyUnread(source, result) ?? (result.learned.length === 0 ? passedOver?.message : undefined),
  );
});

export function addLearnCommand(program: Command): void {
  addCommand(program, "learn <file>", {
    summary: "Store what the user said about themselves in a conversation.",
    details: `It reads only the user's turns. The memories are live at once, unless it is uncertain that a
      person typed the turn.

      ${CONVERSATIONS}`,
    exits: `Exits 2 if the file has a broken line or no turn by the user. It also does if it learned nothing
      and skipped a turn that is too long, or is in a language that it cannot read.`,
    examples: [
      "learn messages.json --user ana --dry-run",
      'learn - --source "support chat 4711" < messages.jsonl',
    ],
  })
    .option("--source <source>", "a name for the conversation (default: the file's name)")
    .option("--dry-run", "show what would be learned, and store nothing")
    .action(learn);
}

export function addCaptureCommand(program: Command): void {
  addCommand(program, "capture <file>", {
    summary: "Store the user's decisions and preferences in a conversation, for you to review.",
    details: `It looks in the user's turns for requests to remember, preferences, decisions and corrections.
      Each is pending until you approve it.

      ${CONVERSATIONS}`,
    exits: "Exits 2 if the file has a broken line or no turn by the user.",
    examples: ["capture messages.json --dry-run", 'capture - --source "support chat 4711" < messages.jsonl'],
  })
    .option("--source <source>", "a name for the conversation (default: the file's name)")
    .option("--limit <count>", "the most memories to capture (default: 20)", toNumber)
    .option("--dry-run", "show what would be captured, and store nothing")
    .action(capture);
}

async function copy(this: Command, from: string, to: string): Promise<void> {
  refuseAgent(flagsOf(this), "copy a store");
  const { copyStore } = await import("../../operations/transfer/copy.js");
  const options = { lockTimeout: readConfig().lockTimeout, onProgress: showCopying };
  const result = await withProgress(copyStore(expandPath(from, "."), expandPath(to, "."), options));
  printResult(flagsOf(this), result, showCopy);
  if (result.notices.length > 0) process.exitCode = FINDINGS;
}

export function addCopyCommand(program: Command): void {
  addCommand(program, "copy <from> <to>", {
    summary: "Copy a whole store, such as from SQLite to PostgreSQL.",
    details: `The target must be empty. The copy is verified before it is committed. Stop whatever writes to
      the source first.`,
    exits: "Exits 1 if the source changed meanwhile, or the target cannot store the vectors.",
    examples: [
      "copy memory.db postgres://stilltrue@db.example.com/memory",
      "copy postgres://stilltrue@db.example.com/memory memory.db",
    ],
  }).action(copy);
}

const FORMATS = `Formats:
  Markdown    CLAUDE.md, AGENTS.md, Cursor rules, Claude Code auto-memory, Letta's folder, an Obsidian vault
  mem0        its TypeScript store, its Python Qdrant folder, get_all JSON
  JSON        Claude's export, the MCP memory server, Letta, Zep, Graphiti, Cognee's COGX, Anthropic, LangGraph,
              stilltrue export
  Tables      CSV, or SQLite with a table "memory"`;

/** Notices which mean that part of the source was not imported. */
const SHORTFALLS = ["nothing-imported", "incomplete-listing", "unread-folders"];

async function runImport({ store, root, flags, args: [path = ""], options }: Invocation<ImportFromOptions>) {
  const { importFrom } = await import("../../files/import/index.js");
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
      onProgress({ read, total, judged }) {
        if (judged !== undefined)
          showProgress(`Imported ${read} records. Looking for conflicts: ${judged} compared`);
        else showProgress(`Importing ${total && read <= total ? `${bar(read, total)} ` : ""}${read} records`);
      },
    },
  );
  const result = await withProgress(importing);
  printResult(flags, result, () => showImport(result, scope));
  if (result.failed > 0 || result.notices.some(({ code }) => SHORTFALLS.includes(code)))
    process.exitCode = FINDINGS;
}

async function importSource(this: Command): Promise<void> {
  const [flags, options] = [flagsOf(this), this.opts<ImportFromOptions>()];
  const { hasStore } = await import("../../storage/open.js");
  // Opening would make the store, and one in memory is as empty.
  const isAbsent = options.dryRun && !(await hasStore(storePathOf(flags, readConfig())));
  await usingStore(isAbsent ? { ...flags, db: ":memory:" } : flags, (opened) =>
    runImport({ ...opened, flags, command: this, args: this.args, options }),
  );
}

export function addImportCommand(program: Command): void {
  addCommand(program, "import <path>", {
    summary: "Import memory files, or another tool's store.",
    details: `The path is a file or a folder, and its format is detected. Importing it again applies what
      has changed since.`,
    exits: `Exits 1 if a record was refused, part of the source could not be read, or no memory was found.
      The other records are still imported.`,
    examples: ["import CLAUDE.md --dry-run", "import ~/.mem0", "import notes.csv --date-order dmy"],
  })
    .option("--dry-run", "show what would be imported, and store nothing")
    .option("--history <path>", "mem0's change log, if it is not next to its store")
    .option(
      "--same-source",
      "treat it as the source that was imported before, however much it changed, and retire what it no longer has",
    )
    .option("--ignore-owners", "put every record into the current scope, whichever user or agent owned it")
    .addOption(choice("--date-order <order>", "how to read a date such as 01/02/2026", ["dmy", "mdy"]))
    .addHelpText("after", `\n${FORMATS}`)
    .action(importSource);
}
