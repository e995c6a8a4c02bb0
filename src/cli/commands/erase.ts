import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import type { Scope } from "../../model/scope.js";
import type { EraseResult } from "../../operations/erase/perform.js";
import type { EraseOptions } from "../../store.js";
import { memories, oneLine } from "../../text/display/values.js";
import type { CommandHelp } from "../define.js";
import {
  addCommand,
  type Invocation,
  printResult,
  requireNamedStore,
  typedScope,
  withStore,
} from "../define.js";
import { FINDINGS } from "../failure.js";
import { typedText } from "../options.js";
import { scopeInWords } from "../output/memory.js";
import { showAffected } from "../output/reports.js";
import { showNotices } from "../output/text.js";
import { requireConsent } from "../terminal.js";

const BACKUP_STATES = {
  holds: "still contains it",
  scrubbed: "scrubbed",
  unreadable: "could not be scrubbed",
};

function showErasure({ erased, redacted, backups, notices, dryRun }: EraseResult): string {
  const changes = [
    ...showAffected(dryRun ? "Would erase" : "Erased", erased),
    ...showAffected(dryRun ? "Would redact" : "Redacted", redacted),
  ];
  return [
    changes.join("\n") || "No memory in this scope matches.",
    ...backups.map(
      ({ path, status, problem }) =>
        `Backup ${oneLine(path)}: ${BACKUP_STATES[status]}${problem ? `. ${oneLine(problem)}` : ""}`,
    ),
    ...showNotices(notices),
  ].join("\n");
}

interface Erasing {
  erase(options: EraseOptions): Promise<EraseResult>;
  /** Completes "Really … for good?" */
  describe(preview: EraseResult): string;
}

function erasing<Options extends EraseOptions>(
  prepare: (invocation: Invocation<Options>) => Promise<Erasing>,
) {
  return withStore<Options>(async (invocation) => {
    const { flags } = invocation;
    const { dryRun, scrubBackups } = invocation.options;
    const { erase, describe } = await prepare(invocation);
    const shown = dryRun || flags.yes ? undefined : await erase({ dryRun: true });
    if (shown) await requireConsent(flags, describe(shown), showErasure({ ...shown, notices: [] }));
    const result = await erase({ dryRun, scrubBackups, preview: shown?.preview });
    printResult(flags, result, showErasure);
    const isDone = result.complete && result.backups.every(({ status }) => status !== "unreadable");
    if (!dryRun && !isDone) process.exitCode = FINDINGS;
  });
}

async function oneMemory({ store, args }: Invocation<EraseOptions>): Promise<Erasing> {
  const id = await store.resolveId(args[0] ?? "");
  return {
    erase: (options) => store.erase(id, options),
    describe: ({ erased }) => `erase ${memories(erased.length)}`,
  };
}

type ScopeOptions = EraseOptions & { thisProject?: boolean; shared?: boolean };

function projectOfFolder({ flags, store: { scope } }: Invocation<ScopeOptions>): string {
  if (flags.project === undefined && typeof scope === "object" && scope.project) return scope.project;
  throw new StilltrueError(
    "invalid",
    "--this-project cannot be combined with --project, --no-project, --all or STILLTRUE_PROJECT. Name the project with --project alone.",
  );
}

/** Only typed flags count. To erase a user must not quietly mean "in this folder's project", nor the reverse. */
function namedScope(invocation: Invocation<ScopeOptions>): Scope {
  const { thisProject, shared } = invocation.options;
  const typed = typedScope(invocation.command);
  const fields = thisProject ? { ...typed, project: projectOfFolder(invocation) } : typed;
  if (fields && !shared) return fields;
  if (shared && !fields) return "shared";
  throw new StilltrueError(
    "invalid",
    "Name one scope to erase: with --user, --project, --this-project, --agent and --session, or with --shared alone.",
  );
}

async function wholeScope(invocation: Invocation<ScopeOptions>): Promise<Erasing> {
  const scope = namedScope(invocation);
  return {
    erase: (options) => invocation.store.with({ scope: "all" }).eraseScope(scope, options),
    describe: ({ erased }) => `erase ${memories(erased.length)} of ${scopeInWords(scope)}`,
  };
}

async function textSpan({
  store,
  args,
  options,
}: Invocation<EraseOptions & { id?: string }>): Promise<Erasing> {
  const text = await typedText(args);
  const id = options.id && (await store.resolveId(options.id));
  return {
    erase: (given) => store.redact(text, { ...given, id }),
    describe: ({ redacted }) => `take the text out of ${memories(redacted.length)}`,
  };
}

function addErasingCommand(program: Command, usage: string, help: CommandHelp): Command {
  const exits = `This cannot be undone, so it asks first. Exits 1 if the text is still in the store's files or in a
    backup that could not be scrubbed. "stilltrue maintain" finishes the work.`;
  return addCommand(program, usage, { ...help, exits })
    .option("--dry-run", "only show which memories would change")
    .option("--scrub-backups", "also take the text out of the backups (the default)")
    .option("--no-scrub-backups", "let the next upkeep scrub the backups")
    .hook("preAction", requireNamedStore);
}

export function addErasingCommands(program: Command): void {
  addErasingCommand(program, "erase <id>", {
    summary: "Erase a memory with all its versions.",
    details: 'To retire a memory in a way that you can undo, use "stilltrue forget".',
    examples: ["erase k3f --dry-run"],
  }).action(erasing(oneMemory));

  addErasingCommand(program, "erase-scope", {
    summary: "Erase all memories of a user, project, agent or session.",
    details: `Name the scope with --user, --project, --this-project, --agent and --session, or with --shared
      alone. Variables and the config file do not count. Narrower scopes are erased too, so --user erases
      that user in every project. No import brings erased facts back, so to try an import afresh, use another
      store with --db.`,
    examples: ["erase-scope --user u-1042", "erase-scope --this-project"],
  })
    .option("--this-project", "erase the project of this folder")
    .option("--shared", "erase the shared memories, which every scope sees")
    .action(erasing(wholeScope));

  addErasingCommand(program, "redact <text...>", {
    summary: "Replace a text with [redacted] in every memory of the scope and its history.",
    details: `A dash reads the text from standard input, which keeps it out of your shell's history. Add
      --all to cover every scope. If the text is a leaked secret, rotate the secret too.`,
    examples: ['redact "Project Bluebird" --all', "redact - --yes < leaked-token.txt"],
  })
    .option("--id <id>", "redact only the versions of this memory")
    .action(erasing(textSpan));
}
