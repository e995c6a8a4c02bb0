import { availableParallelism } from "node:os";
import { posix } from "node:path";
import { countIn, memoised } from "../util/collections.js";
import { decodeText } from "../util/encoding.js";
import { askGit, blobsIn } from "../util/git.js";
import type { Files } from "./files.js";
import { PathIndex } from "./locate.js";

export interface Commit {
  id: string;
  /** Epoch milliseconds. */
  at: number;
  day: string;
}

/** As evidence names a commit: `3f2a1c9, 2026-03-02`. */
export function cite({ id, day }: Commit): string {
  return `${id.slice(0, 7)}, ${day}`;
}

/** Each fixes something that a user's or a repository's git settings could otherwise change, or make git run. */
const PLAIN_LOG = [
  ...["-c", "core.quotePath=false", "log", "--relative", "--no-color", "--no-ext-diff", "--no-textconv"],
  ...["--no-notes", "--root", "--src-prefix=a/", "--dst-prefix=b/", "--format=%x00%H %at %as"],
];

/** Asks one repository's git, a few questions at a time. */
export class GitLog {
  /** Some answer ended early, so some stale claims may pass for never found. */
  incomplete = false;
  readonly #lanes: Promise<unknown>[] = Array.from({ length: availableParallelism() + 1 }, () =>
    Promise.resolve(),
  );
  #asked = 0;

  constructor(readonly root: string) {}

  /** `mayFail` is for a command whose exit status only says that nothing matched. */
  async ask(args: readonly string[], { input = "", mayFail = false } = {}): Promise<Buffer> {
    const lane = this.#asked++ % this.#lanes.length;
    const answer = Promise.resolve(this.#lanes[lane]).then(() => askGit(this.root, args, input));
    this.#lanes[lane] = answer;
    const { stdout, complete } = await answer;
    this.incomplete ||= !complete && !mayFail;
    return stdout;
  }

  /** Newest first, each with the lines that git prints beneath it. */
  async commits(
    args: readonly string[],
    { mayFail = false } = {},
  ): Promise<{ commit: Commit; lines: string[] }[]> {
    const entries = String(await this.ask([...PLAIN_LOG, ...args], { mayFail })).split(/^\0/m);
    return entries.slice(1).map((entry) => {
      const [heading = "", ...lines] = entry.split(/\r?\n/).filter(Boolean);
      const [id = "", seconds, day = ""] = heading.split(" ");
      return { commit: { id, at: Number(seconds) * 1000, day }, lines };
    });
  }

  /** What git prints beneath one commit. */
  async linesOf(id: string, options: readonly string[]): Promise<string[]> {
    const [entry] = await this.commits(["--no-walk", ...options, id, "--"], { mayFail: true });
    return entry?.lines ?? [];
  }

  /** The same for what is only staged. It is read from the index, which runs no filter on the working tree. */
  async staged(options: readonly string[]): Promise<string[]> {
    const args = ["-c", "core.quotePath=false", "diff", "--cached", "--relative", ...options];
    return String(await this.ask(args)).split("\n");
  }
}

const LARGEST_BLOB = 1024 * 1024;

interface PastTree {
  paths: PathIndex;
  /** The blob of each file that is small enough to be source. */
  blobs: Map<string, string>;
}

/** The project's files as they were at earlier commits. */
export class PastTrees {
  constructor(private readonly git: GitLog) {}

  readonly at = memoised(async (commit: string): Promise<PastTree> => {
    const rows = String(await this.git.ask(["ls-tree", "-r", "-z", commit])).split("\0");
    const files = rows.filter(Boolean).map((row): [string, string] => {
      const tab = row.indexOf("\t");
      const [, type, id = ""] = row.slice(0, tab).split(" ");
      return [row.slice(tab + 1), type === "blob" ? id : ""];
    });
    return {
      paths: new PathIndex(files.map(([path]) => path)),
      blobs: new Map(files.filter(([, id]) => id)),
    };
  });

  /** The text of each blob that the clone has. */
  async read(blobs: readonly string[]): Promise<Map<string, string>> {
    const output = await this.git.ask(["cat-file", "--batch"], {
      input: blobs.map((blob) => `${blob}\n`).join(""),
    });
    const found = blobsIn(output);
    // Git exits 0 though it has lost a blob. A path, unlike an id, may just not have been there.
    this.git.incomplete ||= blobs.some((blob) => !blob.includes(":") && !found.has(blob));
    const small = [...found].filter(([, bytes]) => bytes.length <= LARGEST_BLOB);
    return new Map(small.map(([blob, bytes]) => [blob, decodeText(bytes)]));
  }

  /** A project of one file as it was, so that the probes of today can be put to it. */
  async fileAt(commit: string, path: string): Promise<Files> {
    const [text] = (await this.read([`${commit}:./${path}`])).values();
    const list = text === undefined ? [] : [path];
    return {
      exists: (asked) => asked === "" || list.includes(asked),
      read: (asked) => (asked === path && text !== undefined ? text : { problem: "missing" }),
      list: () => list,
    };
  }
}

const LONGEST_CHAIN = 10;

/** The paths that history has had and lost, and what became of them. */
export class Removals {
  readonly paths: PathIndex;

  private constructor(
    private readonly git: GitLog,
    /** Newest first. A removal that is not yet committed has no commit. */
    readonly files: ReadonlyMap<string, Commit | undefined>,
  ) {
    this.paths = new PathIndex(files.keys());
  }

  static none(git: GitLog): Removals {
    return new Removals(git, new Map());
  }

  /** Asks for no renames here, since finding them reads every blob. */
  static async read(git: GitLog, uncommitted: readonly string[]): Promise<Removals> {
    const files = new Map<string, Commit | undefined>(uncommitted.map((path) => [path, undefined]));
    const deletions = await git.commits(["--no-renames", "--diff-filter=D", "--name-only", "HEAD", "--"]);
    for (const { commit, lines } of deletions) {
      for (const path of lines) if (!files.has(path)) files.set(path, commit);
    }
    return new Removals(git, files);
  }

  /** The commit that removed a file, or the last file of a folder. */
  readonly commitOf = memoised((path: string): Commit | undefined => {
    if (this.files.has(path)) return this.files.get(path);
    for (const [file, commit] of this.files) if (file.startsWith(`${path}/`)) return commit;
    return undefined;
  });

  readonly #changesIn = memoised(
    async (id: string | undefined): Promise<{ from?: string; to?: string }[]> => {
      const options = ["-M", "--name-status", "--diff-filter=RDA"];
      const lines = await (id === undefined ? this.git.staged(options) : this.git.linesOf(id, options));
      return lines.map((line) => {
        const [status, first, second] = line.split("\t");
        return status === "A" ? { to: first } : { from: first, to: second };
      });
    },
  );

  /** A folder was renamed if most of its files went to one other folder, under the same names. */
  async nextName(path: string): Promise<string | undefined> {
    const changes = await this.#changesIn(this.commitOf(path)?.id);
    const inside = changes.filter(({ from }) => `${from}/`.startsWith(`${path}/`));
    const votes = new Map<string, number>();
    for (const { from = "", to } of inside) {
      const rest = from.slice(path.length);
      const place = to?.endsWith(rest) ? to.slice(0, to.length - rest.length) : undefined;
      if (place) countIn(votes, place);
    }
    return [...votes].find(([, count]) => count > inside.length / 2)?.[0];
  }

  /** A file of the same name that came in as this one went. */
  async namesakeOf(path: string): Promise<string | undefined> {
    const changes = await this.#changesIn(this.commitOf(path)?.id);
    const name = posix.basename(path);
    const arrivals = changes.filter(
      ({ from = "", to = "" }) => posix.basename(to) === name && posix.basename(from) !== name,
    );
    return arrivals.length === 1 ? arrivals[0]?.to : undefined;
  }

  /** Where a path is today, after any number of renames. */
  async renamedTo(path: string, now: PathIndex): Promise<string | undefined> {
    let name: string | undefined = path;
    for (let step = 0; name !== undefined && step < LONGEST_CHAIN; step++) {
      name = this.paths.has(name) ? await this.nextName(name) : undefined;
      if (name !== undefined && now.has(name)) return name;
    }
    return undefined;
  }
}
