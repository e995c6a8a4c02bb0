import { readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";

// This becomes part of the plugins' launcher, so it imports nothing else of the project.

export const HOW_TO_INSTALL =
  'Run "npm install -g GIT_URL" with the URL of its repository, or "npm link" in a clone.';

/** The script that a `stilltrue` links to, if its package is this project's. A wrapper, as pnpm and Volta make, is not followed. */
function scriptAt(place: string, mcpName: string): string | undefined {
  try {
    const script = realpathSync(place);
    const top = join(script, "../../..");
    const manifest = JSON.parse(readFileSync(join(top, "package.json"), "utf8"));
    return manifest.mcpName === mcpName && join(top, manifest.bin.stilltrue) === script ? script : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The installed program. It is never fetched, since the name on npm may be a stranger's, and never looked for where a
 * cloned repository can put one: a relative entry of PATH, or `node_modules/.bin`.
 */
export function findProgram(mcpName: string): string | undefined {
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder));
  // A version manager has only shims on PATH, and the real commands beside Node. On Windows npm makes no links.
  const name = process.platform === "win32" ? "node_modules/stilltrue/dist/cli/main.js" : "stilltrue";
  for (const folder of [...folders, dirname(process.execPath)]) {
    const script = scriptAt(join(folder, name), mcpName);
    if (script) return script;
  }
  return undefined;
}
