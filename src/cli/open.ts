import { existsSync } from "node:fs";
import { StilltrueError } from "../model/errors.js";
import type { HandleScope, Root } from "../model/scope.js";
import {
  identifyProject,
  knownProjects,
  projectIdOf,
  type Workspace,
  workspaceOf,
} from "../operations/access/projects.js";
import type { Connection } from "../operations/connection.js";
import { configPath } from "../operations/locations.js";
import { type Embedder, isModelChoice, preferQuickModelStart } from "../search/embedders/embedder.js";
import { localModel } from "../search/embedders/local-model.js";
import { locationOf } from "../storage/location.js";
import { hasStore } from "../storage/open.js";
import { connect, readIdentity, Store } from "../store.js";
import { type Config, expandPath, readConfig, storePathOf } from "./config.js";
import type { GlobalOptions } from "./global-options.js";
import { languageModelOf } from "./language-model.js";
import { bar, showProgress } from "./output/text.js";

const THIS_MACHINE = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/;

function showDownload(done: number, total: number): void {
  showProgress(done < total ? `Downloading the embedding model (only once): ${bar(done, total)}` : "");
}

async function endpointAt(url: string, flags: GlobalOptions, config: Config): Promise<Embedder> {
  // A repository's `.mcp.json` can set the variable, and must not be able to send every memory away.
  if (flags.actor === "agent" && url !== config.embedder && !THIS_MACHINE.test(url)) {
    throw new StilltrueError(
      "forbidden",
      `Only the config file can give an agent an embedder on another machine. Set embedder in ${configPath()}.`,
    );
  }
  const model = process.env.STILLTRUE_EMBEDDER_MODEL || config.embedderModel;
  if (!model) {
    throw new StilltrueError(
      "invalid",
      "An embeddings endpoint needs a model. Set STILLTRUE_EMBEDDER_MODEL, or embedderModel in the config file.",
    );
  }
  const { openAiEmbedder } = await import("../search/embedders/endpoint.js");
  return openAiEmbedder({ url, model, apiKey: process.env.STILLTRUE_EMBEDDER_KEY || undefined });
}

const OFF = /^(?:off|false|none|0)$/i;

/** Whether an embedder's setting means the same in any working folder. */
export const isEmbedderName = (setting: string) => OFF.test(setting) || isModelChoice(setting);

/** It is `off`, a model's name, a folder with the default model, or the URL of an endpoint. */
function settingOf(flags: GlobalOptions, config: Config): string {
  const setting = flags.embedder || config.embedder || "local";
  if (isEmbedderName(setting) || /[/\\]|^[.~]/.test(setting) || existsSync(setting)) return setting;
  // The value is not shown, since it may be a key that was put in the wrong variable.
  const place = flags.embedder ? "--embedder or STILLTRUE_EMBEDDER" : `embedder in ${configPath()}`;
  throw new StilltrueError(
    "invalid",
    `${place} must be local, multilingual, off, the path of a model's folder, or the URL of an endpoint.`,
  );
}

export function embedderKindOf(flags: GlobalOptions, config: Config): "local" | "multilingual" | "other" {
  const setting = settingOf(flags, config);
  if (OFF.test(setting) || setting.includes("://")) return "other";
  return isModelChoice(setting) && setting !== "local" ? "multilingual" : "local";
}

/** Whether the small judge is on, or else the folder of its base, for a command that opens no store. */
export function localJudgeOf(flags: GlobalOptions, config: Config): boolean | { folder: string } {
  const setting = settingOf(flags, config);
  if (setting === "local") return config.localJudge !== false;
  if (isEmbedderName(setting) || setting.includes("://")) return config.localJudge ?? false;
  return config.localJudge !== false && { folder: expandPath(setting, ".") };
}

async function embedderOf(flags: GlobalOptions, config: Config): Promise<Embedder | false> {
  const setting = settingOf(flags, config);
  if (OFF.test(setting)) return false;
  if (setting.includes("://")) return endpointAt(setting, flags, config);
  preferQuickModelStart();
  return localModel(
    isModelChoice(setting)
      ? { model: setting, onProgress: showDownload }
      : { folder: expandPath(setting, ".") },
  );
}

export interface Opened {
  store: Store;
  /** The same with no root, so that it runs no checks. */
  rootless: Store;
  /** Fit to show: a URL has no password. */
  db: string;
  /** The folder in which checks run. */
  root: string;
}

/** A repository's `.mcp.json` can give an agent's server flags and variables, so these only ever tighten a guard. */
function guardsOf(flags: GlobalOptions, config: Config): Pick<Config, "agentWrites" | "allowContactDetails"> {
  if (flags.allowContactDetails && flags.actor === "agent" && !config.allowContactDetails) {
    throw new StilltrueError(
      "forbidden",
      `A flag cannot allow contact details for an agent. Set allowContactDetails in ${configPath()}.`,
    );
  }
  return {
    agentWrites: flags.agentWrites === "hold" ? "hold" : config.agentWrites,
    allowContactDetails: flags.allowContactDetails ?? config.allowContactDetails,
  };
}

/**
 * A project that the store knows in another folder is judged there, and one on another machine not at all.
 * Any other name stands for this folder.
 */
async function rootOf(
  { project }: GlobalOptions,
  workspace: Workspace,
  { storage }: Connection,
): Promise<Root> {
  if (project === undefined) return { path: workspace.root, project: await projectIdOf(workspace, storage) };
  const known = await knownProjects(storage);
  const here = () => identifyProject(workspace.root, workspace.repository, known).id;
  const recorded = known.find(({ id }) => id === project);
  if (project === false || recorded?.isElsewhere) return { path: workspace.root, project: here() };
  return { path: recorded && recorded.id !== here() ? recorded.root : workspace.root, project };
}

function scopeOf(flags: GlobalOptions, root: Root): HandleScope {
  if (flags.all) return "all";
  const { user, agent, session } = flags;
  const project = flags.project ?? root.project;
  const fields = Object.entries({ user, project, agent, session }).filter(([, id]) => typeof id === "string");
  return fields.length > 0 ? Object.fromEntries(fields) : "shared";
}

/** Opens the store that flags, environment and config file name, in that order, on the current project. */
export async function openFromFlags(flags: GlobalOptions, lockTimeout?: number): Promise<Opened> {
  const stored = readConfig();
  const {
    user,
    llm,
    embedderModel: _model,
    backupFolder: _folder,
    keepBackups: _keep,
    learnOnEnd: _learn,
    captureOnEnd: _capture,
    ...config
  } = stored;
  const embedder = await embedderOf(flags, stored);
  const workspace = workspaceOf(expandPath(flags.root ?? ".", "."));
  const db = storePathOf(flags, stored);
  const timeZone = flags.timeZone ?? config.timeZone;
  config.lockTimeout = lockTimeout ?? config.lockTimeout;
  const connection = await connect({
    ...config,
    ...guardsOf(flags, config),
    db,
    timeZone,
    embedder,
    llm: languageModelOf(llm),
  });
  // What is printed uses the local calendar, which must be the store's.
  if (timeZone !== undefined) process.env.TZ = timeZone;
  try {
    // Reading across all scopes is no reason to record this folder as a project.
    const root = await rootOf(flags.all ? { project: false } : flags, workspace, connection);
    const scope = scopeOf({ user, ...flags }, root);
    return {
      db: locationOf(db),
      root: root.path,
      rootless: new Store(connection, readIdentity({ scope, actor: flags.actor })),
      store: new Store(connection, readIdentity({ scope, actor: flags.actor }, root)),
    };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** Given a mistyped path or a drive that is not mounted, opening would make an empty store, and success be reported. */
export async function refuseAbsentStore(flags: GlobalOptions, { unlessDefault = false } = {}): Promise<void> {
  const config = readConfig();
  const db = storePathOf(flags, config);
  const isExcused = db === ":memory:" || (unlessDefault && (flags.db ?? config.db) === undefined);
  if (isExcused || (await hasStore(db))) return;
  throw new StilltrueError(
    "not-found",
    `There is no store at ${locationOf(db)}. Check --db, or restore a backup.`,
  );
}
