import { extname } from "node:path";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import type { ImportItem } from "../../../operations/input/import.js";
import { withDistinctIds } from "../../distinct-ids.js";
import { placeOf } from "../../files.js";
import type { Reader } from "../../source.js";
import { isBlank } from "./cells.js";
import type { Layout } from "./columns.js";
import { DEEPEST_HEADER, findHeader, type Header, isExport, layoutOfHeader, repeatOf } from "./csv-header.js";
import { notUtf8, rowsOfFile } from "./csv-rows.js";
import { DateOrderSurvey } from "./date-order.js";
import { recordOfCells } from "./row.js";
import type { DateOrder } from "./times.js";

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

export const readCsv: Reader = async ({ path, kind, head }, { root, dateOrder }) => {
  const ending = extname(path).toLowerCase();
  const isNamedCsv = CSV_ENDINGS.includes(ending);
  if (kind !== "text" || !(isNamedCsv || PLAIN_ENDINGS.includes(ending)) || isBlank(head)) return undefined;
  const from = placeOf(path, root);
  // A NUL further down spoils only its row.
  if (isNamedCsv && /^.*\0/.test(head)) throw notUtf8(from);
  const header = findHeader(head, from);
  if (!isNamedCsv && !(header && header.known > 1)) return undefined;
  if (!header)
    throw new StilltrueError(
      "invalid",
      `${from} has no header in its first ${DEEPEST_HEADER} lines. Add a row that names the columns, one of them fact, memory, text or content.`,
    );
  const file = { path, from, header };
  const notices: Notice[] = [];
  if (header.hasTitle)
    notices.push({
      code: "title",
      message: `The header is at ${from}:${header.line}. What stands above it was not read.`,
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
    if (!cells?.slice(named).every(isBlank)) continue;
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
  const literal = isExport(file.header);
  const restore = (cell: string) => (literal ? cell.replace(GUARD, "") : cell.replaceAll("\r\n", "\n"));
  for await (const { place, cells, layout } of recordRowsOf(file)) {
    const error = cells && misfitOf(cells, file.header, survey);
    if (!cells || error) yield { place, error: error ?? STRAY_QUOTE };
    else
      yield recordOfCells(layout, cells.map(restore), {
        place,
        from: file.from,
        dateOrder: survey.dateOrder,
        literal,
      });
  }
}

function misfitOf(cells: string[], { names }: Header, { width }: Survey): string | undefined {
  if (cells.length > width || !cells.slice(names.length).every(isBlank))
    return `It has ${cells.length} cells, and the header has ${names.length}. Put a cell that holds the delimiter in quotes.`;
  // A footer or a comment must not pass for a fact.
  if (cells.length === 1 && names.length > 1)
    return `It has one cell, and the header has ${names.length}. Check its delimiters.`;
  return undefined;
}

async function* recordRowsOf({
  path,
  from,
  header,
}: CsvFile): AsyncGenerator<{ place: string; cells: string[] | undefined; layout: Layout }> {
  const isHeader = repeatOf(header);
  let layout = layoutOfHeader(header.names, `${from}:${header.line}`);
  for await (const { line, cells } of rowsOfFile(path, from, header.delimiter)) {
    if (line <= header.line || cells?.every(isBlank)) continue;
    const place = `${from}:${line}`;
    if (cells && isHeader(cells)) layout = layoutOfHeader(cells, place);
    else yield { place, cells, layout };
  }
}
