import { join } from "node:path";
import { userFolders } from "../storage/local-folder.js";

export function defaultStorePath(): string {
  return join(userFolders().data, "memory.db");
}

export function allowanceKeyPath(): string {
  return join(userFolders().data, "allow.key");
}

export function configPath(): string {
  return join(userFolders().config, "config.json");
}

export function setupReceiptsPath(): string {
  return join(userFolders().data, "setup.json");
}
