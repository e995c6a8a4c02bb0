import type { Files } from "../../checks/files.js";
import { PathIndex } from "../../checks/locate.js";
import { memoised } from "../../util/caches.js";
import type { GitLog } from "./log.js";

const LARGEST_BLOB = 1024 * 1024;

export interface PastTree {
  paths: PathIndex;
  /** The blob of each file that is small enough to be source. */
  blobs: Map<string, string>;
}

/** The project's files as they were at earlier commits. */
export class PastTrees {
  constructor(private readonly git: GitLog) {}

  readonly at = memoised(async (commit: string): Promise<PastTree> => {
    const rows = String(await this.git.ask(["ls-tree", "-r", "-z", commit], { mayFail: true })).split("\0");
    const files = rows.filter(Boolean).map((row): [string, string] => {
      const tab = row.indexOf("\t");
      return [row.slice(tab + 1), row.slice(0, tab).split(" ")[2] ?? ""];
    });
    return { paths: new PathIndex(files.map(([path]) => path)), blobs: new Map(files) };
  });

  /** The text of each blob that the clone has. */
  async read(blobs: readonly string[]): Promise<Map<string, string>> {
    const output = await this.git.ask(["cat-file", "--batch"], {
      input: blobs.map((blob) => `${blob}\n`).join(""),
    });
    const texts = new Map<string, string>();
    for (let start = 0, end = output.indexOf("\n"); end !== -1; end = output.indexOf("\n", start)) {
      const [blob = "", , size] = output.toString("utf8", start, end).split(" ");
      start = end + 1;
      if (size === undefined) continue;
      if (Number(size) <= LARGEST_BLOB)
        texts.set(blob, new TextDecoder().decode(output.subarray(start, start + Number(size))));
      start += Number(size) + 1;
    }
    return texts;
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
