import { posix } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Relation } from "../../model/record.js";
import type { LocalModelOptions } from "../../search/embedders/embedder.js";
import { isMostlyLatin } from "../../search/embedders/local-model.js";
import { oddsOfClash, verdictOn } from "../../search/judge/local-judge.js";
import { mayBeAtOdds, relationOf } from "../../text/compare/relation.js";
import { isChat, readStatement, type Statement } from "../../text/compare/statement.js";
import { isNumber } from "../../text/compare/words.js";
import { indexTerms, overlapOf } from "../../text/terms.js";
import { rivalToolsOf } from "../../text/tool-names.js";
import { groupBy } from "../../util/collections.js";
import type { Document } from "./documents.js";
import type { Remark } from "./finding.js";

// Lines of memory files, and records of other stores, that are in conflict.

/** A rule without its numbers and well-known values, so that "Use npm" and "Use pnpm" have one outline. */
function outlineOf({ frame, clause }: Statement): string {
  return clause?.words.map((word) => (isNumber(word) || word.isProper ? "#" : word.stem)).join(" ") ?? frame;
}

const MOST_TERMS = 24;
/** Shared out among a store's facts, within these bounds for each, so that time is at most linear in the store. */
const COMPARISONS = 200_000;
const [FEWEST_CANDIDATES, MOST_CANDIDATES] = [4, 64];
/** A shared outline counts for this many shared words. */
const OUTLINE_WEIGHT = 3;

/** Its words with the value left out, where that is a number or a known name, or stands first or last. */
function outlinesOf(statement: Statement): string[] {
  const words = statement.frame.split(" ");
  const cut = words.length > 2 ? [`${words.slice(0, -1).join(" ")} …`, `… ${words.slice(1).join(" ")}`] : [];
  return [`= ${statement.frame}`, `# ${outlineOf(statement)}`, ...cut];
}

/** One owner's facts so far, by their words. A conflict between two that share few words is missed. */
export class Likeness<Fact> {
  readonly #latest = new Map<string, Fact[]>();
  readonly #candidates: number;

  constructor(storeSize: number) {
    const share = Math.floor(COMPARISONS / storeSize);
    this.#candidates = Math.min(MOST_CANDIDATES, Math.max(FEWEST_CANDIDATES, share));
  }

  /** Takes in a fact, and gives the earlier ones that are most like it. */
  add(fact: Fact, text: string, statement: Statement): Fact[] {
    const scores = new Map<Fact, number>();
    const visit = (term: string, weight: number) => {
      const holders = this.#latest.get(term);
      if (!holders) return void this.#latest.set(term, [fact]);
      // A word that few facts have says more.
      for (const holder of holders)
        scores.set(holder, (scores.get(holder) ?? 0) + weight / Math.sqrt(holders.length));
      if (holders.push(fact) > 2 * this.#candidates) holders.shift();
    };
    for (const term of [...new Set(indexTerms(text))].slice(0, MOST_TERMS)) visit(term, 1);
    for (const outline of outlinesOf(statement)) visit(outline, OUTLINE_WEIGHT);
    return [...scores]
      .sort(([, a], [, b]) => b - a)
      .slice(0, this.#candidates)
      .map(([earlier]) => earlier);
  }
}

/** Two that are alike in their words, and what the rules make of them. */
export interface Alike<Item> {
  older: Item;
  newer: Item;
  relation: Relation | undefined;
}

/** Keeps an audit to seconds. */
const MOST_JUDGED = 120;
const MUCH_ALIKE = 0.5;
const LONGEST_JUDGED = 1000;

/**
 * The pairs that clash, one for each newer item. `judge` says where the judge's model is, which is never downloaded.
 * Nobody has asked about these pairs, so the judge must be sure of one that the rules do not suspect.
 */
export async function clashesAmong<Item extends { fact: string }>(
  pairs: readonly Alike<Item>[],
  judge: LocalModelOptions | undefined,
): Promise<Alike<Item>[]> {
  const isRead = ({ fact }: Item) => fact.length <= LONGEST_JUDGED && isMostlyLatin(fact) && !isChat(fact);
  const asked = (judge ? pairs : [])
    .filter(({ older, newer, relation }) => relation !== "denies" && isRead(older) && isRead(newer))
    .map((pair) => ({
      pair,
      rank: pair.relation === "conflicts" ? 2 : overlapOf(pair.older.fact, pair.newer.fact),
    }))
    .filter(({ rank }) => rank >= MUCH_ALIKE)
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MOST_JUDGED)
    .map(({ pair }) => pair);
  const statements = asked.map(({ older, newer }) => ({ older: older.fact, newer: newer.fact }));
  const all = await oddsOfClash({ ...judge, download: "never" }, statements).catch((error: unknown) => {
    if (error instanceof StilltrueError) return [];
    throw error;
  });
  const odds = new Map(asked.map((pair, at) => [pair, all[at]]));
  const clashes = pairs.filter((pair) => {
    const isSuspected = pair.relation === "conflicts" || pair.relation === "denies";
    const found = odds.get(pair);
    if (found === undefined) return isSuspected;
    const verdict = verdictOn({ older: pair.older.fact, newer: pair.newer.fact }, isSuspected, found);
    return verdict.clashes && (isSuspected || verdict.isSure);
  });
  return [...groupBy(clashes, ({ newer }) => newer).values()].flatMap((some) => some.slice(0, 1));
}

const LONGEST_RULE = 200;
const FEWEST_WORDS = 2;

interface Rule {
  file: string;
  line: number;
  fact: string;
  section: string;
  statement: Statement;
  owner: string;
}

/** A package's own notes may well differ from its parent's. */
function ownerOf({ file }: Document): string {
  if (file.startsWith("../")) return ".";
  return posix.dirname(file).replace(/(?:^|\/)(?:\.\w+|memory-bank)(?:\/.*)?$/, "") || ".";
}

function rulesIn(document: Document): Rule[] {
  return document.passages.flatMap(({ text, line, language, mood, section }) => {
    if (language !== undefined || mood !== "asserted" || text.length > LONGEST_RULE) return [];
    if (text === section || /^\||^No |:\W*$|^[✅❌]|\?$/u.test(text)) return [];
    const fact = text.replace(/[*`]/g, "").replaceAll("\n", " ");
    const statement = readStatement(fact);
    const isRule = !statement.hedged && statement.frame.split(" ").length >= FEWEST_WORDS;
    return isRule ? [{ file: document.file, line, fact, section, statement, owner: ownerOf(document) }] : [];
  });
}

const keyless = ({ fact }: Rule) => ({ fact, key: null, subject: null, scope: "" });

/** What the rules make of two lines that have one outline and say no more. */
function suspicionOf(rule: Rule, earlier: Rule): Relation | undefined {
  const [said, known] = [rule.statement, earlier.statement];
  const saysMore = [said, known].some(({ tail }) => tail === "exception" || tail === "more");
  if (saysMore || outlineOf(said) !== outlineOf(known)) return undefined;
  const relation = relationOf(keyless(rule), said, keyless(earlier));
  if (said.frame === known.frame) return relation;
  // "Backend" and "Frontend" in one file may each have a value of their own, and a list of labels is no rule.
  const isOnePlace = earlier.file !== rule.file || earlier.section === rule.section;
  if (!isOnePlace || !/\b(?:us(?:e|es)|is|are|with|must|should|prefer)\b/i.test(rule.fact)) return undefined;
  const namesRival = said.clause?.words.some(({ sense }, at) =>
    rivalToolsOf(known.clause?.words[at]?.sense ?? "").includes(sense),
  );
  return namesRival && !said.negated && !known.negated ? "conflicts" : relation;
}

/** Lines that deny each other, or give one thing two values. Each pair is told once, at the later line. */
export async function contradictions(
  documents: readonly Document[],
  judge: LocalModelOptions | undefined,
): Promise<Remark[]> {
  const rules = documents.flatMap(rulesIn);
  const pairs = [...groupBy(rules, ({ owner }) => owner).values()].flatMap((owned) => {
    const likeness = new Likeness<Rule>(rules.length);
    return owned.flatMap((newer) =>
      likeness
        .add(newer, newer.fact, newer.statement)
        .map((older) => ({ older, newer, relation: suspicionOf(newer, older) }))
        // The lines of one file were written to stand together, and mostly differ on purpose.
        .filter(
          ({ older, relation }) =>
            (relation || older.file !== newer.file) && mayBeAtOdds(keyless(older), keyless(newer)),
        ),
    );
  });
  return (await clashesAmong(pairs, judge)).map(({ older, newer: { file, line, fact } }) => ({
    file,
    line,
    kind: "contradiction",
    token: fact,
    level: "note",
    evidence: `${older.file}:${older.line} says "${older.fact}"`,
  }));
}
