import { extname } from "node:path";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import { unlessGarbled } from "../../../operations/transfer/import-items.js";
import type { ImportItem } from "../../../operations/transfer/import-records.js";
import type { DateOrder } from "../../../text/dates/written.js";
import { type FormatReader, invalid, placeOf, withDistinctIds } from "../source.js";
import { fieldNamed, isBlankCell, type Layout, layoutOf, plainName } from "./columns.js";
import { type CsvRow, rowsOfFile, rowsOfText } from "./csv-rows.js";
import { recordOfCells } from "./rows.js";
import { DateOrderSurvey } from "./times.js";

interface Header {
  line: number;
  names: string[];
  delimiter: string;
  /** How many of the names are those of fields. */
  known: number;
  /** Whether anything but Excel's `sep=` line stands above it. */
  hasTitle: boolean;
}

const DEEPEST_HEADER = 50;

/** A tab comes first, so that a file of one column keeps its commas. */
const DELIMITERS = ["\t", ",", ";", "|"];
const SEP_LINE = /^"?sep=([^\r\n])"?[^\p{L}\p{N}\r\n]*[\r\n]/iu;
const NUMBER_OR_DATE = /^\d[\d\W]*$/;
const EXPORTED =
  "id fact subject key kind status source confidence pinned user project agent created_at confirmed_at expires_at superseded_by";

/** The first row that names a fact and another field. A title such as "Memory" counts only if there is none. */
function findHeader(head: string, name: string): Header | undefined {
  const top = head.split(/\r\n?|\n/, DEEPEST_HEADER).join("\n");
  const stated = SEP_LINE.exec(head)?.[1];
  const candidates = (stated ? [stated] : DELIMITERS).flatMap((delimiter) =>
    rowsOfText(top, name, delimiter)
      .filter(({ line, cells }) => !(stated && line === 1) && !cells?.every(isBlankCell))
      .flatMap(({ line, cells: names = [] }, at) => {
        const fields = new Set(names.flatMap((cell) => fieldNamed(cell) ?? []));
        const isHeader = fields.has("fact") && !names.some((cell) => NUMBER_OR_DATE.test(cell));
        return isHeader ? [{ line, names, delimiter, known: fields.size, hasTitle: at > 0 }] : [];
      }),
  );
  return candidates.sort(
    (a, b) => certainty(b) - certainty(a) || a.line - b.line || b.names.length - a.names.length,
  )[0];
}

function certainty({ known, names }: Header): number {
  return known > 1 ? 2 : names.filter((name) => !isBlankCell(name)).length > 1 ? 1 : 0;
}

/** A column with no name, or with one that is taken, goes by its number. */
function layoutOfHeader(names: string[], place: string): Layout {
  const numbers = new Map<string, number>();
  const distinct = names.map((name, index) => {
    const earlier = numbers.get(plainName(name));
    if (earlier && fieldNamed(name))
      throw new StilltrueError(
        "ambiguous",
        `${place}: columns ${earlier} and ${index + 1} are both named ${plainName(name)}. Rename one.`,
      );
    numbers.set(plainName(name), index + 1);
    return earlier || isBlankCell(name) ? `${name} column ${index + 1}`.trim() : name.trim();
  });
  return layoutOf(distinct);
}

/** Whether `stilltrue export` wrote the file, whose cells are then exactly what was stored. */
function isExport({ names }: Header): boolean {
  const plain = names.map(plainName);
  return EXPORTED.split(" ").every((name) => plain.includes(plainName(name)));
}

/** Tells a header that comes again, as where files were joined, in any order of its columns. */
function repeatOf({ names }: Header): (cells: string[]) => boolean {
  const spell = (cells: string[]) => cells.map(plainName).filter(Boolean).sort().join();
  const [known, spelling] = [new Set(names.map(plainName)).add(""), spell(names)];
  return (cells) => cells.every((cell) => known.has(plainName(cell))) && spell(cells) === spelling;
}

const CSV_ENDINGS = [".csv", ".tsv", ".tab"];
const PLAIN_ENDINGS = [".txt", ""];
/** The apostrophe that keeps a spreadsheet from taking exported text for a formula. */
const GUARD = /^'(?=[=+\-@'\t\r])/;
const STRAY_QUOTE =
  'It has a stray quote ("). Put the whole cell in quotes, and write each quote inside it twice.';

interface CsvFile {
  path: string;
  from: string;
  header: Header;
}

/** What must be known of the whole file before its first row can be read. */
interface Survey {
  total: number;
  dateOrder: DateOrder | undefined;
  /** The most cells that a row may have. It exceeds the header's where every row ends in a delimiter. */
  width: number;
}

export const readCsv: FormatReader = async ({ path, kind, head }, { root, dateOrder }) => {
  const ending = extname(path).toLowerCase();
  const isNamedCsv = CSV_ENDINGS.includes(ending);
  if (kind !== "text" || !(isNamedCsv || PLAIN_ENDINGS.includes(ending)) || isBlankCell(head))
    return undefined;
  const from = placeOf(path, root);
  const header = findHeader(head, from);
  if (!isNamedCsv && !(header && header.known > 1)) return undefined;
  // A NUL further down spoils only its row.
  if (isNamedCsv && /^.*\0/.test(head))
    throw invalid(`${from} is not UTF-8 text. Save the file again as "CSV UTF-8".`);
  if (!header)
    throw invalid(
      `${from} has no header in its first ${DEEPEST_HEADER} lines. Add a row that names the columns, one of them fact, memory, text or content.`,
    );
  const file = { path, from, header };
  const notices: Notice[] = [];
  if (header.hasTitle)
    notices.push({
      code: "title",
      message: `The header is at ${from}:${header.line}. The lines above it were not read.`,
    });
  const survey = await surveyOf(file, dateOrder, notices);
  return {
    format: "csv",
    files: [path],
    total: survey.total,
    notices,
    items: () => withDistinctIds(itemsOf(file, survey)),
  };
};

async function surveyOf(file: CsvFile, given: DateOrder | undefined, notices: Notice[]): Promise<Survey> {
  const dates = new DateOrderSurvey();
  const named = file.header.names.length;
  let [total, fitting, overlong] = [0, 0, 0];
  let narrowest = Number.POSITIVE_INFINITY;
  for await (const { place, cells, layout } of recordRowsOf(file)) {
    total++;
    if (!cells?.slice(named).every(isBlankCell)) continue;
    dates.see(layout, cells, place);
    if (cells.length > named) {
      overlong++;
      narrowest = Math.min(narrowest, cells.length);
    } else if (cells.length > 1) fitting++;
  }
  // One row that is too long has more likely an unquoted delimiter, which pushed an empty cell out.
  const width = overlong > 1 && fitting === 0 ? narrowest : named;
  return { total, width, dateOrder: dates.settle(given, notices) };
}

async function* itemsOf(file: CsvFile, survey: Survey): AsyncGenerator<ImportItem> {
  const { from } = file;
  const { dateOrder } = survey;
  const literal = isExport(file.header);
  const restore = (cell: string) => (literal ? cell.replace(GUARD, "") : cell.replaceAll("\r\n", "\n"));
  for await (const { place, cells, layout } of recordRowsOf(file)) {
    const error = cells && misfitOf(cells, file.header, survey);
    if (!cells || error) yield { place, error: error ?? STRAY_QUOTE };
    else {
      const item = recordOfCells(layout, cells.map(restore), { place, from, dateOrder, literal });
      yield literal ? item : unlessGarbled(item);
    }
  }
}

function misfitOf(cells: string[], { names }: Header, { width }: Survey): string | undefined {
  if (cells.length > width || !cells.slice(names.length).every(isBlankCell))
    return `It has ${cells.length} cells, and the header has ${names.length}. Put a cell that contains the delimiter in quotes.`;
  // A footer or a comment must not pass for a fact.
  if (cells.length === 1 && names.length > 1)
    return `It has one cell, and the header has ${names.length}. Check its delimiters.`;
  return undefined;
}

type RecordRow = { place: string; cells: CsvRow["cells"]; layout: Layout };

async function* recordRowsOf({ path, from, header }: CsvFile): AsyncGenerator<RecordRow> {
  const isHeader = repeatOf(header);
  let layout = layoutOfHeader(header.names, `${from}:${header.line}`);
  for await (const { line, cells } of rowsOfFile(path, from, header.delimiter)) {
    if (line <= header.line || cells?.every(isBlankCell)) continue;
    const place = `${from}:${line}`;
    if (cells && isHeader(cells)) layout = layoutOfHeader(cells, place);
    else yield { place, cells, layout };
  }
}
