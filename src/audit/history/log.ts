import { availableParallelism } from "node:os";
import { askGit } from "../../git/run.js";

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
}
