import { StilltrueError } from "../model/errors.js";
import type { HandleScope } from "../model/scope.js";
import { projectIdOf, type Workspace, workspaceOf } from "../project/current.js";
import type { Connection } from "../store/connection.js";
import { readIdentity } from "../store/identity.js";
import { configPath, defaultStorePath } from "../store/locations.js";
import { connect } from "../store/open.js";
import { Store } from "../store/store.js";
import { type Config, expandPath, readConfig } from "./config.js";
import type { GlobalOptions } from "./global-options.js";

export interface Opened {
  store: Store;
  db: string;
}

/** A repository's `.mcp.json` can give an agent's server flags and variables, so these only ever tighten a guard. */
function guardsOf(flags: GlobalOptions, config: Config): Pick<Config, "agentWrites" | "allowContactDetails"> {
  if (flags.allowContactDetails && flags.actor === "agent" && !config.allowContactDetails) {
    throw new StilltrueError(
      "forbidden",
      `A flag cannot admit contact details for an agent. Set allowContactDetails in ${configPath()}.`,
    );
  }
  return {
    agentWrites: flags.agentWrites === "hold" ? "hold" : config.agentWrites,
    allowContactDetails: flags.allowContactDetails ?? config.allowContactDetails,
  };
}

async function scopeOf(
  flags: GlobalOptions,
  workspace: Workspace,
  { storage }: Connection,
): Promise<HandleScope> {
  if (flags.all) return "all";
  const { user, agent, session } = flags;
  const project = flags.project ?? (await projectIdOf(workspace, storage));
  const fields = Object.entries({ user, project, agent, session }).filter(([, id]) => typeof id === "string");
  return fields.length > 0 ? Object.fromEntries(fields) : "shared";
}

/** Opens the store that flags, environment and config file name, in that order, on the current project. */
export async function openFromFlags(flags: GlobalOptions): Promise<Opened> {
  const { user, ...config } = readConfig();
  const workspace = workspaceOf(expandPath(flags.root ?? ".", "."));
  const db = flags.db === undefined ? (config.db ?? defaultStorePath()) : expandPath(flags.db, ".");
  const timeZone = flags.timeZone ?? config.timeZone;
  const connection = await connect({
    ...config,
    ...guardsOf(flags, config),
    db,
    timeZone,
    root: workspace.root,
  });
  // What is printed uses the local calendar, which must be the store's.
  if (timeZone !== undefined) process.env.TZ = timeZone;
  try {
    const scope = await scopeOf({ user, ...flags }, workspace, connection);
    return { db, store: new Store(connection, readIdentity({ scope, actor: flags.actor })) };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
