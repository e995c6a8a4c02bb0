import { askGit, git } from "./run.js";

/** Each fixes something that git's settings could otherwise change, or make git run. */
const PLAIN_BLAME = ["-c", "blame.showRoot=false", "blame", "--no-textconv", "--no-ignore-revs-file"];

/** When the lines of one working tree's files were written. */
export class Blame {
  /** Some lines were written before the history that is here begins, or git gave up on them. */
  incomplete = false;
  readonly #committed: Set<string>;
  readonly #isShallow: boolean;

  constructor(readonly tree: string) {
    this.#committed = new Set(git(tree, "ls-tree", "-r", "-z", "--name-only", "HEAD")?.split("\0"));
    this.#isShallow = git(tree, "rev-parse", "--is-shallow-repository")?.trim() === "true";
  }

  /**
   * Epoch milliseconds by each committed line's trimmed text, the earliest for a line that repeats.
   * HEAD is asked and not the file on disk, on which git would run the repository's filters.
   */
  async timesOf(file: string): Promise<Map<string, number>> {
    const times = new Map<string, number>();
    if (!this.#committed.has(file)) return times;
    const { stdout, complete } = await askGit(this.tree, [
      ...PLAIN_BLAME,
      "--porcelain",
      "-w",
      "-M",
      "HEAD",
      "--",
      file,
    ]);
    this.incomplete ||= !complete;
    const commits = new Map<string, number>();
    let commit = "";
    for (const line of String(stdout).split("\n")) {
      if (/^[\da-f]{40,64} /.test(line)) commit = line.slice(0, line.indexOf(" "));
      else if (line.startsWith("author-time ")) commits.set(commit, Number(line.split(" ")[1]) * 1000);
      else if (line === "boundary" && this.#isShallow) {
        commits.delete(commit);
        this.incomplete = true;
      } else if (line.startsWith("\t")) {
        const [text, at] = [line.trim(), commits.get(commit)];
        if (at !== undefined) times.set(text, Math.min(at, times.get(text) ?? at));
      }
    }
    return times;
  }
}
