import { globsIn, isDistinctive } from "../../checks/claims/code.js";
import { filesAt } from "../../checks/commit-files.js";
import { deriveChecks, probeDerived } from "../../checks/derive.js";
import { findCitations } from "../../checks/evidence/find.js";
import { followAll } from "../../checks/evidence/follow.js";
import { isFitToCite } from "../../checks/evidence/quoting.js";
import type { Mention } from "../../checks/evidence/reading.js";
import { readFact } from "../../checks/evidence/reading.js";
import { Renames } from "../../checks/evidence/renames.js";
import type { Swap } from "../../checks/evidence/suggest.js";
import { isProvedBy, swapsFor } from "../../checks/evidence/suggest.js";
import type { Files } from "../../checks/files.js";
import { probe } from "../../checks/probe.js";
import { byStanding, isAside, sourceOf } from "../../checks/source.js";
import { hasWord, isDefinition, partsOf, placesOfWord, sightingsIn } from "../../checks/symbols.js";
import { wordIndexOf } from "../../checks/word-index.js";
import type { CheckOf, FileCheck } from "../../model/check.js";
import type { AttachedCitation } from "../../model/citation.js";
import { evidenceWarnings } from "../../model/citation.js";
import { NUMBER_WORDS } from "../../text/compare/vocabulary.js";
import { folderOfFile } from "../../text/memory-file.js";
import { literal, wordPattern } from "../../text/patterns.js";
import { prescribes } from "../../text/prescription.js";
import { memoised, pushTo } from "../../util/collections.js";
import type { Change } from "./change.js";
import { lineOf, type Sentence, sentencesIn } from "./claims.js";
import type { Document } from "./documents.js";
import type { Remark } from "./finding.js";
import type { Project } from "./project.js";
import { isOfThePlatform } from "./symbols.js";

// What the store does for a memory, done for a file: tie each line to the code of an earlier commit, and look at today's.

/** Each commit takes a look at all of its files. */
const MOST_COMMITS = 60;
const MOST_SENTENCES = 500;
const MOST_SEARCHED = 20;

const KIND_OF_CHECK: Partial<Record<FileCheck["type"], string>> = { constant: "value", field: "symbol" };

/** The other judges see further for these, with all of the history. */
const isJudgedElsewhere = (check: FileCheck) =>
  check.type === "dependency" ||
  check.type === "script" ||
  (check.type === "symbol" && !check.defined && check.path === undefined) ||
  (check.type === "path" && !check.path.includes("*"));

/** A small number equals some count in any project, so a sentence must say what it counts. */
function namesWhatItCounts({ path, of, lines }: CheckOf<"count">, token: string, fact: string): boolean {
  if (of !== undefined) return hasWord(fact, of);
  const place = path.split("/").findLast((step) => !step.includes("*")) ?? "";
  if (lines !== undefined) return place !== "." && hasWord(fact, place);
  const noun = `files|modules|folders|directories|packages|${literal(place)}`;
  return new RegExp(String.raw`\b${literal(token)}\W+(?:\S+ ){0,2}(?:${noun})\b`, "i").test(fact);
}

/** What one release brought or broke stays true of it after an upgrade. */
const OF_A_RELEASE = wordPattern(
  "since (?:stable|available|introduced|fixed)~in crash(?:es)? bugs? broken breaks",
);

/** Whether a line can be true though the code has lost this. */
function mayOutlive(check: FileCheck, token: string, line: string, fact: string): boolean {
  if (check.type === "count") return !namesWhatItCounts(check, token, fact);
  // A number in words mostly counts something else.
  if (check.type === "constant")
    return NUMBER_WORDS.has(token.toLowerCase()) || (/^\d+\.\d+\./.test(token) && OF_A_RELEASE.test(line));
  // Parsers of arguments supply these unasked.
  if (check.type === "flag" && /^--(?:help|version)$/.test(check.name)) return true;
  // A name such as `sha-256` or `gpt-4o` is something outside, which the code only spelled.
  const isOutside = check.type === "symbol" && (isOfThePlatform(check.name) || /-\d|\d-/.test(check.name));
  return isOutside || /\bdeprecated\b/i.test(line);
}

export class Replay {
  readonly #renames: Renames;

  constructor(
    private readonly root: string,
    private readonly files: Files,
    /** What the other judges found. Their findings get a replacement here, and are not told twice. */
    private readonly known: readonly Remark[],
  ) {
    this.#renames = new Renames(root, files);
  }

  /** The token as it should be, if a swap is sure and could not hit another place on the line. */
  #replacementOf(
    sentence: Sentence,
    { line, token }: Pick<Remark, "line" | "token">,
    swaps: readonly Swap[],
  ): string | undefined {
    const swap = swaps.find(({ from, isSure }) => isSure && hasWord(token, from));
    if (!swap || !isProvedBy(swap, this.files) || !isFitToCite({ path: "", text: swap.to })) return undefined;
    const isAlone = [...placesOfWord(sentence.document.lines[line - 1] ?? "", token)].length === 1;
    const isValue =
      "check" in swap.proof && ["constant", "count", "dependency"].includes(swap.proof.check.type);
    if ((!isAlone && !isDistinctive(token)) || (isValue && prescribes(sentence.fact))) return undefined;
    return token.replace(swap.from, () => swap.to);
  }

  /** What has become false of a sentence since those files. With `andDoubts`, also what it rested on and has changed. */
  async judge(sentence: Sentence, then: Files, andDoubts: boolean): Promise<Remark[]> {
    const { document, fact } = sentence;
    const { file } = document;
    const { holding, search } = deriveChecks(fact, then, folderOfFile(file));
    const remarks: Remark[] = [];
    let isFalse = false;
    for (const { check, verdict: before, token, offset } of holding) {
      const hint = before.foundIn;
      const verdict = probeDerived(check, fact, this.files, hint);
      if (verdict.result !== "fails") continue;
      isFalse = true;
      const line = lineOf(sentence, offset);
      const twin = [...this.known, ...remarks].find(
        (one) =>
          one.file === file &&
          one.line === line &&
          one.level !== "note" &&
          (one.token.includes(token) || token.includes(one.token)),
      );
      if (twin?.replacement !== undefined || (!twin && isJudgedElsewhere(check) && !andDoubts)) continue;
      const swaps = await swapsFor(fact, { check, verdict, hint }, this.files, this.#renames);
      const remark = twin ?? {
        file,
        line,
        kind: KIND_OF_CHECK[check.type] ?? check.type,
        token,
        level: "suspect",
        evidence: verdict.evidence,
      };
      const isProof =
        remark.level === "stale" ||
        (!isJudgedElsewhere(check) && !mayOutlive(check, token, document.lines[line - 1] ?? "", fact));
      const replacement = isProof ? this.#replacementOf(sentence, remark, swaps) : undefined;
      remarks.push({
        ...remark,
        claim: { check, foundIn: hint },
        ...(isProof && { level: "stale" }),
        ...(replacement !== undefined && { replacement }),
      });
    }
    if (isFalse || !andDoubts) return remarks;
    const citations = findCitations(search, holding);
    const followed = followAll(citations, fact, this.files).map((one, at) => ({
      ...(citations[at] as AttachedCitation),
      followed: one,
    }));
    return evidenceWarnings(followed)
      .slice(0, 1)
      .map(({ path, message }) => ({
        file,
        line: sentence.line,
        kind: "evidence",
        token: path,
        level: "suspect",
        evidence: message,
      }));
  }

  /** Only a sentence with a number, a pattern or a name that the code does not define can prove false in this way. */
  #mayHaveDrifted(sentence: Sentence): boolean {
    const { names, numbers } = readFact(sentence.fact);
    const last = lineOf(sentence, sentence.fact.length);
    const isUndefined = ({ text }: Mention) =>
      /^[\w-]+$/.test(text) && (partsOf(text).length > 1 || text.startsWith("--")) && !this.#isDefined(text);
    return (
      numbers.length > 0 ||
      /\bdefault|\w\([\w, ]+\)`|[A-Z]\w+(?:\.|::)\w+(?:\(\))?`/i.test(sentence.fact) ||
      names.some(isUndefined) ||
      globsIn(sentence.fact).some(({ check }) => probe(check, this.files).result !== "holds") ||
      this.known.some(
        ({ file, line, kind }) =>
          file === sentence.document.file &&
          line >= sentence.line &&
          line <= last &&
          (kind === "symbol" || kind === "script"),
      )
    );
  }

  readonly #isDefined = memoised((name: string) =>
    wordIndexOf(this.files)
      .withAll(name)
      .sort(byStanding)
      .slice(0, MOST_SEARCHED)
      .some((path) => !isAside(path) && sightingsIn(sourceOf(this.files, path), name).some(isDefinition)),
  );

  /** Judges each sentence that a change may touch against the code before it. */
  async across(
    change: Change,
    documents: readonly Document[],
  ): Promise<{ remarks: Remark[]; skipped: number }> {
    const remarks: Remark[] = [];
    for (const sentence of documents.flatMap(sentencesIn).filter(({ fact }) => change.mayTouch(fact)))
      remarks.push(...(await this.judge(sentence, change.before, true)));
    return { remarks, skipped: 0 };
  }

  /** Judges each sentence against the code of the commit that wrote it. */
  async sinceWritten(
    documents: readonly Document[],
    { history }: Project,
  ): Promise<{ remarks: Remark[]; skipped: number }> {
    const byCommit = new Map<string, Sentence[]>();
    for (const sentence of documents.flatMap(sentencesIn).filter((one) => this.#mayHaveDrifted(one))) {
      const authorship = await history.authorship(sentence.document);
      // A paragraph was last true no earlier than its newest line was written.
      const lines = sentence.fact.split("\n").map((_, at) => authorship.ofLine(sentence.line + at));
      const [written] = lines.includes(undefined) ? [] : lines.sort((a, b) => (b?.at ?? 0) - (a?.at ?? 0));
      if (written) pushTo(byCommit, written.id, sentence);
    }
    const remarks: Remark[] = [];
    let [done, skipped] = [0, 0];
    for (const [at, [commit, sentences]] of [...byCommit]
      .sort((a, b) => b[1].length - a[1].length)
      .entries()) {
      const then = at < MOST_COMMITS && done < MOST_SENTENCES ? filesAt(this.root, commit) : undefined;
      if (then) for (const sentence of sentences) remarks.push(...(await this.judge(sentence, then, false)));
      else skipped += sentences.length;
      done += sentences.length;
    }
    return { remarks, skipped };
  }
}
