import type { AttachedCitation } from "../../model/citation.js";
import { literal } from "../../text/patterns.js";
import type { Holding } from "../derive.js";
import { isAside, LONGEST_LINE, type Source } from "../source.js";
import type { Manner } from "../symbols.js";
import { byManner, hasWord, isDefinition } from "../symbols.js";
import { isFitToCite } from "./quoting.js";
import type { Mention } from "./reading.js";
import { bearingsOf, ofName, ofNumber } from "./reading.js";
import type { FactSearch } from "./search.js";

const MOST_FOUND = 6;
const MOST_BY_WORDS = 2;
const MOST_WEIGHED = 200;
const MOST_A_FILE = 20;

// A term weighs the logarithm of its rarity among the files. One that a hundredth of them have weighs 4.6.

/** What a line must weigh that defines a name of one word, or that has a number or a proper name. */
const LEAST_FOR_A_WORD = 5;
const LEAST_FOR_A_CLAIM = 3;
const LEAST_PROPER = 1.5;
/** A line that is cited for its words has this weight, and this share of the fact's, up to a bound for long facts. */
const LEAST_FOR_WORDS = 6;
const LEAST_SHARE = 0.3;
const WEIGHT_OF_A_LONG_FACT = 40;
/** What a further line must add. */
const LEAST_GAIN = 3;

const COMMENT_FACTOR = 0.9;
const MANNER_FACTOR: Record<Manner, number> = { declares: 3, lists: 1.5, uses: 1, mentions: 0.8 };

interface Candidate {
  citation: AttachedCitation;
  bearings: Set<string>;
  /** What its weight is multiplied by. */
  factor: number;
  score: number;
}

function candidateAt(search: FactSearch, source: Source, line: number, boost = 1): Candidate[] {
  const text = source.lines[line]?.trim() ?? "";
  if (text.length > LONGEST_LINE) return [];
  const bearings = bearingsOf(search.reading, text);
  const inComment = (source.code[line] ?? "").trim() === "";
  const factor = boost * search.standingOf(source.path) * (inComment ? COMMENT_FACTOR : 1);
  const citation = { path: source.path, text, derived: true, ...(inComment && { inComment }) };
  return [{ citation, bearings, factor, score: search.weightOf(bearings) * factor }];
}

const byScore = (a: Candidate, b: Candidate) => b.score - a.score;

/** The line that defines a name, or else the one that has most of the fact beside it. */
function linesOfName(search: FactSearch, { text, isCode }: Mention): Candidate[] {
  const isPlain = /^[A-Z]?[a-z]+$|^-.$|^[A-Z]+$/.test(text);
  const best = search
    .sightingsOf(text)
    .filter((sighting) => (isCode && !isPlain) || isDefinition(sighting))
    .sort(byManner)
    .slice(0, MOST_WEIGHED / 2)
    .flatMap(({ source, line, manner }) => candidateAt(search, source, line, MANNER_FACTOR[manner]))
    .sort(byScore)
    .slice(0, 1);
  return best.filter(({ bearings }) => !isPlain || search.weightOf(bearings) >= LEAST_FOR_A_WORD);
}

/** The numbers and the proper names of a fact, rarest first. Each is a claim by itself. */
function claimsOf(search: FactSearch): { bearing: string; spelling: string }[] {
  const { fact, numbers, words } = search.reading;
  const isProper = (word: string) =>
    hasWord(fact.toLowerCase(), word) && (/\d/.test(word) || !hasWord(fact, word));
  return [
    ...numbers
      .filter(({ value }) => value.length > 2)
      .map(({ value }) => ({ bearing: ofNumber(value), spelling: value })),
    ...[...words]
      .filter(([stem, word]) => isProper(word) && search.weightOf([stem]) >= LEAST_PROPER)
      .map(([bearing, spelling]) => ({ bearing, spelling })),
  ]
    .sort((a, b) => search.weightOf([b.bearing]) - search.weightOf([a.bearing]))
    .slice(0, MOST_FOUND);
}

function linesOfClaim(
  search: FactSearch,
  { bearing, spelling }: { bearing: string; spelling: string },
): Candidate[] {
  const spelled = new RegExp(literal(spelling), "gi");
  return search
    .sourcesWith(spelling)
    .filter(({ path }) => !isAside(path))
    .flatMap((source) =>
      [...source.linesMatching(spelled).keys()]
        .slice(0, MOST_A_FILE)
        .flatMap((line) => candidateAt(search, source, line)),
    )
    .filter(({ bearings, score }) => bearings.has(bearing) && score >= LEAST_FOR_A_CLAIM)
    .sort(byScore);
}

/** The lines on which several of the fact's terms come together, best first. */
export function linesOfWords(search: FactSearch): Candidate[] {
  const { words, numbers } = search.reading;
  // Counting the openings of words is far quicker than stemming every line.
  const openings = [
    ...[...words.keys()].map((stem) => stem.slice(0, Math.max(3, stem.length - 1))),
    ...numbers.map(({ value }) => literal(value)),
  ];
  if (openings.length < 2) return [];
  const anyOpening = new RegExp(openings.join("|"), "gi");
  return search
    .likelySources()
    .flatMap((source) =>
      [...source.linesMatching(anyOpening)].flatMap(([line, found]) => {
        const count = found.length > 1 ? new Set(found.map((one) => one.toLowerCase())).size : 0;
        return count > 1 ? [{ source, line, count: count * search.standingOf(source.path) }] : [];
      }),
    )
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_WEIGHED)
    .flatMap(({ source, line }) => candidateAt(search, source, line))
    .filter(({ bearings }) => bearings.size > 1)
    .sort(byScore);
}

/**
 * The few lines that best bear a fact out: those that define its names, that have its numbers and proper names, and
 * that say what else it says. None, if all are loose. A number that a check has tied to a file is cited only there.
 */
export function findCitations(search: FactSearch, holding: readonly Holding[] = []): AttachedCitation[] {
  const chosen: AttachedCitation[] = [];
  const covered = new Set<string>();
  function takeBest(candidates: readonly Candidate[]): void {
    const best = candidates.slice(0, 3).find(({ citation }) => isFitToCite(citation));
    if (best) chosen.push(best.citation);
    for (const bearing of best?.bearings ?? []) covered.add(bearing);
  }
  // One place is kept for the words.
  const isOpen = (bearing: string) => chosen.length < MOST_FOUND - 1 && !covered.has(bearing);

  const values = holding.filter(({ check }) => check.type === "constant");
  const isAtHome = ({ citation, bearings }: Candidate) =>
    values.every(({ token, verdict }) => !bearings.has(ofNumber(token)) || citation.path === verdict.foundIn);

  const weightOfName = ({ text }: Mention) => search.weightOf([ofName(text)]);
  for (const name of search.reading.names.toSorted((a, b) => weightOfName(b) - weightOfName(a)))
    if (isOpen(ofName(name.text))) takeBest(linesOfName(search, name));
  for (const claim of claimsOf(search))
    if (isOpen(claim.bearing)) takeBest(linesOfClaim(search, claim).filter(isAtHome));

  const least = Math.max(LEAST_FOR_WORDS, LEAST_SHARE * Math.min(search.wholeWeight, WEIGHT_OF_A_LONG_FACT));
  const tight = linesOfWords(search).filter((one) => one.score >= least && isAtHome(one));
  const gainOf = ({ bearings, factor }: Candidate) =>
    factor * search.weightOf([...bearings].filter((one) => !covered.has(one)));
  for (let round = 0; round < MOST_BY_WORDS && chosen.length < MOST_FOUND; round++)
    takeBest(
      tight
        .filter((one) => gainOf(one) >= LEAST_GAIN)
        .sort((a, b) => gainOf(b) + b.score - gainOf(a) - a.score),
    );
  return chosen;
}
