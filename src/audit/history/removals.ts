import { posix } from "node:path";
import { PathIndex } from "../../checks/locate.js";
import { memoised } from "../../util/caches.js";
import { countIn } from "../../util/maps.js";
import type { Commit, GitLog } from "./log.js";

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
    for (const { commit, lines } of await git.commits([
      "--no-renames",
      "--diff-filter=D",
      "--name-only",
      "HEAD",
      "--",
    ])) {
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
    async (id: string | undefined): Promise<{ from?: string | undefined; to?: string | undefined }[]> => {
      const options = ["-M", "--name-status", "--diff-filter=RDA"];
      // A rename that is only staged is read from the index, which runs no filter on the working tree.
      const lines =
        id === undefined
          ? String(
              await this.git.ask([
                "-c",
                "core.quotePath=false",
                "diff",
                "--cached",
                "--relative",
                ...options,
              ]),
            ).split("\n")
          : (await this.git.commits(["--no-walk", ...options, id, "--"], { mayFail: true })).flatMap(
              (entry) => entry.lines,
            );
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
