import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { POSTGRES_VARIABLES } from "../../storage/location.js";
import { programFolders } from "../../util/files.js";
import type { HookHost } from "./dialects.js";

/** The files of a host that setup writes: the user's, or those of one project. */
export interface Places {
  server: string;
  /** Takes the place of `server`, if it exists. */
  otherServer?: string;
  /** Where the host itself may have moved the server's entry, under `mcpServers`. */
  movedServer?: string;
  hooks?: string;
  /** The lines go into the first of these that has any text, or else into the last. */
  instructions: string[];
}

export interface Needs {
  cwd?: string;
  /** Each variable by a reference, never by its value. */
  env?: Record<string, string>;
  env_vars?: string[];
}

/** A coding agent: where it keeps its settings, and what its entry for the server needs. */
export interface Host {
  name: string;
  title: string;
  program: string;
  /** Holds the user's settings. */
  folder: string;
  /** Shows that the host is installed, where its folder does not. */
  sign?: string;
  user: Places;
  /** Relative to the project's folder. Some hosts read no server from a project. */
  project?: Places;
  /** Whose form its hooks are written in. */
  dialect?: HookHost;
  /** The key above the servers. */
  servers: string;
  /** Its `command` is one list, of the program and its arguments. */
  hasCommandList?: boolean;
  /** What a new entry has besides its command. */
  entry?: Record<string, unknown>;
  /** What setup also adds to an entry that it wrote earlier, where that lacks it. */
  needs?: Needs;
  /** Variables whose present values the host cannot pass on. */
  unfit?: string[];
  /** The entry is one that the host has moved. */
  isMoved?: boolean;
  /** Names the open folder, in a host that may start its servers elsewhere. */
  rootVariable?: string;
  /** It may start its servers elsewhere, and has no such variable. The server then stops rather than mix projects. */
  hidesProject?: boolean;
  /** What makes the host read a new instruction file in every conversation. */
  frontMatter?: string;
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: the host fills it in
const WORKSPACE_FOLDER = "${workspaceFolder}";

/** What the server reads. Without them it would open another store than the command line, or none. */
const VARIABLES = [
  ...["DATA", "CONFIG", "CACHE"].map((kind) => `XDG_${kind}_HOME`),
  ...["DB", "USER", "AGENT_WRITES", "TIME_ZONE", "MODEL_CACHE", "LLM_KEY"].map((name) => `STILLTRUE_${name}`),
  ...["", "_MODEL", "_KEY"].map((ending) => `STILLTRUE_EMBEDDER${ending}`),
  ...["HOME", "HUB_CACHE", "ENDPOINT", "HUB_OFFLINE", "TOKEN"].map((name) => `HF_${name}`),
  ...["HTTPS", "HTTP", "ALL", "NO"].flatMap((kind) => [`${kind}_PROXY`, `${kind.toLowerCase()}_proxy`]),
  "NODE_EXTRA_CA_CERTS",
  "PGPASSWORD",
  ...POSTGRES_VARIABLES.settings,
  ...POSTGRES_VARIABLES.paths,
];

function folderFrom(variable: string): string | undefined {
  const value = process.env[variable];
  return value ? resolve(value) : undefined;
}

function claudeCode(): Host {
  const moved = folderFrom("CLAUDE_CONFIG_DIR");
  const folder = moved ?? join(homedir(), ".claude");
  return {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    folder,
    user: {
      server: join(moved ?? homedir(), ".claude.json"),
      hooks: join(folder, "settings.json"),
      instructions: [join(folder, "CLAUDE.md")],
    },
    project: {
      server: ".mcp.json",
      hooks: ".claude/settings.json",
      // A new CLAUDE.md would stop Claude Code from reading the project's AGENTS.md.
      instructions: ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/stilltrue.md"],
    },
    dialect: "claude",
    servers: "mcpServers",
    entry: { type: "stdio" },
  };
}

function codex(): Host {
  const folder = folderFrom("CODEX_HOME") ?? join(homedir(), ".codex");
  const instructions = ["AGENTS.override.md", "AGENTS.md"];
  return {
    name: "codex",
    title: "Codex",
    program: "codex",
    folder,
    user: {
      server: join(folder, "config.toml"),
      hooks: join(folder, "hooks.json"),
      instructions: instructions.map((file) => join(folder, file)),
    },
    project: { server: ".codex/config.toml", hooks: ".codex/hooks.json", instructions },
    dialect: "codex",
    servers: "mcp_servers",
    entry: { startup_timeout_sec: 30, tool_timeout_sec: 60 },
    // Codex withholds all but a few variables.
    needs: { env_vars: VARIABLES },
  };
}

function cursor(): Host {
  const folder = join(homedir(), ".cursor");
  return {
    name: "cursor",
    title: "Cursor",
    program: "cursor",
    folder,
    // Cursor keeps the user's rules in its settings window, not in a file.
    user: { server: join(folder, "mcp.json"), hooks: join(folder, "hooks.json"), instructions: [] },
    project: {
      server: ".cursor/mcp.json",
      hooks: ".cursor/hooks.json",
      instructions: [".cursor/rules/stilltrue.mdc"],
    },
    dialect: "cursor",
    servers: "mcpServers",
    entry: { type: "stdio" },
    rootVariable: WORKSPACE_FOLDER,
    frontMatter: "alwaysApply: true",
  };
}

function applicationData(): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  if (process.platform === "win32") return folderFrom("APPDATA") ?? join(homedir(), "AppData", "Roaming");
  return folderFrom("XDG_CONFIG_HOME") ?? join(homedir(), ".config");
}

const copilotFolder = () => folderFrom("COPILOT_HOME") ?? join(homedir(), ".copilot");

/** VS Code and Copilot CLI both read these, so they share them. */
function copilotFiles(folder: string): Omit<Places, "server"> {
  return {
    hooks: join(folder, "hooks", "stilltrue.json"),
    instructions: [join(folder, "instructions", "stilltrue.instructions.md")],
  };
}

function copilotCli(): Host {
  const folder = copilotFolder();
  return {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    folder,
    // Setting up VS Code makes the folder too.
    sign: join(folder, "config.json"),
    user: { server: join(folder, "mcp-config.json"), ...copilotFiles(folder) },
    project: { server: ".github/mcp.json", ...copilotFiles(".github") },
    dialect: "copilot",
    servers: "mcpServers",
    // The type also tells this entry from one that VS Code has moved here, which is "stdio".
    entry: { type: "local", tools: ["*"] },
    frontMatter: 'applyTo: "**"',
  };
}

function vsCode(): Host {
  const portable = folderFrom("VSCODE_PORTABLE");
  const folder = join(portable ? join(portable, "user-data") : join(applicationData(), "Code"), "User");
  return {
    name: "vscode",
    title: "VS Code",
    program: "code",
    folder,
    user: {
      server: join(folder, "mcp.json"),
      movedServer: join(copilotFolder(), "mcp-config.json"),
      ...copilotFiles(copilotFolder()),
    },
    project: { server: ".vscode/mcp.json", movedServer: ".mcp.json", ...copilotFiles(".github") },
    dialect: "copilot",
    servers: "servers",
    entry: { type: "stdio" },
    // VS Code offers to move an entry to Copilot's files with the open folder filled in for good, unless it has a cwd.
    needs: { cwd: WORKSPACE_FOLDER },
    rootVariable: WORKSPACE_FOLDER,
    frontMatter: 'applyTo: "**"',
  };
}

function geminiCli(): Host {
  const folder = join(folderFrom("GEMINI_CLI_HOME") ?? homedir(), ".gemini");
  const settings = join(folder, "settings.json");
  // Gemini CLI withholds a variable whose name sounds secret, unless the entry asks for it.
  const withheld = VARIABLES.filter((name) => /KEY|PASSWORD|TOKEN|CERT/.test(name));
  // It expands a value once more, which garbles one with a dollar sign, and never ends for one with "$&".
  const unfit = withheld.filter((name) => process.env[name]?.includes("$"));
  const fit = withheld.filter((name) => !unfit.includes(name));
  return {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    folder,
    user: { server: settings, hooks: settings, instructions: [join(folder, "GEMINI.md")] },
    project: { server: ".gemini/settings.json", hooks: ".gemini/settings.json", instructions: ["GEMINI.md"] },
    dialect: "gemini",
    servers: "mcpServers",
    // This form is filled in only as the server starts. $NAME is as the file is read, and "gemini mcp add" saves that.
    needs: { env: Object.fromEntries(fit.map((name) => [name, `\${${name}-}`])) },
    unfit,
  };
}

function windsurf(): Host {
  const folder = join(homedir(), ".codeium", "windsurf");
  return {
    name: "windsurf",
    title: "Windsurf",
    program: "windsurf",
    folder,
    user: { server: join(folder, "mcp_config.json"), instructions: [] },
    servers: "mcpServers",
    hidesProject: true,
  };
}

function cline(): Host {
  const folder = folderFrom("CLINE_DATA_DIR") ?? join(homedir(), ".cline", "data");
  return {
    name: "cline",
    title: "Cline",
    program: "cline",
    folder,
    user: { server: join(folder, "settings", "cline_mcp_settings.json"), instructions: [] },
    servers: "mcpServers",
    hidesProject: true,
  };
}

function openCode(): Host {
  const folder = join(folderFrom("XDG_CONFIG_HOME") ?? join(homedir(), ".config"), "opencode");
  // A new AGENTS.md would stop OpenCode from reading CLAUDE.md, so it gets no instructions.
  const placesIn = (base: string) => ({
    server: join(base, "opencode.json"),
    otherServer: join(base, "opencode.jsonc"),
    instructions: [],
  });
  return {
    name: "opencode",
    title: "OpenCode",
    program: "opencode",
    folder,
    user: placesIn(folder),
    project: placesIn("."),
    servers: "mcp",
    hasCommandList: true,
    entry: { type: "local" },
  };
}

export function allHosts(): Host[] {
  return [claudeCode, codex, cursor, vsCode, geminiCli, copilotCli, windsurf, cline, openCode].map((host) =>
    host(),
  );
}

/** Also as a script that only a shell can start. */
export function isOnPath(program: string): boolean {
  return programFolders().some((folder) =>
    ["", ".exe", ".cmd"].some((ending) => existsSync(join(folder, program + ending))),
  );
}

function choices(): string {
  return allHosts()
    .map(({ name }) => name)
    .join(", ");
}

export function installedHosts(): Host[] {
  const found = allHosts().filter(
    ({ folder, sign, program }) => existsSync(sign ?? folder) || isOnPath(program),
  );
  if (found.length > 0) return found;
  throw new StilltrueError(
    "not-found",
    `No coding agent was found on this machine. Name one of: ${choices()}.`,
  );
}

/** "claude-code" and "VS Code" do as well as the short names. */
export function hostsNamed(names: readonly string[]): Host[] {
  const letters = (name: string) => name.toLowerCase().replace(/[^a-z]/g, "");
  const answersTo = (host: Host, name: string) =>
    [host.name, host.title].map(letters).includes(letters(name));
  const hosts = allHosts();
  if (!names.every((name) => hosts.some((host) => answersTo(host, name))))
    throw new StilltrueError("invalid", `Setup does not know that coding agent. Name any of: ${choices()}.`);
  return hosts.filter((host) => names.some((name) => answersTo(host, name)));
}

/** A program with its arguments, as a host starts it. */
export interface Launch {
  command: string;
  args: string[];
}

/** For the files that a team commits, where no path of this machine may stand. */
export const ON_THE_PATH: Launch = { command: "stilltrue", args: [] };

/** In both forms: `--db x` and `--db=x`. */
export function withoutOption(args: readonly string[], ...names: string[]): string[] {
  return args.filter((arg, at) => !names.some((name) => arg.split("=")[0] === name || args[at - 1] === name));
}

/** What the server and the hooks must agree on. What is left out stays as it is registered. */
export interface ServerSettings {
  db?: string | undefined;
  /** The one project to serve, in a host that hides which is open. */
  root?: string | undefined;
  agentWrites?: "allow" | "hold" | undefined;
}

export function withOption(args: readonly string[], name: string, value: string): string[] {
  const isThere = args.some(
    (arg, at) => arg === `${name}=${value}` || (arg === name && args[at + 1] === value),
  );
  return isThere ? [...args] : [...withoutOption(args, name), name, value];
}

export function withSettings(registered: readonly string[], { db, agentWrites }: ServerSettings): string[] {
  const args = db === undefined ? [...registered] : withOption(registered, "--db", db);
  if (agentWrites === "hold") return withOption(args, "--agent-writes", "hold");
  return agentWrites === "allow" ? withoutOption(args, "--agent-writes") : args;
}
