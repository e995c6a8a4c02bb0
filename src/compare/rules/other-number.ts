import type { Relation } from "../../model/succession.js";
import { MANY_VALUED, ONCE_ONLY, PREPOSITIONS, SETTINGS } from "../grammar-words.js";
import { isNumber, type Word } from "../word.js";
import { stems } from "../word-lists.js";
import { isClearCut, type Pair } from "./pair.js";
import { isCopula, type Swap } from "./swap.js";

const UNITS = stems(
  "ms millisecond second sec minute min hour day week month year kb mb gb tb % percent am pm",
);
const SETTING_IN_CODE = /(?:^|[_.])(?:max|min|timeout|limit|port|size|ttl)(?:_|$)/;
const BOUNDS = /^(?:later|newer|above|higher|up|onwards|only)$/;

export function isQuantity(value: Word[]): boolean {
  return value.some(isNumber) && value.every((word) => isNumber(word) || UNITS.has(word.stem));
}

/** 60 seconds is 1 minute, so only numbers in one unit surely differ. */
function unitsOf(value: Word[]): string {
  return value.map(({ sense }) => sense.replace(/[\d.,:]/g, "")).join("");
}

/** The subject's head, before any "of" or "in", is a setting: "the pool size in production", `MAX_SIZE`. */
function namesSetting(subject: Word[]): boolean {
  const end = subject.findIndex(({ text }) => text === "of" || PREPOSITIONS.has(text));
  const head = subject[(end === -1 ? subject.length : end) - 1];
  // There may be many an "open port" or "supported version".
  if (!head || subject.some(({ text }) => /ed$|^(?:open|valid|available)$/.test(text))) return false;
  return SETTING_IN_CODE.test(head.text) || (SETTINGS.has(head.stem) && !head.text.endsWith("s"));
}

/** How two facts stand that put different numbers in one frame. */
export function byOtherNumber(pair: Pair, { before, old, next, after }: Swap): Relation | undefined {
  const { verbAt, time, isNews } = pair.said.clause;
  if (time === "past" && !before.some(({ stem }) => ONCE_ONLY.has(stem))) return undefined;
  const [oldNumber, nextNumber] = [`${old[0]?.sense}.`, `${next[0]?.sense}.`];
  const isVersion = before.at(-1)?.sort === "name" || before.some(({ text }) => text === "version");
  // Version 15.4 is also version 15.
  if (isVersion && (oldNumber.startsWith(nextNumber) || nextNumber.startsWith(oldNumber))) return undefined;
  const [verb, ...complement] = before.slice(verbAt);
  const isOneOfMany = before
    .slice(verbAt)
    .some(({ stem, sense }) => MANY_VALUED.has(stem) && sense !== "requir");
  const isBound = after.some(({ text }) => BOUNDS.test(text));
  if (isVersion && isOneOfMany && !isBound) return undefined;

  const isEquation = isCopula(verb) && complement.every(({ text }) => text === "set" || text === "to");
  const isSetting = isEquation && (verb?.text === "=" || namesSetting(before.slice(0, verbAt)));
  // "Now listens on port 443" may add a port, where "now has 7 engineers" gives the whole count.
  const isNewCount = isNews && (isEquation || complement.length === 0);
  const isSameAmount = Number.parseFloat(oldNumber) === Number.parseFloat(nextNumber) && !isVersion;
  const isSure =
    !isSameAmount && (isSetting || isNewCount) && unitsOf(old) === unitsOf(next) && isClearCut(pair);
  return isSure ? "denies" : "conflicts";
}
