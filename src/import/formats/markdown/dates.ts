import { MONTH } from "../../../model/time/names.js";

const DAY_OF_MONTH = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = String.raw`(?<![\w.-])(?<date>${[
  String.raw`(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?`,
  String.raw`20\d\d-(?:0\d|1[0-2])(?!-\d)`,
  String.raw`(?:${DAY_OF_MONTH} )?${MONTH}\.?(?: ${DAY_OF_MONTH})?,? \d{4}`,
  String.raw`Q[1-4] \d{4}`,
  String.raw`\d\d?[./-]\d\d?[./-]\d{4}`,
].join("|")})(?!\w)`;
const NOTED =
  "(?:last[ -])?(?:updated?|modified|reviewed|verified|confirmed|checked|noted|recorded|added|decided|written|stated)";

const AHEAD = String.raw`deadlines?|due|until|before|by|upcoming|milestones?|roadmap|schedule[ds]?|planned|targets?|expir\w+`;

const ANYWHERE = new RegExp(DATE, "i");
const SELF_DATING = [
  String.raw`^[^\p{L}\p{N}]{0,4}(?:Done: )?${DATE}(?:,? \d\d?:\d\d(?::\d\d)?)?(?:$|[:\])]| ?[—–|]| - )`,
  String.raw`\bas of ${DATE}`,
  String.raw`(?:^|[([;] ?|\. )(?:${NOTED}(?: on| in)?:?|date:) ${DATE}`,
  String.raw`^(?![^]*\d{4}\b[^]{0,500}[([]\S*\d{4}|[^]*\b(?:${AHEAD}|ends?|launch|will)\b)[^]*[([]${DATE}[)\]][.:]?$`,
].map((pattern) => new RegExp(pattern, "iu"));
const STAMP = new RegExp(
  String.raw`^\P{L}{0,4}(?:${NOTED}(?: on)?|date|as of|最終更新日?)[:：]? ?${DATE}[^\p{L}]{0,12}$`,
  "iu",
);
const LOOKS_AHEAD = new RegExp(String.raw`\b(?:${AHEAD})\b`, "i");

/** The date by which an entry dates itself. A date that it only speaks of is none. */
export function ownDate(text: string): string | undefined {
  if (!/\d{4}/.test(text)) return undefined;
  return SELF_DATING.map((form) => form.exec(text)?.groups?.date).find(Boolean);
}

/** The date of a line that says nothing else, such as "Last updated: 2026-03-02". */
export function stampedDate(text: string): string | undefined {
  return STAMP.exec(text)?.groups?.date;
}

/** The date in a heading, a file's name or a field. */
export function dateIn(title: string): string | undefined {
  return looksAhead(title) ? undefined : ANYWHERE.exec(title)?.groups?.date;
}

export function isOnlyDate(title: string): boolean {
  return ANYWHERE.test(title) && !/\p{L}/u.test(title.replace(ANYWHERE, "").replace(/\b\w{3,6}day\b/i, ""));
}

/** Whether dates beneath these words are when something is to happen. */
export function looksAhead(title: string): boolean {
  return LOOKS_AHEAD.test(title.replace(/\b(?:by|before)\b(?! .{0,14}\d{4})/gi, ""));
}
