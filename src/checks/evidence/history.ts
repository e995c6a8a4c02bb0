import { join } from "node:path";
import type { Citation } from "../../model/citation.js";
import { literal } from "../../text/patterns.js";
import { memoised } from "../../util/collections.js";
import { attempt } from "../../util/errors.js";
import { defaultBranchOf, findRepository, git } from "../../util/git.js";
import { filesAt } from "../commit-files.js";
import type { Files } from "../files.js";
import { mark } from "../marks.js";
import { hasWord } from "../symbols.js";

const MOST_REMEMBERED = 1000;

const ask = memoised((question: string) => {
  const [, root = "", ...args] = question.split("\0");
  return git(root, ...args);
}, MOST_REMEMBERED);

/** Git's answer, kept until HEAD moves. A doubt is told at every recall, and a process for each would be slow. */
function askOnce(root: string, ...args: string[]): string | undefined {
  const repository = attempt(() => findRepository(root));
  if (!repository || args.some((arg) => arg.includes("\0"))) return undefined;
  const stamps = ["HEAD", "logs/HEAD", "index"].map(
    (name) => mark(join(repository.ownFolder, name), false).stamp,
  );
  return ask([stamps.join(), root, ...args].join("\0"));
}

function lastCommit(root: string, path: string, ...options: string[]): string | undefined {
  const args = ["log", "-1", "--format=%H %P", "--no-ext-diff", "--no-textconv", "--no-renames", ...options];
  const [commit, parent] =
    askOnce(root, ...args, "HEAD", "--", `:(literal)${path}`)
      ?.trim()
      .split("\n")[0]
      ?.split(" ") ?? [];
  // Where a history begins, as a shallow clone's does, one commit seems to have brought everything.
  return parent === undefined ? undefined : commit;
}

/** The commit that took a text out of a file. Undefined if HEAD still has it, or git cannot tell. */
export function commitThatRemoved(root: string, { path, text }: Citation): string | undefined {
  const committed = askOnce(root, "cat-file", "blob", `HEAD:./${path}`)?.replaceAll("\r\n", "\n");
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const lost = lines.find((line) => !committed || !hasWord(committed, line));
  if (lost === undefined) return undefined;
  // "= 10" is still within "= 100", so its count is the same, but its line has changed.
  return lastCommit(root, path, committed?.includes(lost) ? `-G${literal(lost)}` : `-S${lost}`);
}

/** The last commit that changed a file or a folder, or a line of it that has this text. */
export function commitThatTouched(root: string, path: string, text?: string): string | undefined {
  return lastCommit(root, path || ".", ...(text === undefined ? [] : ["-i", `-G${literal(text)}`]));
}

export function subjectOf(root: string, commit: string): string | undefined {
  return askOnce(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")?.trim();
}

/** The commit that HEAD's own line had reached at a time. Null if it had none, and undefined if git cannot tell. */
export function commitAsOf(root: string, time: number): string | null | undefined {
  const found = askOnce(
    root,
    "rev-list",
    "-1",
    "--first-parent",
    `--min-age=${Math.floor(time / 1000)}`,
    "HEAD",
    "--",
  );
  if (found === undefined || found !== "") return found?.trim();
  return askOnce(root, "rev-parse", "--is-shallow-repository")?.trim() === "false" ? null : undefined;
}

/** The default branch as the remote has it, and as it is here. */
export function defaultBranchesOf(root: string): Files[] {
  const ref = defaultBranchOf(root);
  const refs = ref === undefined ? [] : [ref.replace(/^refs\/remotes\/[^/]+\//, "refs/heads/"), ref];
  return [...new Set(refs)].flatMap((one) => filesAt(root, one) ?? []);
}
