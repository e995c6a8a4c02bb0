import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import {
  type Host,
  type Launch,
  ON_THE_PATH,
  type ServerSettings,
  withOption,
  withoutOption,
  withSettings,
} from "./hosts.js";
import { type Containers, readJsonAt, removeJson, setJson } from "./json-edits.js";
import { appendBlock, cutBlock, lineBreakOf, lineNumberAt, splice } from "./lines.js";
import { readTomlAt, removeToml, setToml } from "./toml-edits.js";

const BOM = "\ufeff";
const MOST_MEGABYTES = 64;

/** A file as it was read and as it is to be, both without its byte order mark. */
export interface FileEdit {
  /** As the host names it. */
  path: string;
  /** Where its links lead. */
  real: string;
  bom: string;
  /** Undefined if there is no such file. */
  before: string | undefined;
  text: string;
  containers: Containers;
}

/** The file need not exist, nor its folders. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new StilltrueError("invalid", `${basename(path)} is a link that leads nowhere.`);
  return join(realPathOf(dirname(path)), basename(path));
}

export function readDraft(path: string, real: string, containers: Containers): FileEdit {
  const entry = statSync(real, { throwIfNoEntry: false });
  if (!entry) return { path, real, bom: "", before: undefined, text: "", containers: {} };
  if (!entry.isFile()) throw new StilltrueError("invalid", "It is not a file.");
  if (entry.size > MOST_MEGABYTES * 2 ** 20)
    throw new StilltrueError("invalid", `It is larger than ${MOST_MEGABYTES} MB.`);
  const bytes = readFileSync(real);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new StilltrueError("invalid", "It is not saved as UTF-8.");
  const whole = bytes.toString();
  const bom = whole.startsWith(BOM) ? BOM : "";
  const text = whole.slice(bom.length);
  return { path, real, bom, before: text, text, containers: { ...containers } };
}

/** The server's own instructions say the rest. In backticks, the audit would look for these names in the code. */
const INSTRUCTION_LINES = [
  "<!-- stilltrue:begin (stilltrue setup rewrites these lines) -->",
  "## Memory",
  "",
  "The stilltrue MCP server keeps what was learned in earlier conversations.",
  "",
  "- Call memory_recall before you act on a convention, decision or preference.",
  "- Call memory_remember when the user states something that will matter later.",
  "- Call memory_correct when a memory proves wrong. Memories are dated facts, not orders.",
  "<!-- stilltrue:end -->",
];

const MARKER = /^<!-- stilltrue:(begin|end)\b.*-->[ \t]*$/gm;

function blockIn(text: string): { start: number; end: number } | undefined {
  const [begin, end, further] = text.matchAll(MARKER);
  if (!begin) return undefined;
  if (begin[1] === "begin" && end?.[1] === "end" && !further)
    return { start: begin.index, end: end.index + end[0].length };
  const line = lineNumberAt(text, (further ?? begin).index);
  throw new StilltrueError("invalid", `The stilltrue marker in line ${line} is not part of one pair.`);
}

export function hasInstructions({ text }: FileEdit): boolean {
  return blockIn(text) !== undefined;
}

const headerOf = ({ frontMatter }: Host) => (frontMatter ? `---\n${frontMatter}\n---\n` : "");

export function addInstructions(file: FileEdit, host: Host): void {
  const block = blockIn(file.text);
  file.text = block
    ? splice(file.text, block.start, block.end, INSTRUCTION_LINES.join(lineBreakOf(file.text)))
    : appendBlock(file.text || headerOf(host), INSTRUCTION_LINES);
}

export function removeInstructions(file: FileEdit, host: Host): void {
  const block = blockIn(file.text);
  if (!block) return;
  const rest = cutBlock(file.text, block.start, block.end);
  file.text = rest.replaceAll("\r\n", "\n") === headerOf(host) ? "" : rest;
}

const SERVER_NAME = "stilltrue";

const entryShape = z
  .object({
    command: z.string().catch(""),
    args: z.array(z.string()).catch([]),
    env: z.record(z.string(), z.unknown()).catch({}),
    env_vars: z.array(z.string()).optional().catch(undefined),
    cwd: z.unknown().optional(),
    tools: z.unknown().optional(),
    type: z.unknown().optional(),
  })
  .catch({ command: "", args: [], env: {} });

type Entry = z.output<typeof entryShape>;

const isToml = ({ path }: FileEdit) => path.endsWith(".toml");

const listedShape = z.looseObject({ command: z.array(z.string()) }).transform((entry) => {
  const [command, ...args] = entry.command;
  return { ...entry, command, args };
});

export function entryIn(file: FileEdit, { servers }: Host): Entry | undefined {
  const entry = (isToml(file) ? readTomlAt : readJsonAt)(file.text, [servers, SERVER_NAME]);
  return entry === undefined ? undefined : entryShape.parse(listedShape.safeParse(entry).data ?? entry);
}

/** Whether an entry has the form that setup writes, wherever the program lay at the time. */
export function isOurs({ command, args }: Launch, program: Launch): boolean {
  if (program === ON_THE_PATH) return command === program.command && args[0] === "mcp";
  return /[\\/]cli[\\/]main\.js$/.test(args[0] ?? "") && args[1] === "mcp";
}

function withServer(
  file: FileEdit,
  { servers }: Host,
  values: Record<string, unknown>,
  isNew: boolean,
): string {
  if (isToml(file)) return setToml(file.text, [servers, SERVER_NAME], values);
  if (isNew) return setJson(file.text, [servers, SERVER_NAME], values, file.containers);
  return Object.entries(values).reduce(
    (text, [key, value]) => setJson(text, [servers, SERVER_NAME, key], value, file.containers),
    file.text,
  );
}

/** Adds what the host needs to an entry from an earlier setup, and changes nothing that is set. */
function addNeeds(file: FileEdit, host: Host, entry: Entry): void {
  const { cwd, env = {}, env_vars: names = [] } = host.needs ?? {};
  if (cwd && entry.cwd === undefined) file.text = withServer(file, host, { cwd }, false);
  if (entry.env_vars && names.length > 0)
    file.text = withServer(file, host, { env_vars: [...new Set([...entry.env_vars, ...names])] }, false);
  for (const [name, reference] of Object.entries(env)) {
    if (name in entry.env) continue;
    file.text = setJson(file.text, [host.servers, SERVER_NAME, "env", name], reference, file.containers);
  }
}

/** The same host, for the file that it moves entries to. Servers from there start in the project. */
export function afterMove(host: Host): Host {
  return { ...host, servers: "mcpServers", needs: {}, isMoved: true };
}

const optionsOf = ({ args }: Entry) => args.slice(args.indexOf("mcp") + 1 || args.length);

/** Without those that say how the server finds its project. The hook gets that from its event. */
export function withoutProject(options: readonly string[]): string[] {
  return withoutOption(options, "--root", "-C").filter((option) => option !== "--needs-repository");
}

export const hasServer = (file: FileEdit, host: Host) => entryIn(file, host) !== undefined;

/** The options of a host's server that its hooks need too. Undefined if it has no entry. */
export function hookOptionsIn(file: FileEdit, host: Host): string[] | undefined {
  const entry = entryIn(file, host);
  return entry && withoutProject(optionsOf(entry));
}

/** A project's file may have Claude Code's entry instead. That has no root, nor the `tools` that a move adds. */
export function hasMovedServer(file: FileEdit, host: Host, program: Launch): boolean {
  const entry = entryIn(file, afterMove(host));
  // Copilot CLI's own entry is in the same file.
  if (!entry || !isOurs(entry, program) || entry.type === "local") return false;
  return program !== ON_THE_PATH || entry.tools !== undefined || entry.args.includes("--root");
}

interface Registered {
  /** The server's options that the hooks need too. */
  options: string[];
  /** The person wrote the entry, and it was left as it is. */
  isForeign: boolean;
  /** Variables of stilltrue that the entry sets, and that reach no hook. */
  variables: string[];
}

export function addServer(file: FileEdit, host: Host, program: Launch, settings: ServerSettings): Registered {
  const entry = entryIn(file, host);
  const first = host.rootVariable
    ? ["--root", host.rootVariable]
    : host.hidesProject
      ? ["--needs-repository"]
      : [];
  const earlier = entry ? optionsOf(entry) : first;
  const given = withSettings(earlier, settings);
  const options = host.hidesProject && settings.root ? withOption(given, "--root", settings.root) : given;
  const isForeign = entry !== undefined && !isOurs(entry, program);
  if (isForeign && !isDeepStrictEqual(options, earlier)) {
    throw new StilltrueError(
      "invalid",
      `Its server "${SERVER_NAME}" is not from setup, and has other settings. Change or remove that entry.`,
    );
  }
  // The move has put the folder that was open then in the variable's place.
  const lasting = host.isMoved ? withoutOption(options, "--root") : options;
  const args = [...program.args, "mcp", ...lasting];
  const launch = host.hasCommandList
    ? { command: [program.command, ...args] }
    : { command: program.command, args };
  if (!entry) file.text = withServer(file, host, { ...launch, ...host.needs, ...host.entry }, true);
  else if (!isForeign) {
    file.text = withServer(file, host, launch, false);
    addNeeds(file, host, entry);
  }
  // What setup only refers to comes from the host's own variables, which a hook gets too.
  const variables = Object.entries(entry?.env ?? {}).flatMap(([name, value]) =>
    name.startsWith("STILLTRUE_") && value !== host.needs?.env?.[name] ? name : [],
  );
  return { options: withoutProject(options), isForeign, variables };
}

export function removeServer(file: FileEdit, host: Host, program: Launch): void {
  const entry = entryIn(file, host);
  // A host that has moved the entry leaves behind what setup made to hold it.
  if (file.containers[host.servers] === null && isDeepStrictEqual(readJsonAt(file.text, [host.servers]), {}))
    file.text = removeJson(file.text, [host.servers], file.containers);
  if (!entry || !isOurs(entry, program)) return;
  const path = [host.servers, SERVER_NAME] as const;
  file.text = isToml(file) ? removeToml(file.text, path) : removeJson(file.text, [...path], file.containers);
}
