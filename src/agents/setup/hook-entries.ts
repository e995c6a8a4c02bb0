import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { shellWord } from "../../util/escaping.js";
import { DIALECTS, type HookHost } from "./dialects.js";
import type { FileEdit } from "./entries.js";
import { type Launch, ON_THE_PATH } from "./hosts.js";
import { readJsonAt, removeJson, setJson } from "./json-edits.js";

/** Shown while the hook runs. It also tells setup's hooks from others, wherever the program lies. */
const LABEL = "stilltrue";

/** Seconds. It also lifts the 1.5 that Claude Code gives all hooks at the end of a conversation. */
const TIMEOUT = 10;
/** Seconds that the hook needs beyond its own `--timeout`, to start and to end. */
const TIME_TO_ANSWER = 2;

const text = z.string().catch("");
const handlerShape = z
  .object({ command: text, bash: text, args: z.array(z.string()).catch([]), statusMessage: text, name: text })
  .nullable()
  .catch(null);
const listShape = z.array(z.unknown()).catch([]);
const groupShape = z.object({ hooks: listShape }).catch({ hooks: [] });

/** One host's hooks in one file. */
export interface HookList {
  file: FileEdit;
  host: HookHost;
  program: Launch;
}

interface Handler {
  path: JSONPath;
  /** What goes when it does: its group too, if that holds no other. */
  whole: JSONPath;
  line: string;
  isOurs: boolean;
}

const itemsOf = ({ text }: FileEdit, event: string) => listShape.parse(readJsonAt(text, ["hooks", event]));

/** Where a hook can have no label, setup's is known by the form of its command. */
function hasOurForm(line: string, { host, program }: HookList): boolean {
  const start = program === ON_THE_PATH ? `^${program.command}` : String.raw`[\\/]cli[\\/]main\.js'?`;
  return new RegExp(`${start} hook --host ${host}(?: |$)`).test(line);
}

/** The hooks of an event that run stilltrue, whoever wrote them. */
function handlersOf(list: HookList, event: string): Handler[] {
  const { isGrouped, label } = DIALECTS[list.host].form;
  return itemsOf(list.file, event)
    .flatMap((item, place) => {
      const hooks = isGrouped ? groupShape.parse(item).hooks : [item];
      return hooks.map((given, at) => {
        const hook = handlerShape.parse(given);
        const line = hook ? [hook.command || hook.bash, ...hook.args].join(" ") : "";
        const outer = ["hooks", event, place];
        const path = isGrouped ? [...outer, "hooks", at] : outer;
        const isOurs = label ? hook?.[label] === LABEL : hasOurForm(line, list);
        return { path, whole: hooks.length === 1 ? outer : path, line, isOurs };
      });
    })
    .filter(({ line, isOurs }) => isOurs || /\bstilltrue\S{0,200} hook(?: |$)/.test(line));
}

export function hasHooks(list: HookList): boolean {
  return Object.values(DIALECTS[list.host].events).some((event) => handlersOf(list, event).length > 0);
}

/** On Windows the shell may be Git Bash or PowerShell, which runs no command that opens with a quote. */
function programWord(path: string): string {
  const [, drive, rest] = /^([a-z]:)\\(.*)/i.exec(path) ?? [];
  return rest ? `${drive}/${shellWord(rest.replaceAll("\\", "/"))}` : shellWord(path);
}

/** One line for a shell. Most hosts would leave out `args`. */
function commandOf({ program: { command, args }, host }: HookList, options: string[]): string {
  return [programWord(command), ...[...args, "hook", "--host", host, ...options].map(shellWord)].join(" ");
}

/** Gives the events for which the person has a hook of their own, which is left as it is. */
export function addHooks(
  list: HookList,
  options: string[],
  atTheEnd: Record<"learn" | "capture", boolean | undefined>,
): string[] {
  const { file } = list;
  const { events, form } = DIALECTS[list.host];
  const set = (path: JSONPath, value: unknown) => {
    file.text = setJson(file.text, path, value, file.containers);
  };
  // A flag that is neither given nor taken away stays as it is.
  const ends = events.SessionEnd ? handlersOf(list, events.SessionEnd) : [];
  const has = (flag: string) => ends.some(({ line, isOurs }) => isOurs && `${line} `.includes(` --${flag} `));
  const flags = Object.entries(atTheEnd).flatMap(([flag, isOn]) =>
    (isOn ?? has(flag)) ? [`--${flag}`] : [],
  );
  const common = [...options, ...flags];
  if (!form.isGrouped && ["version", "hooks"].every((key) => readJsonAt(file.text, [key]) === undefined)) {
    set(["version"], 1);
    file.containers.version = null;
  }
  const foreign: string[] = [];
  for (const event of Object.values(events)) {
    const most = (event === events.SessionEnd && form.mostAtTheEnd) || Number.POSITIVE_INFINITY;
    const timeoutOf = (seconds: number) => Math.min(seconds, most) * form.perSecond;
    const handlers = handlersOf(list, event);
    if (handlers.length === 0) {
      const handler = {
        type: "command",
        command: commandOf(list, common),
        timeout: timeoutOf(TIMEOUT),
        ...(form.label && { [form.label]: LABEL }),
      };
      set(["hooks", event, itemsOf(file, event).length], form.isGrouped ? { hooks: [handler] } : handler);
    }
    for (const { path, line, isOurs } of handlers) {
      const patience = /(?<= )--timeout[ =][\d.]+/.exec(line)?.[0].split(" ") ?? [];
      if (!isOurs) {
        foreign.push(event);
        continue;
      }
      set([...path, "command"], commandOf(list, [...common, ...patience]));
      file.text = removeJson(file.text, [...path, "args"], file.containers);
      // The host discards the answer of a hook that waits longer than it does.
      const needed = Math.ceil(Number(/[\d.]+$/.exec(patience.join(" "))?.[0] ?? 0)) + TIME_TO_ANSWER;
      const limit = readJsonAt(file.text, [...path, "timeout"]);
      const least = timeoutOf(patience.length > 0 ? needed : TIMEOUT);
      if (typeof limit === "number" && limit < least) set([...path, "timeout"], least);
    }
  }
  return foreign;
}

export function removeHooks(list: HookList): void {
  const { file } = list;
  const { events, form } = DIALECTS[list.host];
  const before = file.text;
  for (const event of Object.values(events).toReversed()) {
    for (const { whole, isOurs } of handlersOf(list, event).toReversed())
      if (isOurs) file.text = removeJson(file.text, whole, file.containers);
  }
  if (form.isGrouped || file.text === before || readJsonAt(file.text, ["hooks"]) !== undefined) return;
  // With no record of the setup, a version that is left alone is taken for setup's own.
  if (file.containers.version === null || Object.keys(file.containers).length === 0)
    file.text = removeJson(file.text, ["version"], file.containers);
}
