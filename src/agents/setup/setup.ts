import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { setupReceiptsPath } from "../../operations/locations.js";
import { attempt, codeOf, isSystemError } from "../../util/errors.js";
import { isInside, PRIVATE, replaceFile } from "../../util/files.js";
import {
  addInstructions,
  addServer,
  afterMove,
  type FileEdit,
  hasInstructions,
  hasMovedServer,
  hasServer,
  hookOptionsIn,
  readDraft,
  realPathOf,
  removeInstructions,
  removeServer,
} from "./entries.js";
import { addHooks, removeHooks } from "./hook-entries.js";
import { allHosts, type Host, isOnPath, type Launch, type Places, type ServerSettings } from "./hosts.js";
import { diffOf } from "./lines.js";

const receiptShape = z.object({
  existed: z.boolean(),
  /** The folders above the file that setup made, innermost first. */
  folders: z.array(z.string()),
  containers: z.record(z.string(), z.string().nullable()),
});

type Receipt = z.output<typeof receiptShape>;

function readReceipts(path: string): Record<string, Receipt> {
  // Undoing works without them. It then takes an empty file or object for one that setup made.
  return (
    attempt(() => z.record(z.string(), receiptShape).parse(JSON.parse(readFileSync(path, "utf8")))) ?? {}
  );
}

/** What an undo cannot tell from the files: which files, folders and objects were there before. Never their content. */
class Receipts {
  readonly #path = setupReceiptsPath();
  readonly #byFile = new Map(Object.entries(readReceipts(this.#path)));

  of(file: string): Receipt | undefined {
    return this.#byFile.get(file);
  }

  /** Comes before the write, while it can still be seen what is new. */
  record({ real, before, containers }: FileEdit): void {
    this.#note(this.#path, false, {});
    this.#note(real, before !== undefined && (this.of(real)?.existed ?? true), containers);
    this.#save();
  }

  /** After the undo of a file. Removes the folders that were made for it, once they are empty. */
  close(file: string): void {
    const receipt = this.of(file);
    if (!receipt) return;
    this.#byFile.delete(file);
    if (file === this.#path) rmSync(file);
    else this.#save();
    for (const folder of receipt.folders)
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    if (this.#byFile.size === 1) this.close(this.#path);
  }

  #note(file: string, existed: boolean, containers: Receipt["containers"]): void {
    const made = new Set([...this.#byFile.values()].flatMap(({ folders }) => folders));
    const folders: string[] = [];
    for (let up = dirname(file); made.has(up) || !existsSync(up); up = dirname(up)) folders.push(up);
    this.#byFile.set(file, { existed, folders, containers });
  }

  #save(): void {
    try {
      replaceFile(this.#path, `${JSON.stringify(Object.fromEntries(this.#byFile), null, 2)}\n`, {
        mode: PRIVATE,
      });
    } catch (cause) {
      const code = codeOf(cause);
      throw new StilltrueError(
        "failed",
        `The record for --undo, ${this.#path}, cannot be written (${code}).`,
        { cause },
      );
    }
  }
}

export interface SetupRequest extends ServerSettings {
  hosts: Host[];
  program: Launch;
  /** The real path of the one project to set up. Without it, the user's own settings are. */
  project?: string | undefined;
  learn?: boolean | undefined;
  capture?: boolean | undefined;
  undo?: boolean | undefined;
}

type SetupPart = "server" | "hooks" | "instructions";

/** One file of one host: its draft, or why it is left alone. */
type Step = { host: Host; part: SetupPart; path: string } & (
  | { file: FileEdit; error?: undefined }
  | { file?: undefined; error: StilltrueError }
);

/** A fault of the program is not one file's problem, and is thrown on. */
function problemOf(error: unknown, action: "read" | "written"): StilltrueError {
  if (error instanceof StilltrueError) return error;
  if (error instanceof RangeError)
    return new StilltrueError("invalid", "It is nested too deeply to be read.");
  if (!isSystemError(error)) throw error;
  const { code } = error;
  return new StilltrueError(code === "ENOSPC" ? "disk-full" : "failed", `It cannot be ${action} (${code}).`);
}

/** Works out every edit, and writes nothing. */
class SetupPlan {
  readonly steps: Step[] = [];
  readonly notices: Notice[] = [];

  constructor(
    private readonly request: SetupRequest,
    private readonly receipts: Receipts,
  ) {
    for (const host of request.hosts) {
      const places = this.#placesOf(host);
      if (!places)
        this.#warn(
          "no-project-file",
          `${host.title} cannot read an MCP server from a project's files. Leave out --this-project for it.`,
        );
      else if (request.undo) this.#remove(host, places);
      else this.#add(host, places);
    }
    if (!request.undo) this.#adviseOnHooks();
  }

  #adviseOnHooks(): void {
    const written = this.steps.filter(({ part, file }) => part === "hooks" && file);
    if (written.some(({ host, file }) => host.name === "codex" && file?.text !== file?.before))
      this.#warn(
        "approve-hooks",
        "Codex runs a new or changed hook only once you have approved it there, under /hooks.",
      );
    for (const path of new Set(written.map(({ path }) => path))) {
      const [first, second] = this.#readersOf(path);
      if (first && second && !isDeepStrictEqual(first.options, second.options))
        this.#warn(
          "shared-hooks",
          `${first.host.title} and ${second.host.title} run the same hooks, but their servers have different options. Give both the same.`,
        );
    }
  }

  #warn(code: string, message: string): void {
    this.notices.push({ code, message });
  }

  #placesOf(host: Host) {
    return this.request.project === undefined ? host.user : host.project;
  }

  #pathOf(place: string): string {
    return resolve(this.request.project ?? "", place);
  }

  #open(path: string): FileEdit {
    const real = realPathOf(path);
    const { project } = this.request;
    // A cloned repository must not be able to aim this at the user's other files.
    if (project !== undefined && !isInside(project, real))
      throw new StilltrueError("forbidden", "It is a link that leads out of the project.");
    // Instruction files are often links to one another.
    const shared = this.steps.findLast(({ file }) => file?.real === real)?.file;
    if (shared) return { ...shared, path, before: shared.text };
    return readDraft(path, real, this.receipts.of(real)?.containers ?? {});
  }

  #edit<Result>(
    host: Host,
    part: SetupPart,
    place: string,
    change: (file: FileEdit) => Result,
  ): Result | undefined {
    const path = this.#pathOf(place);
    try {
      const file = this.#open(path);
      const result = change(file);
      const changes = file.text !== (file.before ?? "");
      if (changes && existsSync(file.real) && (statSync(file.real).mode & 0o222) === 0)
        throw new StilltrueError("read-only", "It is read-only.");
      if (changes || !this.request.undo) this.steps.push({ host, part, path, file });
      return result;
    } catch (error) {
      this.steps.push({ host, part, path, error: problemOf(error, "read") });
      return undefined;
    }
  }

  /** The lines stay in the file that has them, also when one that ranks higher has appeared since. */
  #instructionFile(places: string[]): string | undefined {
    // Codex passes over an empty override. With these lines in it, it would hide AGENTS.md.
    const present = places
      .map((place) => this.#pathOf(place))
      .filter((path) => existsSync(path) && statSync(path).size > 0);
    // If a faulty file is chosen, its step tells what is wrong with it.
    const holdsThem = (path: string) => attempt(() => hasInstructions(this.#open(path)));
    return present.find(holdsThem) ?? present[0] ?? places.at(-1);
  }

  /** The file that the host has moved setup's entry to, if it has. */
  #movedServer(host: Host): string | undefined {
    const place = this.#placesOf(host)?.movedServer;
    const holdsIt = (path: string) => hasMovedServer(this.#open(path), host, this.request.program);
    return place && attempt(() => holdsIt(this.#pathOf(place))) ? place : undefined;
  }

  /** Of two files that the host reads, the entry stays in the one that has it. */
  #serverFile(host: Host, { server, otherServer }: Places): string {
    if (!otherServer || !existsSync(this.#pathOf(otherServer))) return server;
    return attempt(() => hasServer(this.#open(this.#pathOf(server)), host)) ? server : otherServer;
  }

  /** The host whose entry was moved into this one's file, if there is one. */
  #tenantOf(server: string): Host | undefined {
    return allHosts().find((other) => this.#movedServer(other) === server);
  }

  /** The hosts that are set up and read a file of hooks or instructions, each with the options of its server. */
  #readersOf(place: string): { host: Host; options: string[] }[] {
    const realOf = (one: string) => attempt(() => realPathOf(this.#pathOf(one))) ?? one;
    return allHosts().flatMap((host) => {
      const places = this.#placesOf(host);
      if (!places || this.#tenantOf(places.server)) return [];
      const read = [places.hooks, this.#instructionFile(places.instructions)];
      if (!read.some((one) => one && realOf(one) === realOf(place))) return [];
      const moved = this.#movedServer(host);
      const options = attempt(() =>
        hookOptionsIn(this.#open(this.#pathOf(moved ?? places.server)), moved ? afterMove(host) : host),
      );
      return options ? [{ host, options }] : [];
    });
  }

  /** An entry that VS Code has moved is updated where it is now, and is not added a second time. */
  #addServer(host: Host, places: Places) {
    const add = (to: Host, place: string) =>
      this.#edit(host, "server", place, (file) => addServer(file, to, this.request.program, this.request));
    const server = this.#serverFile(host, places);
    if (this.#tenantOf(server)) return add(afterMove(host), server);
    const moved = this.#movedServer(host);
    if (!moved) return add(host, server);
    if (attempt(() => hasServer(this.#open(this.#pathOf(server)), host))) add(host, server);
    return add(afterMove(host), moved);
  }

  #add(host: Host, places: Places): void {
    const { program, learn, capture } = this.request;
    const warn = (code: string, message: string) => this.#warn(code, message);
    const server = this.#addServer(host, places);
    // Instructions would name tools that are not there.
    if (!server) return;
    if (server.isForeign)
      warn("own-server", `${host.title} has a server "stilltrue" that is not from setup. It stays as it is.`);
    const { dialect } = host;
    if (places.hooks && dialect) {
      const own = this.#edit(host, "hooks", places.hooks, (file) =>
        addHooks({ file, host: dialect, program }, server.options, { learn, capture }),
      );
      if (own?.length)
        warn(
          "own-hooks",
          `Your own stilltrue hook for ${own.join(", ")} stays as it is, with its own options.`,
        );
      if (server.variables.length > 0) {
        const names = server.variables.join(", ");
        warn(
          "server-only",
          `The hooks do not get ${names} from the server's entry. Use the config file, which both read.`,
        );
      }
    }
    const instructions = this.#instructionFile(places.instructions);
    if (instructions) this.#edit(host, "instructions", instructions, (file) => addInstructions(file, host));
  }

  #remove(host: Host, { server, otherServer, hooks, instructions }: Places): void {
    const { program } = this.request;
    for (const place of [server, otherServer])
      if (place && !this.#tenantOf(place))
        this.#edit(host, "server", place, (file) => removeServer(file, host, program));
    const moved = this.#movedServer(host);
    if (moved) this.#edit(host, "server", moved, (file) => removeServer(file, afterMove(host), program));
    const isUndone = ({ name }: Host) => this.request.hosts.some((one) => one.name === name);
    const isFree = (place: string) => this.#readersOf(place).every((reader) => isUndone(reader.host));
    const { dialect } = host;
    if (hooks && dialect && isFree(hooks))
      this.#edit(host, "hooks", hooks, (file) => removeHooks({ file, host: dialect, program }));
    for (const place of instructions.filter(isFree))
      this.#edit(host, "instructions", place, (file) => removeInstructions(file, host));
  }
}

/** What would keep the registered server from working as the person expects. */
export function adviceFor({ hosts, project, program, learn, capture, root }: SetupRequest): Notice[] {
  const notices: Notice[] = [];
  const advise = (code: string, message: string) => notices.push({ code, message });
  const has = (wanted: string) => hosts.some(({ name }) => name === wanted);
  for (const [flag, isOn] of Object.entries({ learn, capture }))
    if (isOn && !["claude", "codex", "gemini"].some(has))
      advise(
        "no-hooks",
        `--${flag} has no effect: it reads the transcripts of Claude Code, Codex and Gemini CLI.`,
      );
  for (const { title, unfit = [] } of hosts)
    for (const name of unfit)
      advise(
        "variable-withheld",
        `${title} cannot pass on ${name}, because its value contains a $. A database's password can go in ~/.pgpass instead.`,
      );
  if (project === undefined) {
    for (const { name, title, hidesProject } of hosts)
      if (hidesProject && root === undefined)
        advise(
          "needs-folder",
          `${title} may start the server outside your project. To tie it to one project, run in that folder: stilltrue setup ${name} --root .`,
        );
    if (has("vscode")) {
      advise(
        "needs-folder",
        "If VS Code says that it cannot resolve workspaceFolder, run in that project: stilltrue setup vscode --this-project",
      );
    }
    return notices;
  }
  if (!isOnPath(program.command))
    advise(
      "not-on-path",
      "These files start stilltrue from the PATH, and it is not on yours. Install it globally.",
    );
  return notices;
}

export interface FileResult {
  host: string;
  part: SetupPart;
  path: string;
  outcome: "created" | "changed" | "deleted" | "unchanged" | "skipped";
  /** Lines that start with `+`, `-` or a space. */
  diff: string[];
  /** Why the file was skipped. */
  error?: StilltrueError;
}

export interface SetupResult {
  dryRun: boolean;
  undo: boolean;
  files: FileResult[];
  notices: Notice[];
}

function outcomeOf({ before, text, real, path }: FileEdit, receipts: Receipts): FileResult["outcome"] {
  if (text === before) return "unchanged";
  if (before === undefined) return "created";
  if (text !== "") return "changed";
  // With no receipt, an empty file is taken for setup's own, unless a link would be left dangling.
  return (receipts.of(real)?.existed ?? real !== path) ? "changed" : "deleted";
}

function resultOf({ host, part, path, file, error }: Step, receipts: Receipts): FileResult {
  const named = { host: host.name, part, path };
  if (!file) return { ...named, outcome: "skipped", diff: [], error };
  return { ...named, outcome: outcomeOf(file, receipts), diff: diffOf(file.before ?? "", file.text) };
}

function carryOut(
  step: Step,
  { undo, project }: SetupRequest,
  receipts: Receipts,
  isLast: boolean,
): FileResult {
  const result = resultOf(step, receipts);
  const { file } = step;
  if (!file || result.outcome === "unchanged") return result;
  try {
    if (!undo) receipts.record(file);
    if (result.outcome === "deleted") rmSync(file.real);
    else replaceFile(file.real, file.bom + file.text, project === undefined ? { mode: PRIVATE } : {});
    if (undo && isLast) receipts.close(file.real);
    return result;
  } catch (error) {
    return { ...result, outcome: "skipped", diff: [], error: problemOf(error, "written") };
  }
}

/** Reads the files afresh each time: a running host may have rewritten one while the person read the preview. */
export function setUp(request: SetupRequest, { dryRun }: { dryRun: boolean }): SetupResult {
  const receipts = new Receipts();
  const { steps, notices } = new SetupPlan(request, receipts);
  // Gemini CLI's server and hooks are in one file, whose record is needed until both are out.
  const isLast = (step: Step) => step === steps.findLast(({ file }) => file?.real === step.file?.real);
  const files = steps.map((step) =>
    dryRun ? resultOf(step, receipts) : carryOut(step, request, receipts, isLast(step)),
  );
  const undo = request.undo ?? false;
  return { dryRun, undo, files, notices: undo ? [] : [...notices, ...adviceFor(request)] };
}
