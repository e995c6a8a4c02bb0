import { posix } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { MEMORY_FILE } from "../../model/memory-file.js";
import { folderOfFile, type NoteText, noteOf } from "../../text/memory-file.js";
import { groupBy, memoised } from "../../util/collections.js";
import { commitOf, defaultBranchOf, git, readBlobs, sizesOf, whyGitFails } from "../../util/git.js";

const LINK = "120000";
/** So many of a file's commits are read to learn whether it ever had a line. */
const MOST_VERSIONS = 200;

/** The files of a project as they are committed on its default branch. Paths are relative to the root. */
export class DefaultBranch {
  readonly #treeOf = memoised((commit: string) => {
    const listing = git(this.root, "ls-tree", "-r", "-z", commit);
    if (listing === undefined) throw new StilltrueError("failed", `git cannot list the commit ${commit}`);
    const rows = listing.split("\0").map((row) => /^(\d+) blob (\w+)\t(.+)$/.exec(row));
    return new Map(
      rows.flatMap((row) => (row ? [[row[3] as string, { mode: row[1], id: row[2] as string }]] : [])),
    );
  }, 4);

  readonly #touchedSince = memoised((commit: string) => {
    const log = ["log", "-m", "--name-only", "--relative", "--no-renames", "-z", "--format="];
    return new Set(git(this.root, ...log, `${commit}..${this.tip}`, "--")?.split("\0"));
  });

  #links: Map<string, string[]> | undefined;

  private constructor(
    readonly root: string,
    readonly name: string,
    readonly tip: string,
  ) {}

  /** Or why it cannot be read. */
  static of(root: string): DefaultBranch | string {
    const shallow = git(root, "rev-parse", "--is-shallow-repository")?.trim();
    if (shallow === undefined) return `git cannot read ${root} (${whyGitFails(root, "rev-parse")})`;
    if (shallow === "true") return `${root} is a shallow clone. Run there: git fetch --unshallow`;
    const ref = defaultBranchOf(root);
    const tip = ref && commitOf(root, ref);
    if (!ref || !tip)
      return `${root} has no default branch. Name it there with: git config init.defaultBranch NAME`;
    return new DefaultBranch(root, ref.replace(/^refs\/\w+\//, ""), tip);
  }

  has(commit: string): boolean {
    return /^[\da-f]{40,64}$/.test(commit) && commitOf(this.root, commit) !== undefined;
  }

  /** The branch has not come further than this commit, as in a clone that lags behind another. */
  isWithin(commit: string): boolean {
    return git(this.root, "merge-base", "--is-ancestor", this.tip, commit) !== undefined;
  }

  /** The id of a file's content. A link has none: its target is read under its own name. */
  blobOf(file: string, commit = this.tip): string | undefined {
    const entry = this.#treeOf(commit).get(file);
    return entry?.mode === LINK ? undefined : entry?.id;
  }

  /** Also true if a change was taken back meanwhile. With no commit, whether the branch ever had the file. */
  hasChanged(file: string, since: string | undefined): boolean {
    if (since === undefined) return this.versionsOf(file, since).length > 0;
    return this.blobOf(file) !== this.blobOf(file, since) || this.#touchedSince(since).has(file);
  }

  memoryFiles(): string[] {
    return [...this.#treeOf(this.tip).keys()].filter((file) => MEMORY_FILE.test(file));
  }

  folderOf(file: string): string | undefined {
    return folderOfFile(file, (target) => {
      this.#links ??= groupBy(
        this.memoryFiles().filter((one) => !this.blobOf(one)),
        (link) => {
          const { id = "" } = this.#treeOf(this.tip).get(link) ?? {};
          return posix.join(posix.dirname(link), String(readBlobs(this.root, [id]).get(id) ?? ""));
        },
      );
      return this.#links.get(target) ?? [];
    });
  }

  read(blob: string): NoteText {
    const size = sizesOf(this.root, [blob]).get(blob);
    if (size === undefined) return { problem: "this clone lacks its content" };
    return noteOf(size, () => {
      const bytes = readBlobs(this.root, [blob]).get(blob);
      if (!bytes) throw new StilltrueError("failed", `git cannot read the object ${blob}`);
      return bytes;
    });
  }

  /** The ids of the contents that a file has had since a commit, or ever. The latest first. */
  versionsOf(file: string, since: string | undefined): string[] {
    const range = since ? `${since}..${this.tip}` : this.tip;
    const log = ["rev-list", "--full-history", `--max-count=${MOST_VERSIONS}`, range, "--", file];
    const commits = git(this.root, "--literal-pathspecs", ...log)?.match(/\w+/g) ?? [];
    const names = commits.map((commit) => `${commit}:./${file}`);
    return names.length > 0 ? [...sizesOf(this.root, names).keys()] : [];
  }
}
