import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { sep } from "node:path";
import type { Command } from "commander";
import { allHosts, hostsNamed, installedHosts, ON_THE_PATH } from "../agents/setup/hosts.js";
import { type FileResult, type SetupRequest, type SetupResult, setUp } from "../agents/setup/setup.js";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { workspaceOf } from "../operations/access/projects.js";
import { configPath } from "../operations/locations.js";
import { isDatabaseUrl } from "../storage/location.js";
import { counted, inert, oneLine } from "../text/display/values.js";
import { isInside, relativeTo } from "../util/files.js";
import { expandPath, lastingName, locateSelf, readConfig } from "./config.js";
import { flagsOf, print, printResult, wasTyped } from "./define.js";
import { FINDINGS } from "./failure.js";
import { paint, showNotices } from "./output/text.js";
import { requireAgreement } from "./terminal.js";

interface SetupFlags {
  thisProject?: boolean;
  learn?: boolean;
  capture?: boolean;
  undo?: boolean;
  dryRun?: boolean;
}

/** The global options that mean something here. Any other would be quietly left out of what is registered. */
const UNDERSTOOD = ["db", "agentWrites", "root", "json", "yes"];

function projectAt(folder: string): string {
  const { root } = workspaceOf(expandPath(folder, "."));
  if (root !== realpathSync(homedir())) return root;
  throw new StilltrueError(
    "invalid",
    "Your home folder is not a project. Go to a project's folder, or leave out --this-project.",
  );
}

/** As it may stand in a host's file. A team's file can only name a place in each person's home folder. */
function storeFor(given: string, project: string | undefined): string {
  const db = expandPath(given, ".");
  const refusal = (why: string) => new StilltrueError("invalid", `${why} Set db in ${configPath()} instead.`);
  if (db === "" || db === ":memory:")
    throw refusal("An agent needs a store on disk or a URL, and --db names neither.");
  if (isDatabaseUrl(db)) return lastingName(db, readConfig(), "an agent's settings");
  if (project === undefined) return db;
  if (!isInside(homedir(), db) || isInside(project, db))
    throw refusal("A team's files can only name a store that is in the home folder and outside the project.");
  return `~/${relativeTo(homedir(), db)}`;
}

function readRequest(
  command: Command,
  names: string[],
  { thisProject, learn, capture, undo }: SetupFlags,
): { request: SetupRequest; notices: Notice[] } {
  const flags = flagsOf(command);
  const isTyped = (option: string) => wasTyped(command, option);
  const stray = command.parent?.options.find(
    (option) => isTyped(option.attributeName()) && !UNDERSTOOD.includes(option.attributeName()),
  );
  if (stray) {
    const hint =
      stray.name() === "project" ? "Did you mean --this-project?" : `Settings go in ${configPath()}.`;
    throw new StilltrueError(
      "invalid",
      `setup passes on --db and --agent-writes, but not ${stray.long}. ${hint}`,
    );
  }

  const project = thisProject ? projectAt(flags.root ?? ".") : undefined;
  const hosts = names.length > 0 ? hostsNamed(names) : undo ? allHosts() : installedHosts();
  const { node, script, isTemporary } = locateSelf();
  const program = thisProject ? ON_THE_PATH : { command: node, args: [script] };
  if (undo) return { request: { hosts, program, project, undo }, notices: [] };

  // An editor does not see the shell's variables, so they are written down too, though not for a whole team.
  const carried = <Name extends "db" | "agentWrites">(name: Name) =>
    thisProject && !isTyped(name) ? undefined : flags[name];
  const given = carried("db");
  const db = given === undefined ? undefined : storeFor(given, project);
  const root =
    isTyped("root") && hosts.some(({ hidesProject }) => hidesProject)
      ? projectAt(flags.root ?? ".")
      : undefined;
  const temporary = {
    code: "temporary-script",
    message:
      "This copy of stilltrue is in a cache that may be cleared. Install it globally, and run setup again.",
  };
  return {
    request: { hosts, program, project, learn, capture, db, root, agentWrites: carried("agentWrites") },
    notices: isTemporary && !thisProject ? [temporary] : [],
  };
}

const STATES: Record<FileResult["outcome"], string> = {
  created: " (new file)",
  changed: "",
  deleted: " (deleted, since nothing else is in it)",
  unchanged: " (up to date)",
  skipped: " (left alone)",
};

const isChange = ({ outcome }: FileResult) => outcome !== "unchanged" && outcome !== "skipped";

function changesIn({ files }: SetupResult): number {
  return new Set(files.filter(isChange).map(({ path }) => path)).size;
}

function shortPath(path: string): string {
  return oneLine(path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path);
}

function showLine(line: string): string {
  return `    ${paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "dim", inert(line))}`.trimEnd();
}

function showFile({ part, path, outcome, diff }: FileResult): string[] {
  return [`  ${part.padEnd(14)}${paint("cyan", shortPath(path))}${STATES[outcome]}`, ...diff.map(showLine)];
}

/** Every host gets the same instructions, and once is enough to read them. */
function withoutRepeats(files: FileResult[]): FileResult[] {
  const blocks = new Set<string>();
  const fold = (block: string, sign: string) => {
    if (blocks.has(block)) return `${sign} (the same instructions as above)`;
    blocks.add(block);
    return block;
  };
  return files.map((file) => {
    const text = file.diff.join("\n").replace(/^([+-]) <!-- stilltrue:begin.*?stilltrue:end -->$/ms, fold);
    return text ? { ...file, diff: text.split("\n") } : file;
  });
}

function showHosts(result: SetupResult): string[] {
  const files = withoutRepeats(result.files);
  return allHosts().flatMap(({ name, title }) => {
    const own = files.filter(({ host }) => host === name);
    return own.length > 0 ? [[paint("bold", title), ...own.flatMap(showFile)].join("\n")] : [];
  });
}

function problemsOf({ files }: SetupResult): string[] {
  const lines = files.flatMap(({ path, error }) =>
    error
      ? [`${paint("red", "Left alone:")} ${shortPath(path)}. ${oneLine(error.message)} [${error.code}]`]
      : [],
  );
  return [...new Set(lines)];
}

const NOTHING_TO_UNDO =
  "Nothing from setup was found. A project's files are looked at only with --this-project, and your own only without it.";

function summaryOf(result: SetupResult): string {
  const count = changesIn(result);
  const again =
    problemsOf(result).length > 0 ? " Fix the files that were left alone, and run this again." : "";
  if (count === 0 && (again || (!result.undo && result.files.length === 0)))
    return `Nothing was changed.${again}`;
  if (count === 0) return result.undo ? NOTHING_TO_UNDO : "Everything is set up already.";
  if (result.dryRun) return `Would change ${counted(count, "file")}. Nothing was written.`;
  const next = result.undo
    ? "Your memories are kept."
    : "Restart the agents that are running. To take the changes back, run this again with --undo.";
  return `Changed ${counted(count, "file")}. ${next}${again}`;
}

const paragraphs = (...parts: string[]) => parts.filter(Boolean).join("\n\n");

/** What the person is asked to agree to. */
function showFiles(result: SetupResult): string {
  return paragraphs(...showHosts(result), [...showNotices(result.notices), ...problemsOf(result)].join("\n"));
}

function showSetup(result: SetupResult): string {
  return paragraphs(showFiles(result), summaryOf(result));
}

export async function runSetup(command: Command, names: string[], options: SetupFlags): Promise<void> {
  const flags = flagsOf(command);
  const { request, notices } = readRequest(command, names, options);
  const attempt = (dryRun: boolean) => {
    const result = setUp(request, { dryRun });
    if (result.files.some(({ error }) => error)) process.exitCode = FINDINGS;
    return { ...result, notices: [...notices, ...result.notices] };
  };

  if (options.dryRun || flags.yes) return printResult(flags, attempt(options.dryRun ?? false), showSetup);
  const preview = attempt(true);
  if (changesIn(preview) === 0) return printResult(flags, { ...preview, dryRun: false }, showSetup);
  await requireAgreement(flags, {
    preview: `${showFiles(preview)}\n`,
    question: "Make these changes?",
    would: "change your agents' settings",
  });
  const result = attempt(false);
  print([...problemsOf(result), summaryOf(result)].join("\n"));
}
