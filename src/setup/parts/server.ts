import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Draft } from "../draft.js";
import type { Host } from "../hosts.js";
import { type Launch, ON_THE_PATH, type Settings, withoutOption, withSettings } from "../launch.js";
import { readJson, removeJson, setJson } from "../text/json.js";
import { readToml, removeToml, setToml } from "../text/toml.js";

const NAME = "stilltrue";

const entryShape = z
  .object({
    command: z.string().catch(""),
    args: z.array(z.string()).catch([]),
    env: z.record(z.string(), z.unknown()).catch({}),
  })
  .catch({ command: "", args: [], env: {} });

const isToml = ({ path }: Draft) => path.endsWith(".toml");

function entryIn(file: Draft, { servers }: Host): z.output<typeof entryShape> | undefined {
  const entry = (isToml(file) ? readToml : readJson)(file.text, [servers, NAME]);
  return entry === undefined ? undefined : entryShape.parse(entry);
}

/** Whether an entry has the form that setup writes, wherever the program lay at the time. */
function isOurs({ command, args }: Launch, program: Launch): boolean {
  if (program === ON_THE_PATH) return command === program.command && args[0] === "mcp";
  return /[\\/]cli[\\/]main\.js$/.test(args[0] ?? "") && args[1] === "mcp";
}

function write(file: Draft, { servers }: Host, values: Record<string, unknown>, isNew: boolean): string {
  if (isToml(file)) return setToml(file.text, [servers, NAME], values);
  if (isNew) return setJson(file.text, [servers, NAME], values, file.containers);
  return Object.entries(values).reduce(
    (text, [key, value]) => setJson(text, [servers, NAME, key], value, file.containers),
    file.text,
  );
}

export interface Registered {
  /** The server's options that the hooks need too. */
  options: string[];
  /** The person wrote the entry, and it was left as it is. */
  isForeign: boolean;
  /** Variables of stilltrue that the entry sets, and that reach no hook. */
  variables: string[];
}

export function addServer(file: Draft, host: Host, program: Launch, settings: Settings): Registered {
  const entry = entryIn(file, host);
  const root = host.rootVariable ? ["--root", host.rootVariable] : [];
  const earlier = entry ? entry.args.slice(entry.args.indexOf("mcp") + 1 || entry.args.length) : root;
  const options = withSettings(earlier, settings);
  const isForeign = entry !== undefined && !isOurs(entry, program);
  if (isForeign && !isDeepStrictEqual(options, earlier)) {
    throw new StilltrueError(
      "invalid",
      `Its server "${NAME}" is not from setup, and has other settings. Change or remove that entry.`,
    );
  }
  const launch = { command: program.command, args: [...program.args, "mcp", ...options] };
  if (!isForeign) file.text = write(file, host, entry ? launch : { ...launch, ...host.entry }, !entry);
  const variables = Object.keys(entry?.env ?? {}).filter((name) => name.startsWith("STILLTRUE_"));
  return { options: withoutOption(options, "--root", "-C"), isForeign, variables };
}

export function removeServer(file: Draft, host: Host, program: Launch): void {
  const entry = entryIn(file, host);
  if (!entry || !isOurs(entry, program)) return;
  const path = [host.servers, NAME] as const;
  file.text = isToml(file) ? removeToml(file.text, path) : removeJson(file.text, [...path], file.containers);
}
