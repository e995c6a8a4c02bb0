import { createRequire } from "node:module";
import Database from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";

/** npm picks the driver's version by the Node that installs it. On an older Node, that driver would crash the process. */
function requireItsNode(): void {
  const { engines } = createRequire(import.meta.url)("better-sqlite3/package.json");
  const least = Number(/^>=(\d+)/.exec(engines?.node)?.[1]);
  if (Number.parseInt(process.versions.node, 10) < least)
    throw new StilltrueError(
      "missing-tool",
      `This copy of stilltrue was installed for Node ${least} or later, and this is Node ${process.versions.node}. Use that Node, or install stilltrue again with this one.`,
    );
}

export function openDatabase(source: string | Buffer, options?: Database.Options): Database.Database {
  requireItsNode();
  return new Database(source, options);
}
