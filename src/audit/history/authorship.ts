import { memoised } from "../../util/caches.js";
import type { Document } from "../document.js";
import type { Commit, GitLog } from "./log.js";

/** The versions of one memory file. */
export interface Authorship {
  /** Git has no version of it. */
  untracked: boolean;
  /** The commit that wrote a line as it now stands. */
  ofLine(line: number): Commit | undefined;
  /** The states of the project that a token was written about: when it first came in, and at its line's last edit. */
  ofToken(token: string, line: number): Commit[];
}

/** Follows renames itself, since `--follow` is ten times slower on a long history. */
async function versionsOf(git: GitLog, file: string, from: string): ReturnType<GitLog["commits"]> {
  const versions = await git.commits(["--no-renames", "-p", "-U0", from, "--", `:(literal)${file}`]);
  const first = versions.at(-1)?.commit.id;
  if (first === undefined) return [];
  const [renames] = await git.commits(["--no-walk", "-M", "--diff-filter=R", "--name-status", first, "--"], {
    mayFail: true,
  });
  const earlier = renames?.lines.find((line) => line.endsWith(`\t${file}`))?.split("\t")[1];
  return earlier === undefined ? versions : [...versions, ...(await versionsOf(git, earlier, `${first}^`))];
}

/** Reads the file's own log and not `git blame`, in which any later edit to a line hides when a name was written. */
export async function authorshipOf(git: GitLog, document: Document): Promise<Authorship> {
  const versions = document.file.startsWith("../") ? [] : await versionsOf(git, document.file, "HEAD");
  const byText = new Map<string, Commit>();
  const additions = versions.reverse().map(({ commit, lines }) => {
    const added = lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1).trim());
    for (const text of added) if (!byText.has(text)) byText.set(text, commit);
    return { commit, text: added.join("\n") };
  });
  // What git does not have was written no later than the file was saved.
  const saved = new Date(document.modifiedAt).toISOString();
  const [atSaving] = versions.length > 0 ? [] : await git.commits(["-1", `--before=${saved}`, "HEAD", "--"]);

  const ofLine = (line: number) => byText.get(document.lines[line - 1]?.trim() ?? "");
  const firstWith = memoised((token: string) => additions.find(({ text }) => text.includes(token))?.commit);
  return {
    untracked: versions.length === 0,
    ofLine,
    ofToken: (token, line) =>
      [...new Set([ofLine(line), firstWith(token), atSaving?.commit])].filter(
        (commit) => commit !== undefined,
      ),
  };
}
