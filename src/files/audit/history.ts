import { existsSync, lstatSync } from "node:fs";
import { join, posix } from "node:path";
import type { Files } from "../../checks/files.js";
import type { Commit } from "../../checks/git-log.js";
import { cite, GitLog, PastTrees, Removals } from "../../checks/git-log.js";
import { isManifest } from "../../checks/manifests/index.js";
import type { Workspace } from "../../operations/access/projects.js";
import { canonicalName } from "../../text/tool-names.js";
import { memoised } from "../../util/collections.js";
import { git as gitNow, isPartialClone, whyGitFails } from "../../util/git.js";
import type { Document } from "./documents.js";

export interface Dropped {
  file: string;
  /** None if that is not yet committed. */
  commit: Commit | undefined;
}

export const whenIn = (commit: Commit | undefined) => (commit ? `in ${cite(commit)}` : "in the working tree");

const LOCK_FILE = /^(?:(package)-lock\.json|(pnpm)-lock\.yaml|(yarn|bun|poetry|uv)\.lockb?)$/;
const LEADING_NAME = /^-\s*(?:require |image: *|FROM +|- +)?["']?(@?[\w./-]+)((?::[\w.-]+)*)/;
const QUOTED_NAME = /(?<=["']|<artifactId>|\[tasks\.|^-module )@?[A-Za-z][\w./:-]{0,100}|(?<=["']:)[\w-]+/g;
/** What was dropped before these commits, or from a further manifest, counts as never having been there. */
const MOST_COMMITS = "--max-count=1500";
const MOST_MANIFESTS = 100;
const MOST_PER_NAME = 10;

function namesIn(line: string): Set<string> {
  const [, name, suffix] = LEADING_NAME.exec(line) ?? [];
  return new Set([
    ...(name ? [name, name + suffix, posix.basename(name)] : []),
    ...(line.match(QUOTED_NAME) ?? []).flatMap((quoted) => [
      quoted,
      /(?<=\.\w+:)[\w-]+/.exec(quoted)?.[0] ?? quoted,
    ]),
  ]);
}

/** Names that a commit took out of a manifest, newest first. Each is a lead, which a probe of that time must bear out. */
async function droppedNames(
  git: GitLog,
  trees: PastTrees,
  files: Files,
  removals: Removals,
): Promise<Map<string, Dropped[]>> {
  const dropped = new Map<string, Dropped[]>();
  const note = (name: string, file: string, commit: Commit | undefined) => {
    const known = dropped.get(canonicalName(name)) ?? [];
    if (known.length < MOST_PER_NAME && !known.some((lead) => lead.file === file)) {
      dropped.set(canonicalName(name), [...known, { file, commit }]);
    }
  };
  for (const [file, commit] of removals.files) {
    const [, npm, ...others] = LOCK_FILE.exec(posix.basename(file)) ?? [];
    const manager = npm ? "npm" : others.find(Boolean);
    if (manager) note(manager, file, commit);
  }

  // Named one by one, since a glob makes git compare every folder of every commit.
  const manifests = [...new Set([...files.list(), ...removals.files.keys()])]
    .filter((file) => isManifest(file) && !/lock|shrinkwrap/.test(posix.basename(file)))
    .sort((a, b) => a.split("/").length - b.split("/").length)
    .slice(0, MOST_MANIFESTS);
  if (manifests.length === 0) return dropped;
  const { blobs } = await trees.at("HEAD");
  const committed = await trees.read(manifests.flatMap((file) => blobs.get(file) ?? []));
  for (const file of manifests) {
    const now = files.read(file);
    const kept = new Set(typeof now === "string" ? now.split(/\r?\n/) : []);
    for (const line of committed.get(blobs.get(file) ?? "")?.split(/\r?\n/) ?? [])
      if (!kept.has(line)) for (const name of namesIn(`-${line}`)) note(name, file, undefined);
  }
  const patterns = manifests.map((file) => `:(literal)${file}`);
  const edits = await git.commits([MOST_COMMITS, "--no-renames", "-p", "-U0", "HEAD", "--", ...patterns]);
  for (const { commit, lines } of edits) {
    let file = "";
    for (const line of lines) {
      if (line.startsWith("--- ")) file = line.slice("--- a/".length).trim();
      else if (line.startsWith("-")) for (const name of namesIn(line)) note(name, file, commit);
    }
  }
  return dropped;
}

/** The versions of one memory file. */
interface Authorship {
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
  const renames = await git.linesOf(first, ["-M", "--diff-filter=R", "--name-status"]);
  const earlier = renames.find((line) => line.endsWith(`\t${file}`))?.split("\t")[1];
  return earlier === undefined ? versions : [...versions, ...(await versionsOf(git, earlier, `${first}^`))];
}

/** Reads the file's own log and not `git blame`, in which any later edit to a line hides when a name was written. */
async function authorshipOf(git: GitLog, document: Document): Promise<Authorship> {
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

interface Gap {
  text: string;
  /** When it fails the audit. History that was left out on purpose is missed only if a claim needs it. */
  fails: "always" | "if-needed" | "never";
}

/** What git knows of a project's past. With no git it knows nothing, and nothing can be proved by it. */
export interface History {
  /** Without one, git cannot even tell a missing file from an ignored one. */
  hasCommits: boolean;
  git: GitLog;
  trees: PastTrees;
  removals: Removals;
  dropped: ReadonlyMap<string, Dropped[]>;
  authorship(document: Document): Promise<Authorship>;
  /** Those of the paths that git is told to ignore. */
  ignored(paths: readonly string[]): Promise<Set<string>>;
  /** What it could not tell, once all has been asked. */
  gaps(): Gap[];
}

const UNKNOWN_AUTHOR: Authorship = { untracked: true, ofLine: () => undefined, ofToken: () => [] };

/** Why git cannot be asked about a repository that is there. Its refusal of another user's is never overridden. */
export function faultOfRepository({ root, repository }: Workspace): string | undefined {
  if (!repository) {
    const isBroken = lstatSync(join(root, ".git"), { throwIfNoEntry: false }) !== undefined;
    return isBroken ? "Git cannot read this repository: .git is damaged, or leads nowhere." : undefined;
  }
  // With --branches, one that has no commit yet is no fault.
  const refusal =
    whyGitFails(root, "rev-list", "--max-count=1", "--branches", "--") ??
    whyGitFails(root, "ls-files", "--", ".git");
  if (refusal) return `Git cannot read this repository, so nothing can be proved: ${refusal}`;
  const hadCommit = existsSync(join(repository.ownFolder, "logs/HEAD"));
  const isLost = hadCommit && gitNow(root, "rev-parse", "--verify", "HEAD") === undefined;
  return isLost
    ? "HEAD names no commit, so nothing can be proved. Check out a branch, or run: git fsck"
    : undefined;
}

export async function readHistory({ root, repository }: Workspace, files: Files): Promise<History> {
  const git = new GitLog(root);
  const trees = new PastTrees(git);
  const [shallow, head] =
    (repository && gitNow(root, "rev-parse", "--is-shallow-repository", "HEAD")?.split("\n")) || [];
  const untracked: string[] = [];
  const ignored = async (paths: readonly string[]) => {
    // Git refuses the whole list for one path beyond a link, and says that nothing matched by failing.
    const input = paths.map((path) => `${path}\0`).join("");
    const found = await git.ask(["check-ignore", "--no-index", "-z", "--stdin"], { input, mayFail: true });
    return new Set(String(found).split("\0"));
  };
  if (!head) {
    const text = "There is no git history here, so what is missing can be suspected, but not proved stale.";
    const gaps = (): Gap[] => [{ text, fails: "never" }];
    const authorship = async () => UNKNOWN_AUTHOR;
    return {
      hasCommits: false,
      git,
      trees,
      ignored,
      gaps,
      authorship,
      removals: Removals.none(git),
      dropped: new Map(),
    };
  }

  const listed = new Set(files.list());
  const atHead = [...(await trees.at("HEAD")).blobs.keys()];
  const removals = await Removals.read(
    git,
    atHead.filter((file) => !listed.has(file) && files.exists(file) === false),
  );
  return {
    hasCommits: true,
    git,
    trees,
    removals,
    ignored,
    dropped: await droppedNames(git, trees, files, removals),
    authorship: memoised(async (document: Document) => {
      const authorship = await authorshipOf(git, document);
      if (authorship.untracked) untracked.push(document.file);
      return authorship;
    }),
    gaps() {
      const gaps: Gap[] = [];
      if (shallow === "true") {
        const text =
          "This is a shallow clone, so older removals cannot be proved. Run: git fetch --unshallow";
        gaps.push({ text, fails: "if-needed" });
      }
      if (git.incomplete && isPartialClone(root)) {
        const text =
          "This partial clone lacks some of the history, and nothing is fetched. Audit a whole clone.";
        gaps.push({ text, fails: "if-needed" });
      } else if (git.incomplete) {
        const text = "Git could not read all of the history, so stale lines may be missed. Run: git fsck";
        gaps.push({ text, fails: "always" });
      }
      for (const file of untracked.sort())
        gaps.push({
          text: `${file} is not in git, so its lines are dated by when it was last saved.`,
          fails: "never",
        });
      return gaps;
    },
  };
}
