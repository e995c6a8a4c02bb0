import { StilltrueError } from "../../../model/errors.js";
import { isBlank } from "./cells.js";
import { fieldOf, type Layout, layoutOf, plainName } from "./columns.js";
import { rowsOfText } from "./csv-rows.js";

export interface Header {
  line: number;
  names: string[];
  delimiter: string;
  /** How many of the names are those of fields. */
  known: number;
  /** Whether anything but Excel's `sep=` line stands above it. */
  hasTitle: boolean;
}

export const DEEPEST_HEADER = 50;

/** A tab comes first, so that a file of one column keeps its commas. */
const DELIMITERS = ["\t", ",", ";", "|"];
const SEP_LINE = /^"?sep=([^\r\n])"?[^\p{L}\p{N}\r\n]*[\r\n]/iu;
const NUMBER_OR_DATE = /^\d[\d\W]*$/;
const EXPORTED =
  "id fact subject key kind status source confidence pinned user project agent created_at confirmed_at expires_at superseded_by";

/** The first row that names a fact and another field. A title such as "Memory" counts only if there is none. */
export function findHeader(head: string, name: string): Header | undefined {
  const top = head.split(/\r\n?|\n/, DEEPEST_HEADER).join("\n");
  const stated = SEP_LINE.exec(head)?.[1];
  const candidates = (stated ? [stated] : DELIMITERS).flatMap((delimiter) =>
    rowsOfText(top, name, delimiter)
      .filter(({ line, cells }) => !(stated && line === 1) && !cells?.every(isBlank))
      .flatMap(({ line, cells: names = [] }, at) => {
        const fields = new Set(names.flatMap((cell) => fieldOf(cell) ?? []));
        const isHeader = fields.has("fact") && !names.some((cell) => NUMBER_OR_DATE.test(cell));
        return isHeader ? [{ line, names, delimiter, known: fields.size, hasTitle: at > 0 }] : [];
      }),
  );
  return candidates.sort(
    (a, b) => certainty(b) - certainty(a) || a.line - b.line || b.names.length - a.names.length,
  )[0];
}

function certainty({ known, names }: Header): number {
  return known > 1 ? 2 : names.filter((name) => !isBlank(name)).length > 1 ? 1 : 0;
}

/** A column with no name, or with one that is taken, goes by its number. */
export function layoutOfHeader(names: string[], place: string): Layout {
  const numbers = new Map<string, number>();
  const distinct = names.map((name, index) => {
    const earlier = numbers.get(plainName(name));
    if (earlier && fieldOf(name))
      throw new StilltrueError(
        "ambiguous",
        `${place}: columns ${earlier} and ${index + 1} are both named ${plainName(name)}. Rename one.`,
      );
    numbers.set(plainName(name), index + 1);
    return earlier || isBlank(name) ? `${name} column ${index + 1}`.trim() : name.trim();
  });
  return layoutOf(distinct);
}

/** Whether `stilltrue export` wrote the file, whose cells are then exactly what was stored. */
export function isExport({ names }: Header): boolean {
  const plain = names.map(plainName);
  return EXPORTED.split(" ").every((name) => plain.includes(plainName(name)));
}

/** Tells a header that comes again, as where files were joined, in any order of its columns. */
export function repeatOf({ names }: Header): (cells: string[]) => boolean {
  const spell = (cells: string[]) => cells.map(plainName).filter(Boolean).sort().join();
  const [known, spelling] = [new Set(names.map(plainName)).add(""), spell(names)];
  return (cells) => cells.every((cell) => known.has(plainName(cell))) && spell(cells) === spelling;
}
