import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { isSystemError } from "../util/errors.js";
import { isInside } from "../util/paths.js";
import { type Draft, readDraft, realPathOf } from "./draft.js";
import type { Host } from "./hosts.js";
import type { Launch, Settings } from "./launch.js";
import { addHooks, removeHooks } from "./parts/hooks.js";
import { addInstructions, hasInstructions, removeInstructions } from "./parts/instructions.js";
import { addServer, removeServer } from "./parts/server.js";
import type { Receipts } from "./receipts.js";

export interface SetupRequest extends Settings {
  hosts: Host[];
  program: Launch;
  /** The real path of the one project to set up. Without it, the user's own settings are. */
  project?: string | undefined;
  capture?: boolean | undefined;
  undo?: boolean | undefined;
}

export type Part = "server" | "hooks" | "instructions";

/** One file of one host: its draft, or why it is left alone. */
export type Step = { host: Host; part: Part; path: string } & (
  | { file: Draft; error?: undefined }
  | { file?: undefined; error: StilltrueError }
);

/** A fault of the program is not one file's problem, and is thrown on. */
export function problemOf(error: unknown, action: "read" | "written"): StilltrueError {
  if (error instanceof StilltrueError) return error;
  if (error instanceof RangeError)
    return new StilltrueError("invalid", "It is nested too deeply to be read.");
  if (!isSystemError(error)) throw error;
  const { code } = error;
  return new StilltrueError(code === "ENOSPC" ? "disk-full" : "failed", `It cannot be ${action} (${code}).`);
}

/** Works out every edit, and writes nothing. */
export class Plan {
  readonly steps: Step[] = [];
  readonly notices: Notice[] = [];

  constructor(
    private readonly request: SetupRequest,
    private readonly receipts: Receipts,
  ) {
    for (const host of request.hosts) {
      if (request.undo) this.#remove(host);
      else this.#add(host);
    }
  }

  #placesOf(host: Host) {
    return this.request.project === undefined ? host.user : host.project;
  }

  #pathOf(place: string): string {
    return resolve(this.request.project ?? "", place);
  }

  #open(path: string): Draft {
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

  #edit<Result>(host: Host, part: Part, place: string, change: (file: Draft) => Result): Result | undefined {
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
    const holdsThem = (path: string) => {
      try {
        return hasInstructions(this.#open(path));
      } catch {
        // If this file is chosen, its step tells what is wrong with it.
        return false;
      }
    };
    return present.find(holdsThem) ?? present[0] ?? places.at(-1);
  }

  #add(host: Host): void {
    const { program, capture } = this.request;
    const places = this.#placesOf(host);
    const warn = (code: string, message: string) => this.notices.push({ code, message });
    const server = this.#edit(host, "server", places.server, (file) =>
      addServer(file, host, program, this.request),
    );
    // Instructions would name tools that are not there.
    if (!server) return;
    if (server.isForeign)
      warn("own-server", `${host.title} has a server "stilltrue" that is not from setup. It stays as it is.`);
    if (places.hooks) {
      const own = this.#edit(host, "hooks", places.hooks, (file) =>
        addHooks(file, program, server.options, capture),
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
          `The hooks do not get ${names} from the server's entry. The config file serves both.`,
        );
      }
    }
    const instructions = this.#instructionFile(places.instructions);
    if (instructions) this.#edit(host, "instructions", instructions, (file) => addInstructions(file, host));
  }

  #remove(host: Host): void {
    const { server, hooks, instructions } = this.#placesOf(host);
    this.#edit(host, "server", server, (file) => removeServer(file, host, this.request.program));
    if (hooks) this.#edit(host, "hooks", hooks, removeHooks);
    for (const place of instructions)
      this.#edit(host, "instructions", place, (file) => removeInstructions(file, host));
  }
}
