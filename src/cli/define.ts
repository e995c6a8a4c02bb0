import type { Command } from "commander";
import { StilltrueError } from "../model/errors.js";
import type { ScopeFields } from "../model/scope.js";
import { SCOPE_FIELDS } from "../model/scope.js";
import type { Store } from "../store.js";
import type { GlobalOptions } from "./global-options.js";
import type { Opened } from "./open.js";

export interface Invocation<Options> extends Opened {
  /** The command's arguments, as typed. */
  args: string[];
  options: Options;
  flags: GlobalOptions;
  command: Command;
}

export interface CommandHelp {
  /** What it is for. The list of commands shows only this. */
  summary: string;
  /** How it works. A blank line starts a paragraph, and other line breaks count as spaces. */
  details?: string;
  /** When it exits with 1, or with 2 although it printed a result. */
  exits?: string;
  examples: string[];
}

export function addCommand(parent: Command, usage: string, help: CommandHelp): Command {
  const { summary, details = "", exits = "" } = help;
  const paragraphs = [summary, ...details.split("\n\n"), exits].filter(Boolean);
  const examples = help.examples.map((example) => `  stilltrue ${example}`).join("\n");
  return parent
    .command(usage)
    .summary(summary)
    .description(paragraphs.map((text) => text.replace(/\s+/g, " ").trim()).join("\n\n"))
    .addHelpText(
      "after",
      `\nExample:\n${examples}\n\n"stilltrue --help" lists the options that every command takes.`,
    );
}

export function flagsOf(command: Command): GlobalOptions {
  return command.optsWithGlobals<GlobalOptions>();
}

/** Whether an option was on the command line, as opposed to in a variable. */
export function wasTyped(command: Command, option: string): boolean {
  return command.getOptionValueSourceWithGlobals(option) === "cli";
}

/** The scope that flags name, with nothing from the working folder, a variable or the config file. */
export function typedScope(command: Command): ScopeFields | undefined {
  const flags = flagsOf(command);
  const typed = SCOPE_FIELDS.filter((name) => wasTyped(command, name) && flags[name] !== false);
  return typed.length > 0 ? Object.fromEntries(typed.map((name) => [name, flags[name]])) : undefined;
}

export function print(text: string): void {
  if (text) process.stdout.write(`${text}\n`);
}

export function printResult<Result>(
  { json }: GlobalOptions,
  result: Result,
  show: (result: Result) => string,
): void {
  print(json ? JSON.stringify(result, null, 2) : show(result));
}

export function refuseAgent({ actor }: GlobalOptions, what: string): void {
  if (actor === "agent")
    throw new StilltrueError("forbidden", `Only a person may ${what}. Ask the user to do it.`);
}

/** Loaded on use, so that help and usage errors need not wait for the database driver. */
const loadOpening = () => import("./open.js");

/** For a command that only works on what is stored. The default store may be absent, since nobody can mistype it. */
export async function requireNamedStore(command: Command): Promise<void> {
  await (await loadOpening()).refuseAbsentStore(flagsOf(command), { unlessDefault: true });
}

/** Opens the store, and closes it afterwards. */
export async function usingStore<Result>(
  flags: GlobalOptions,
  use: (opened: Opened) => Promise<Result>,
): Promise<Result> {
  const opened = await (await loadOpening()).openFromFlags(flags);
  return use(opened).finally(() => opened.store.close());
}

/** An action on the store that the flags name. */
export function withStore<Options = unknown>(run: (invocation: Invocation<Options>) => Promise<void>) {
  return function (this: Command): Promise<void> {
    const flags = flagsOf(this);
    return usingStore(flags, (opened) =>
      run({ ...opened, flags, command: this, args: this.args, options: this.opts() as Options }),
    );
  };
}

/** An action that makes one call, and prints its answer as text or as JSON. */
export function answering<Options, Result>(
  call: (invocation: Invocation<Options>) => Promise<Result>,
  show: (result: Result, invocation: Invocation<Options>) => string,
) {
  return withStore<Options>(async (invocation) =>
    printResult(invocation.flags, await call(invocation), (result) => show(result, invocation)),
  );
}

/** The same, for a command whose first argument is an id or the start of one. */
export function answeringById<Options, Result>(
  call: (store: Store, id: string, invocation: Invocation<Options>) => Promise<Result>,
  show: (result: Result, invocation: Invocation<Options>) => string,
) {
  return answering<Options, Result>(async (invocation) => {
    const { store, args } = invocation;
    return call(store, await store.resolveId(args[0] ?? ""), invocation);
  }, show);
}
