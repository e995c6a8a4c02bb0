import { hash } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { isDatabaseUrl, locationOf } from "./database-url.js";

export const userFolders = () => envPaths("stilltrue", { suffix: "" });

/** A URL's database, and its schema unless that is the default. It is fit to stand in a file's name. */
export function shortNameOf(url: string): string {
  const { pathname, searchParams } = new URL(locationOf(url));
  const parts = [pathname.slice(1) || "postgres", ...searchParams.getAll("schema")];
  return parts
    .join("-")
    .replace(/[^\w-]/g, "_")
    .slice(0, 48);
}

/** Where this machine keeps what goes with a store: beside its file, or for a URL in the user's data folder. */
export function localFolderOf(db: string): string {
  if (!isDatabaseUrl(db)) return dirname(resolve(db));
  const name = `${shortNameOf(db)}-${hash("sha256", locationOf(db)).slice(0, 8)}`;
  return join(userFolders().data, "postgres", name);
}
