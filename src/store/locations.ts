import { join } from "node:path";
import envPaths from "env-paths";

const folders = () => envPaths("stilltrue", { suffix: "" });

export function defaultStorePath(): string {
  return join(folders().data, "memory.db");
}

export function allowanceKeyPath(): string {
  return join(folders().data, "allow.key");
}

export function configPath(): string {
  return join(folders().config, "config.json");
}

export function setupReceiptsPath(): string {
  return join(folders().data, "setup.json");
}
