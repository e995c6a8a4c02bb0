import { spawn } from "node:child_process";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ListenOptions } from "../../http/listen.js";
import type { LogEntry } from "../../http/monitoring.js";
import { newCode, normalHost } from "../../http/requests.js";
import { StilltrueError } from "../../model/errors.js";
import type { Store } from "../../store.js";
import { programEnvironment, programPath } from "../../util/files.js";
import { findRepository } from "../../util/git.js";
import { addCommand, flagsOf, print, refuseAgent, usingStore } from "../define.js";
import type { Opened } from "../open.js";
import { toList, toWholeNumber } from "../options.js";

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** A machine with no browser is no failure, since the link is printed too. */
function openInBrowser(url: string): void {
  const [command, ...args] = OPENERS[process.platform] ?? ["xdg-open"];
  spawn(programPath(command), [...args, url], { env: programEnvironment(), stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

const DEFAULT_PORT = 7878;
const LOOPBACK = "127.0.0.1";

function toHosts(value: string, earlier: string[]): string[] {
  const hosts = toList(value, earlier);
  if (hosts.every(normalHost)) return hosts;
  throw new InvalidArgumentError(
    "Give a name such as memory.example.com, perhaps with a port, and no scheme.",
  );
}

const writeLog = (entry: LogEntry) => process.stderr.write(`${JSON.stringify(entry)}\n`);

/** A second signal finds no listener, and ends the process at once. */
function firstSignal(): Promise<void> {
  const signals = ["SIGINT", "SIGTERM"];
  return new Promise((resolve) => {
    const stop = () => {
      for (const signal of signals) process.off(signal, stop);
      resolve();
    };
    for (const signal of signals) process.on(signal, stop);
  });
}

/** Across all scopes, and as a person. */
async function withWholeStore(command: Command, use: (opened: Opened) => Promise<void>): Promise<void> {
  const flags = flagsOf(command);
  refuseAgent(flags, "start the server");
  await usingStore({ ...flags, all: true }, use);
  // A download of the embedding model would keep the process.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

async function runServer(
  store: Store,
  options: ListenOptions,
  announce: (url: string) => void,
): Promise<void> {
  const { listen } = await import("../../http/listen.js");
  const server = await listen(store, options);
  const stopped = firstSignal();
  // Whoever reads the log may leave, which must not end the server.
  process.stderr.on("error", () => {});
  announce(server.url);
  await stopped;
  await server.close();
}

/** On one line as JSON too, so that a script can read it while the server runs. */
function printLink(command: Command, url: string, inWords: string): void {
  print(flagsOf(command).json ? JSON.stringify({ url }) : inWords);
}

function serve(this: Command): Promise<void> {
  const { allowHost = [], ...options } = this.opts<
    Omit<ListenOptions, "allowHosts"> & { allowHost?: string[] }
  >();
  return withWholeStore(this, ({ store }) =>
    runServer(store, { ...options, allowHosts: allowHost, log: writeLog }, (url) =>
      printLink(
        this,
        url,
        `Serving the page, REST (/v1) and MCP (/mcp) at ${url}\nCallers need a token: see "stilltrue token create --help".`,
      ),
    ),
  );
}

function ui(this: Command): Promise<void> {
  const { port, open } = this.opts<{ port: number; open: boolean }>();
  const { embedder, timeZone, allowContactDetails } = flagsOf(this);
  const show = (url: string, more: string) => {
    printLink(this, url, `${url}\nThis link signs you in, once. ${more}`);
    if (open) openInBrowser(url);
  };
  return withWholeStore(this, async ({ store, db, root }) => {
    const { RunningPage } = await import("../running-page.js");
    const running = new RunningPage([db, root, embedder, timeZone, allowContactDetails]);
    const link = await running.newLink(port);
    if (link) return show(link, "It leads to the server that is running already.");

    const [signInCode, linkKey] = [newCode(), newCode()];
    const log = (entry: LogEntry) => entry.status >= 500 && writeLog(entry);
    await runServer(store, { port, host: LOOPBACK, allowHosts: [], signInCode, linkKey, log }, (url) => {
      process.once("exit", running.record({ url, key: linkKey }));
      show(`${url}/#code=${signInCode}`, "Ctrl-C stops the server.");
    });
  });
}

const portOption = (port: number) =>
  new Option("--port <number>", "the port to listen on; 0 takes any free port")
    .argParser(toWholeNumber(0, 65_535))
    .default(port);

export function addServeCommands(program: Command): void {
  const toRate = toWholeNumber(1, 1_000_000_000);
  addCommand(program, "ui", {
    summary: "Review and edit your memories in a browser.",
    details: `It starts a server on this machine, and opens the review page with a link that signs you in.
      Ctrl-C stops the server.`,
    examples: ["ui", "ui --no-open --port 8080"],
  })
    .addOption(portOption(0))
    .option("--no-open", "only print the link, and open no browser")
    .action(ui);
  addCommand(program, "serve", {
    summary: "Serve the review page, the REST API and MCP over HTTP.",
    details: `Each caller needs a token from "stilltrue token create". Requests are logged to standard
      error.`,
    examples: ["serve --port 8080", "serve --host 0.0.0.0 --allow-host memory.example.com"],
  })
    .addOption(portOption(DEFAULT_PORT))
    .option("--host <address>", "the address to listen on", LOOPBACK)
    .option("--allow-host <name>", "a host name by which others reach the server; may be repeated", toHosts)
    .option("--rate-limit <number>", "the most requests a minute for each token (default: 60000)", toRate)
    .option(
      "--address-rate-limit <number>",
      "the most requests a minute from an address with no valid token (default: 600)",
      toRate,
    )
    .action(serve);
}

/** In milliseconds: how long calls that are under way may take once the agent has closed the input. */
const LAST_ANSWERS = 30_000;

async function serveMcp(this: Command): Promise<void> {
  const flags = flagsOf(this);
  if (flags.actor === "person") {
    throw new StilltrueError("forbidden", "The MCP server always acts as an agent. Leave out --actor.");
  }
  const [{ openFromFlags }, { createMcpServer }, { serveStdio }, { PromptLog }] = await Promise.all([
    import("../open.js"),
    import("../../agents/mcp.js"),
    import("@modelcontextprotocol/server/stdio"),
    import("../../agents/prompt-log.js"),
  ]);
  const root = flags.root ?? (process.env.CLAUDE_PROJECT_DIR || undefined);
  if (this.opts().needsRepository && root === undefined && !findRepository(process.cwd())) {
    throw new StilltrueError(
      "invalid",
      'The agent started this server outside a git repository, so the project is not known. In the project, run "stilltrue setup AGENT --root ."',
    );
  }
  const opened = await openFromFlags({ ...flags, root, actor: "agent" });
  const store = opened.store.with({ attest: new PromptLog(opened.db).attestor(opened.root) });
  serveStdio(() => createMcpServer(store));

  // Closing writes the last uses, and waits for calls that are under way.
  const leave = () => store.close().then(() => process.exit());
  for (const event of ["beforeExit", "SIGINT", "SIGTERM"]) process.once(event, leave);
  // A download of the embedding model would outlive the client.
  process.stdin.once("end", () => setTimeout(leave, LAST_ANSWERS).unref());
}

export function addMcpCommand(program: Command): void {
  addCommand(program, "mcp", {
    summary: "Run the MCP server, which gives a coding agent its memory tools.",
    details: `"stilltrue setup" registers it, and the agent starts it and talks to it on stdio. The project
      is the folder that --root names, or else CLAUDE_PROJECT_DIR, or else the working folder. It always has
      the rights of an agent.`,
    examples: ["mcp --agent-writes hold"],
  })
    .option("--needs-repository", "do not start outside a git repository, unless --root names the project")
    .action(serveMcp);
}
