import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { KnownProject, ProjectRecord } from "../model/project.js";
import { isDatabaseUrl } from "../storage/database-url.js";
import { localFolderOf } from "../storage/local-folder.js";
import type { Storage } from "../storage/storage.js";
import { PRIVATE, replaceFile } from "../util/replace-file.js";

// Many machines share a store at a URL, and a path means something on only one of them. So each keeps its own.

export function ownProjectsFolder(url: string): string {
  return join(localFolderOf(url), "projects");
}

const fileIn = (folder: string, id: string) => join(folder, `${hash("sha256", id).slice(0, 32)}.json`);

function asKnownHere(folder: string, shared: ProjectRecord): KnownProject {
  try {
    return JSON.parse(readFileSync(fileIn(folder, shared.id), "utf8"));
  } catch {
    // If the file is missing or spoilt, the next command in the project's folder writes it.
    return { ...shared, isElsewhere: true };
  }
}

/** The store's projects, each with its marks on this machine if it has been met here. */
export async function knownProjects(storage: Storage): Promise<KnownProject[]> {
  const stored = await storage.read((db) => db.projects());
  if (!isDatabaseUrl(storage.location)) return stored;
  const folder = ownProjectsFolder(storage.location);
  return stored.map((project) => asKnownHere(folder, project));
}

/** Fails at once if it would have to wait. */
export async function noteProject(storage: Storage, project: ProjectRecord): Promise<void> {
  await storage.write((db) => db.saveProject(project), { wait: false });
  if (!isDatabaseUrl(storage.location)) return;
  const folder = ownProjectsFolder(storage.location);
  replaceFile(fileIn(folder, project.id), JSON.stringify(project), { mode: PRIVATE, flush: false });
}
