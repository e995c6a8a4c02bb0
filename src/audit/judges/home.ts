import { posix } from "node:path";
import { within } from "../../checks/locate.js";
import type { Statement } from "../markdown/claims.js";
import type { Project } from "./case.js";

/** The folder that a memory file speaks for. A package's rules may lie in a hidden folder of that package. */
export function folderOf({ document }: Statement): string {
  return (
    posix.dirname(document.file).replace(/(?:^|\/)\.(?:cursor|claude|github|serena)(?:\/.*)?$/, "") || "."
  );
}

/** The package that a claim is about, if a `cd`, a workspace flag or its file's place names one below the root. */
export function homeOf(statement: Statement, { paths }: Project): string | undefined {
  const own = folderOf(statement);
  const { folder = "." } = statement;
  const namesakes = statement.folder === undefined ? [] : paths.endingIn(`${posix.basename(folder)}/`);
  const places = [within(own, folder), within(folder), namesakes.length === 1 ? namesakes[0] : undefined];
  return places.find((place) => place !== undefined && paths.folders.has(place));
}
