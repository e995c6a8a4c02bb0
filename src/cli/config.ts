import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import * as field from "../operations/input/fields.js";
import { parseInput, settingsInput } from "../operations/input/parse.js";
import { configPath, defaultStorePath } from "../operations/locations.js";
import { isDatabaseUrl, readDatabaseUrl, withoutPassword } from "../storage/location.js";
import { decodeText } from "../util/encoding.js";
import type { GlobalOptions } from "./global-options.js";

const llmSetting = z.union(
  [
    z.strictObject({
      url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }),
      model: field.key,
    }),
    z.strictObject({ command: z.tuple([field.text(4096)], z.string()) }),
    z.strictObject({ command: z.literal("claude") }),
  ],
  'must be { "url", "model" } with any key in STILLTRUE_LLM_KEY, { "command": ["program", "argument"] } or { "command": "claude" }. No other agent can be run with its tools and instructions off',
);

export type LlmSetting = z.output<typeof llmSetting>;

export const configInput = settingsInput.extend({
  /**
   * The store's file, or a `postgres://` URL. `stilltrue stats` shows which is in use.
   *
   * @default `memory.db` in the user's data folder
   */
  db: field.text(4096).optional(),
  /** The user to add to the scope. None is ever guessed. */
  user: field.key.optional(),
  /**
   * The embedding model: `local`, `multilingual`, `off`, the folder of a model, or the URL of an endpoint. Only
   * the config file can give an agent an endpoint on another machine.
   *
   * @default "local"
   */
  embedder: field.text(4096).optional(),
  /**
   * The name of the model to ask an embeddings endpoint for. An endpoint needs it.
   *
   * @variable STILLTRUE_EMBEDDER_MODEL
   */
  embedderModel: field.key.optional(),
  localJudge: z.boolean().optional(),
  /**
   * The optional language model: `{ "url", "model" }` for an endpoint, `{ "command": ["program", "argument"] }`
   * for a program, or `{ "command": "claude" }` for Claude Code.
   */
  llm: llmSetting.optional(),
  /**
   * The folder that backups go to.
   *
   * @default `backups`, beside the store
   * @flag maintain --backup-folder
   */
  backupFolder: field.text(4096).optional(),
  /**
   * How many days of backups to keep.
   *
   * @default 14
   * @flag maintain --keep
   */
  keepBackups: z.int().min(1).optional(),
  /**
   * When a conversation ends, the hook stores what you said about yourself.
   *
   * @default false
   * @flag hook --learn
   */
  learnOnEnd: z.boolean().optional(),
  /**
   * When a conversation ends, the hook stores what you decided or asked to have remembered, as pending.
   *
   * @default false
   * @flag hook --capture
   */
  captureOnEnd: z.boolean().optional(),
});

export type Config = z.output<typeof configInput>;

/** No shell has read a config file or a coding agent's settings, so `~` is still there. */
export function expandPath(path: string, base: string): string {
  if (path === "" || path === ":memory:" || isDatabaseUrl(path)) return path;
  return resolve(base, path.replace(/^~(?=[/\\])/, homedir));
}

function readJson(path: string): unknown {
  const text = decodeText(readFileSync(path));
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    // The parser's own message quotes the file, which may hold a database password.
    throw new StilltrueError(
      "invalid",
      "It is not JSON. Look for a comment or a trailing comma, and save it as UTF-8.",
    );
  }
}

/** The user's one config file. Nothing is ever read from a project's folder. */
export function readConfig(): Config {
  const path = configPath();
  try {
    const config = parseInput(configInput, existsSync(path) ? readJson(path) : {});
    const embedder = config.embedder?.includes("/")
      ? expandPath(config.embedder, dirname(path))
      : config.embedder;
    const [db, backupFolder] = [config.db, config.backupFolder].map(
      (one) => one && expandPath(one, dirname(path)),
    );
    return { ...config, embedder, db, backupFolder };
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    throw new StilltrueError(error.code, `${path}: ${error.message}`);
  }
}

/** The config's own URL may be named without its password, as a job or an agent's settings must name it. */
export function storePathOf({ db }: GlobalOptions, config: Config): string {
  if (db === undefined) return config.db ?? defaultStorePath();
  const isConfigured = isDatabaseUrl(db) && config.db && withoutPassword(config.db) === db;
  return (isConfigured && config.db) || expandPath(db, ".");
}

/** `db` as it may be written down for a later run. Refuses a password which that run would not find. */
export function lastingName(db: string, config: Config, place: string): string {
  const name = withoutPassword(db);
  if (!isDatabaseUrl(db) || readDatabaseUrl(db).password === undefined) return name;
  if (config.db && withoutPassword(config.db) === name) return name;
  throw new StilltrueError(
    "invalid",
    `A password does not belong in ${place}. Set db in ${configPath()} instead.`,
  );
}

/** What runs this program, for a coding agent or a scheduler that has another PATH and another working folder. */
export function locateSelf(): { node: string; script: string; isTemporary: boolean } {
  const script = fileURLToPath(new URL("main.js", import.meta.url));
  // The cache of npx or the like may be emptied at any time.
  const isTemporary = script.split(sep).some((folder) => folder === "_npx" || folder === "dlx");
  return { node: process.execPath, script, isTemporary };
}
