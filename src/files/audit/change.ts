import { filesAt } from "../../checks/commit-files.js";
import type { Mention } from "../../checks/evidence/reading.js";
import { readFact, valuesOf } from "../../checks/evidence/reading.js";
import type { Files } from "../../checks/files.js";
import { safeExcerpt } from "../../checks/files.js";
import { surveyOf } from "../../checks/locate.js";
import { probe } from "../../checks/probe.js";
import { isCodeFile, LONGEST_LINE } from "../../checks/source.js";
import { partsOf } from "../../checks/symbols.js";
import { StilltrueError } from "../../model/errors.js";
import { stemOf } from "../../text/terms.js";
import { countIn, groupBy, once, pushTo } from "../../util/collections.js";
import { commitOf, git } from "../../util/git.js";
import type { Assertion } from "./claims.js";
import type { Document } from "./documents.js";
import type { Remark } from "./finding.js";

/** A number, and soon after it a plural. */
const COUNTED = /^\w+\W{1,4}(?:\S+ ){0,3}\S*s\b/;

/** What a change has done to a project: from a commit to the working tree. */
export class Change {
  readonly #lostLines: string[] = [];
  readonly #lostPaths: string[] = [];
  #hasAdded = false;

  private constructor(
    readonly before: Files,
    after: Files,
  ) {
    const paths = before.list();
    before.prefetch?.(paths.filter(isCodeFile));
    for (const path of paths) {
      const isGone = after.exists(path) === false;
      if (isGone) this.#lostPaths.push(path);
      const [old, now] = isCodeFile(path) ? [before.read(path), isGone ? "" : after.read(path)] : [];
      if (typeof old !== "string" || typeof now !== "string" || old === now) continue;
      const kept = new Set(now.split("\n"));
      this.#lostLines.push(
        ...old.split("\n").filter((line) => !kept.has(line) && line.length <= LONGEST_LINE),
      );
      this.#hasAdded ||= now.length > old.length;
    }
    this.#hasAdded ||= after.list().some((path) => before.exists(path) === false);
  }

  /** From HEAD, or from where HEAD's history left that of `base`, as a pull request is shown. */
  static since(root: string, base: string | undefined, after: Files): Change {
    const named = base?.startsWith("-") ? undefined : commitOf(root, base ?? "HEAD");
    if (named === undefined) {
      const cause =
        base === undefined
          ? "There is no commit here to compare with"
          : `Git knows no commit ${JSON.stringify(safeExcerpt(base))} here`;
      throw new StilltrueError(
        "invalid",
        `${cause}. ${base === undefined ? "Run audit without --changed" : "Fetch it, or check its name"}.`,
      );
    }
    const fork = git(root, "merge-base", named, "HEAD")?.trim();
    const before = fork && filesAt(root, fork);
    if (!before)
      throw new StilltrueError(
        "incomplete",
        "Git cannot find the commit at which HEAD branched from that base. In a shallow clone, run: git fetch --unshallow",
      );
    return new Change(before, after);
  }

  /** For each stem, the lost lines and paths that have it. */
  readonly #losses = once(() => {
    const places = new Map<string, number[]>();
    for (const [at, text] of [...this.#lostLines, ...this.#lostPaths].entries())
      for (const stem of new Set(partsOf(text).map(stemOf))) pushTo(places, stem, at);
    return places;
  });

  /** Whether one lost line or path has this many of the stems. */
  #hasLost(stems: Iterable<string>, least: number): boolean {
    const counts = new Map<number, number>();
    for (const stem of stems)
      for (const at of this.#losses().get(stem) ?? []) if (countIn(counts, at) >= least) return true;
    return false;
  }

  /** Whether it has taken out what a sentence could rest on, or may have changed a count in it. */
  mayTouch(fact: string): boolean {
    const { names, numbers, words } = readFact(fact);
    const isLost = (text: string) => {
      const stems = new Set(partsOf(text).map(stemOf));
      return this.#hasLost(stems, stems.size);
    };
    const mayCount = ({ offset }: Mention) => COUNTED.test(fact.slice(offset, offset + 100));
    return (
      names.some(({ text }) => isLost(text)) ||
      (this.#lostPaths.length > 0 && /[/*]|\w\.\w/.test(fact)) ||
      // A value may be in another unit in the code, or be bound on a line that does not name it.
      numbers
        .flatMap(valuesOf)
        .some((value) => isLost(value) || isLost(value.replace(/\B(?=(?:\d{3})+$)/g, "_"))) ||
      (numbers.some(mayCount) && (this.#hasAdded || this.#losses().size > 0)) ||
      this.#hasLost(words.keys(), Math.max(2, Math.min(4, words.size / 5)))
    );
  }

  #held({ check }: Assertion): boolean {
    return check.type === "path"
      ? surveyOf(this.before).paths.endingIn(check.path).length > 0
      : probe(check, this.before).result === "holds";
  }

  /** Of an audit's findings, those that this change has caused. */
  causedAmong(remarks: readonly Remark[], statements: readonly Assertion[]): Remark[] {
    const placeOf = (file: string, { line, token }: Pick<Remark, "line" | "token">) =>
      JSON.stringify([file, line, token]);
    const byPlace = groupBy(statements, (one) => placeOf(one.document.file, one));
    return remarks.filter((remark) =>
      byPlace.get(placeOf(remark.file, remark))?.some((one) => this.#held(one)),
    );
  }

  hasBrought({ file, lines }: Document, line: number): boolean {
    const old = this.before.read(file);
    return typeof old !== "string" || !old.includes(lines[line - 1] ?? "");
  }
}
