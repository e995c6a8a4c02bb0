import { existsSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import type { Notice } from "../model/memory.js";
import { findSecrets } from "../screen/secrets.js";

/** Only what is named here reaches the job, so that no key gets into a file that others may read. */
const PLACES = [
  "HOME",
  "XDG_DATA_HOME",
  "XDG_CONFIG_HOME",
  "XDG_CACHE_HOME",
  "STILLTRUE_MODEL_CACHE",
  "NODE_EXTRA_CA_CERTS",
  "PGPASSFILE",
];
const SETTINGS = [
  "TZ",
  "STILLTRUE_TIME_ZONE",
  "STILLTRUE_EMBEDDER",
  "STILLTRUE_EMBEDDER_MODEL",
  "HF_ENDPOINT",
  "HF_HUB_OFFLINE",
  ...["PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGSSLMODE"],
];

export const PLAIN_PATH = ["/usr/bin", "/bin"];

/** Without what depends on the working folder, and what npx and npm put in front for one run. */
function lastingPath(path = ""): string {
  const lasting = path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/") && existsSync(folder));
  return [...new Set([...lasting, ...PLAIN_PATH])].join(delimiter);
}

function mayHoldKey(value: string): boolean {
  return /:\/\/.*[@?#]/.test(value) || findSecrets(value).length > 0;
}

/** What the job needs of the installer's environment, which no scheduler passes on. */
export function environmentFor(given: NodeJS.ProcessEnv): { env: Record<string, string>; notices: Notice[] } {
  const env: Record<string, string> = { PATH: lastingPath(given.PATH) };
  const withheld = given.STILLTRUE_EMBEDDER_KEY ? ["STILLTRUE_EMBEDDER_KEY"] : [];
  for (const name of [...PLACES, ...SETTINGS]) {
    const value = given[name];
    if (!value) continue;
    if (PLACES.includes(name)) env[name] = resolve(value);
    else if (mayHoldKey(value)) withheld.push(name);
    else env[name] = value;
  }
  // The job would otherwise be refused by the endpoint each day, or use a model that nobody searches by.
  if (withheld.length > 0) env.STILLTRUE_EMBEDDER = "off";
  const notices = withheld.map((name) => ({
    code: "key-withheld",
    message: `${name} may hold a key, so the job does not get it and fills in no vectors. To do that yourself: stilltrue embed --all`,
  }));
  return { env, notices };
}
