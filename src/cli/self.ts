import { sep } from "node:path";
import { fileURLToPath } from "node:url";

export interface Self {
  node: string;
  script: string;
  /** The script lies in the cache of npx or the like, which may be emptied at any time. */
  isTemporary: boolean;
}

/** What runs this program, for a host or a scheduler that has another PATH and another working folder. */
export function locateSelf(): Self {
  const script = fileURLToPath(new URL("main.js", import.meta.url));
  const isTemporary = script.split(sep).some((folder) => folder === "_npx" || folder === "dlx");
  return { node: process.execPath, script, isTemporary };
}
