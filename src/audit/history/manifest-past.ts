import { posix } from "node:path";
import { isManifest } from "../../checks/manifests/index.js";
import { canonicalName } from "../../checks/names.js";
import type { Commit, GitLog } from "./log.js";
import type { Removals } from "./removals.js";

export interface Dropped {
  file: string;
  commit: Commit;
}

const LOCK_FILE = /^(?:(package)-lock\.json|(pnpm)-lock\.yaml|(yarn|bun|poetry|uv)\.lockb?)$/;
const LEADING_NAME = /^-\s*(?:require |image: *|FROM +|- +)?["']?(@?[\w./-]+)((?::[\w.-]+)*)/;
const QUOTED_NAME = /(?<=["'])@?[A-Za-z][\w./:-]{0,100}/g;
const MOST_COMMITS = "--max-count=1500";
const MOST_MANIFESTS = 100;
const MOST_PER_NAME = 10;

function namesIn(line: string): Set<string> {
  const [, name, suffix] = LEADING_NAME.exec(line) ?? [];
  return new Set([
    ...(name ? [name, name + suffix, posix.basename(name)] : []),
    ...(line.match(QUOTED_NAME) ?? []),
  ]);
}

/** Names that a commit took out of a manifest, newest first. Each is a lead, which a probe of that time must bear out. */
export async function droppedNames(
  git: GitLog,
  present: readonly string[],
  removals: Removals,
): Promise<Map<string, Dropped[]>> {
  const dropped = new Map<string, Dropped[]>();
  const note = (name: string, file: string, commit: Commit) => {
    const known = dropped.get(canonicalName(name)) ?? [];
    if (known.length < MOST_PER_NAME && !known.some((lead) => lead.file === file)) {
      dropped.set(canonicalName(name), [...known, { file, commit }]);
    }
  };
  for (const [file, commit] of removals.files) {
    const [, npm, ...others] = LOCK_FILE.exec(posix.basename(file)) ?? [];
    const manager = npm ? "npm" : others.find(Boolean);
    if (manager && commit) note(manager, file, commit);
  }

  // Named one by one, since a glob makes git compare every folder of every commit.
  const patterns = [...new Set([...present, ...removals.files.keys()])]
    .filter((file) => isManifest(file) && !/lock|shrinkwrap/.test(posix.basename(file)))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, MOST_MANIFESTS)
    .map((file) => `:(literal)${file}`);
  if (patterns.length === 0) return dropped;
  for (const { commit, lines } of await git.commits([
    MOST_COMMITS,
    "--no-renames",
    "-p",
    "-U0",
    "HEAD",
    "--",
    ...patterns,
  ])) {
    let file = "";
    for (const line of lines) {
      if (line.startsWith("--- ")) file = line.slice("--- a/".length).trim();
      else if (line.startsWith("-")) for (const name of namesIn(line)) note(name, file, commit);
    }
  }
  return dropped;
}
