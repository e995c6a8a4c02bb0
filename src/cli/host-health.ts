import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { lastHookRuns } from "../agents/hook-runs.js";
import { findProgram, HOW_TO_INSTALL } from "../agents/plugin/find-program.js";
import {
  afterMove,
  entryIn,
  type FileEdit,
  hasMovedServer,
  isOurs,
  readDraft,
  realPathOf,
  withoutProject,
} from "../agents/setup/entries.js";
import { hasHooks } from "../agents/setup/hook-entries.js";
import {
  allHosts,
  type Host,
  installedHosts,
  isOnPath,
  type Launch,
  ON_THE_PATH,
  type Places,
  withoutOption,
} from "../agents/setup/hosts.js";
import { readJsonAt } from "../agents/setup/json-edits.js";
import { readTomlAt } from "../agents/setup/toml-edits.js";
import { toIso } from "../model/presentation.js";
import { advice, type Diagnosis, problem } from "../operations/upkeep/doctor/finding.js";
import { locationOf } from "../storage/location.js";
import { shortened } from "../text/display/values.js";
import { maskSecrets } from "../text/screen/secrets.js";
import { attempt } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { type Fields, fieldsOf, tryJson } from "../util/json.js";
import { runProgram } from "../util/programs.js";
import { MCP_NAME, VERSION } from "../util/version.js";
import { type Config, locateSelf, storePathOf } from "./config.js";

/** A server's entry in one file of a host. */
interface HostEntry {
  from: "user" | "project" | "plugin";
  path: string;
  /** `not-tried` is for a command that is not known to be this program. */
  server: "answers" | "fails" | "not-tried" | "unreadable";
  /** Whether the hook is registered along with it. */
  hooks: boolean;
  /** It serves another store than the one examined. */
  otherStore: boolean;
}

export interface HostHealth {
  host: string;
  title: string;
  entries: HostEntry[];
  /** For the store that is examined. */
  lastHookRun: string | null;
}

/** What to start, why nothing can be started, or nothing where it must not be tried. */
type Start = string[] | { fault: string } | undefined;

interface Found extends Pick<HostEntry, "from" | "path" | "hooks"> {
  start: Start;
  isUnreadable?: true;
  /** The store that the entry names. */
  db?: string | undefined;
}

const PLUGIN = "stilltrue@stilltrue";
const SECONDS_TO_ANSWER = 20;

const open = (path: string) => readDraft(path, realPathOf(path), {});

/** The file that says so, if the host has the plugin. */
function pluginRecordOf({ name, folder, user }: Host): string | undefined {
  const isEnabled = (path: string, read: (text: string) => unknown) =>
    attempt(() => read(open(path).text)) === true ? path : undefined;
  if (name === "claude")
    return isEnabled(join(folder, "settings.json"), (text) => readJsonAt(text, ["enabledPlugins", PLUGIN]));
  if (name === "codex")
    return isEnabled(user.server, (text) => fieldsOf(readTomlAt(text, ["plugins", PLUGIN])).enabled);
  const extension = join(folder, "extensions", "stilltrue");
  return name === "gemini" && existsSync(extension) ? extension : undefined;
}

const thisProgram = (): Launch => ({ command: process.execPath, args: [locateSelf().script] });

function installedProgram(): Start {
  const script = findProgram(MCP_NAME);
  return script ? [process.execPath, script, "mcp"] : undefined;
}

/**
 * A cloned repository's file must not choose what runs. So only the installed program is started for it, with none of
 * its arguments or variables. Nor is a user's own command run, which might fetch a package.
 */
function startOf(entry: Launch, isUsers: boolean): Start {
  const { command, args } = entry;
  if (isOurs(entry, ON_THE_PATH))
    return isOnPath(command) ? installedProgram() : { fault: "stilltrue is not on PATH" };
  const paths = [command, args[0] ?? ""];
  if (!isUsers || !isOurs(entry, thisProgram()) || !paths.every(isAbsolute)) return undefined;
  const gone = paths.find((path) => !existsSync(path));
  return gone
    ? { fault: `${gone} no longer exists` }
    : [command, ...withoutProject(withoutOption(args, "--db"))];
}

function storeIn({ args, env }: Launch & { env: Record<string, unknown> }): string | undefined {
  const words = args.flatMap((arg) => (arg.startsWith("--db=") ? ["--db", arg.slice("--db=".length)] : arg));
  const named = words.includes("--db") ? words[words.lastIndexOf("--db") + 1] : env.STILLTRUE_DB;
  return typeof named === "string" ? named : undefined;
}

function entriesAt(host: Host, places: Places, from: "user" | "project", root: string): Found[] {
  const { dialect } = host;
  const program = from === "project" ? ON_THE_PATH : thisProgram();
  const isRegistered = (path: string) =>
    dialect && hasHooks({ file: open(resolve(root, path)), host: dialect, program });
  const hooks = Boolean(attempt(() => places.hooks && isRegistered(places.hooks)));
  // A variable such as CODEX_HOME can make a repository's file the user's.
  const isUsers = ({ real }: FileEdit) =>
    from === "user" && (!isInside(root, real) || isInside(root, homedir()));
  return [places.server, places.otherServer, places.movedServer].flatMap((place): Found[] => {
    if (!place) return [];
    const path = resolve(root, place);
    if (!existsSync(path)) return [];
    const isMoved = place === places.movedServer;
    const found = attempt((): Found[] => {
      const file = open(path);
      const entry = isMoved
        ? hasMovedServer(file, host, program) && entryIn(file, afterMove(host))
        : entryIn(file, host);
      return entry ? [{ from, path, hooks, start: startOf(entry, isUsers(file)), db: storeIn(entry) }] : [];
    });
    return found ?? (isMoved ? [] : [{ from, path, hooks, start: undefined, isUnreadable: true }]);
  });
}

function entriesOf(host: Host, root: string): Found[] {
  const isProject = root !== realPathOf(homedir());
  const plugin = pluginRecordOf(host);
  const start = plugin && (installedProgram() ?? { fault: "the program is not installed" });
  return [
    ...entriesAt(host, host.user, "user", root),
    ...(host.project && isProject ? entriesAt(host, host.project, "project", root) : []),
    ...(start ? [{ from: "plugin" as const, path: plugin, hooks: true, start }] : []),
  ];
}

const HANDSHAKE = [
  {
    id: 1,
    method: "initialize",
    params: {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "stilltrue doctor", version: VERSION },
    },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/call", params: { name: "memory_recall", arguments: { query: "doctor" } } },
];

function recallIn(printed: string): Fields | undefined {
  return printed
    .split("\n")
    .map((line) => fieldsOf(tryJson(line)))
    .find(({ id }) => id === 2);
}

/** Why the server does not answer a recall, if it does not. Its store is an empty one, since doctor changes nothing. */
async function faultOf(command: string[]): Promise<string | undefined> {
  const ending = await runProgram([...command, "--db", ":memory:", "--embedder", "off"], {
    cwd: tmpdir(),
    env: { CLAUDE_PROJECT_DIR: undefined },
    input: HANDSHAKE.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""),
    until: (printed) => recallIn(printed) !== undefined,
    signal: AbortSignal.timeout(SECONDS_TO_ANSWER * 1000),
    limitInWords: `within ${SECONDS_TO_ANSWER} s`,
  });
  if ("problem" in ending) return `it ${ending.problem}`;
  const [out, errors] = ending.outputs;
  const result = recallIn(out.text)?.result;
  if (result) return fieldsOf(result).isError ? "a recall fails" : undefined;
  // Node prints the place of a crash before its cause.
  const said = /^\w*Error\b.*/m.exec(errors.text)?.[0] ?? errors.text.trim().split("\n")[0];
  return said ? `it says "${shortened(maskSecrets(said), 200)}"` : `it ended with status ${ending.exitCode}`;
}

function remedyFor({ name }: Host, { from }: Found): string {
  return from === "user" ? `Run "stilltrue setup ${name}" again, or fix that entry.` : HOW_TO_INSTALL;
}

function adviceOn({ name, title }: Host, entries: HostEntry[], hasRun: boolean): Diagnosis[] {
  const found = entries
    .filter(({ server }) => server === "unreadable")
    .map(({ path }) =>
      advice("host-unreadable", `${path} cannot be read.`, `"stilltrue setup ${name} --dry-run" shows why.`),
    );
  const has = (wanted: string) =>
    entries.some(({ from, server }) => from === wanted && server !== "unreadable");
  if (has("plugin") && has("user"))
    found.push(
      advice(
        "host-twice",
        `${title} has both the plugin and an entry in your settings, so it may get each tool twice.`,
        `Run "stilltrue setup ${name} --undo", or remove the plugin.`,
      ),
    );
  if (!hasRun && entries.some(({ hooks, otherStore }) => hooks && !otherStore)) {
    const remedy = name === "codex" ? "Approve it in Codex, under /hooks." : "Restart it, and send a prompt.";
    found.push(advice("hook-never-ran", `${title} has the hook, but has not run it yet.`, remedy));
  }
  return found;
}

/** Each host that is installed or has an entry: the user's, the plugin, or one in the project at `root`. */
export async function examineHosts(
  db: string,
  config: Config,
  root: string,
): Promise<{ hosts: HostHealth[]; diagnoses: Diagnosis[] }> {
  const runs = attempt(() => lastHookRuns(db)) ?? {};
  const installed = (attempt(installedHosts) ?? []).map(({ name }) => name);
  const isOther = (named = process.env.STILLTRUE_DB || undefined) =>
    attempt(() => locationOf(storePathOf({ db: named }, config)) !== locationOf(db)) ?? true;
  // Most hosts start the same command, which is tried once.
  const faults = new Map<string, string | undefined>();
  async function tried(start: Start): Promise<string | undefined> {
    if (!Array.isArray(start)) return start?.fault;
    const key = JSON.stringify(start);
    if (!faults.has(key)) faults.set(key, await faultOf(start));
    return faults.get(key);
  }

  const hosts: HostHealth[] = [];
  const diagnoses: Diagnosis[] = [];
  for (const host of allHosts()) {
    const { name, title } = host;
    const entries: HostEntry[] = [];
    for (const found of entriesOf(host, root)) {
      const { from, path, hooks, start, isUnreadable } = found;
      const fault = await tried(start);
      if (fault) {
        const message = `${title} cannot use the server in ${path}: ${fault}.`;
        diagnoses.push(problem("host-fails", message, remedyFor(host, found)));
      }
      const server = isUnreadable ? "unreadable" : fault ? "fails" : start ? "answers" : "not-tried";
      entries.push({ from, path, server, hooks, otherStore: !isUnreadable && isOther(found.db) });
    }
    const ran = runs[name];
    if (entries.length === 0 && ran === undefined && !installed.includes(name)) continue;
    hosts.push({ host: name, title, entries, lastHookRun: attempt(() => toIso(ran ?? null)) ?? null });
    diagnoses.push(...adviceOn(host, entries, ran !== undefined));
  }
  return { hosts, diagnoses };
}
