import { createReadStream } from "node:fs";
import { CsvError, type Options, parse } from "csv-parse/sync";
import { decodeStream } from "../../../util/encoding.js";
import { invalid } from "../source.js";

/** A row with the line that it starts on. It has no cells if a stray quote makes it unreadable. */
export interface CsvRow {
  line: number;
  cells: string[] | undefined;
}

const LONGEST_ROW = 1024 * 1024;
const PARSING: Options = { record_delimiter: ["\r\n", "\n", "\r"], bom: true, relax_column_count: true };
const LINE_END = /\r\n?|\n/g;

export async function* rowsOfFile(path: string, name: string, delimiter: string): AsyncGenerator<CsvRow> {
  const splitter = new RowSplitter(name, delimiter);
  for await (const text of decodeStream(createReadStream(path))) yield* splitter.add(Buffer.from(text));
  yield* splitter.end();
}

export function rowsOfText(text: string, name: string, delimiter: string): CsvRow[] {
  const splitter = new RowSplitter(name, delimiter);
  return [...splitter.add(Buffer.from(text)), ...splitter.end()];
}

/**
 * After a stray quote, a parser takes the rows that follow for the rest of one cell. So the bytes of an unfinished
 * row are kept, and if it proves bad, parsing starts afresh on its second line.
 */
class RowSplitter {
  #unread = Buffer.alloc(0);
  #line = 1;
  readonly #options: Options;

  constructor(
    private readonly name: string,
    delimiter: string,
  ) {
    this.#options = { ...PARSING, delimiter };
  }

  *add(chunk: Buffer): Generator<CsvRow> {
    const bytes = Buffer.concat([this.#unread, chunk]);
    // A CR at the very end may be half of a CRLF.
    const wholeLines = Math.max(bytes.lastIndexOf("\n"), bytes.subarray(0, -1).lastIndexOf("\r")) + 1;
    const taken = yield* this.#split(bytes.subarray(0, wholeLines), false);
    this.#unread = bytes.subarray(taken);
    if (bytes.length - wholeLines > LONGEST_ROW)
      throw invalid(`${this.name}:${this.#line} is over 1 MB, the limit for a row.`);
  }

  *end(): Generator<CsvRow> {
    yield* this.#split(this.#unread, true);
  }

  /** Returns how many bytes it took. */
  *#split(bytes: Buffer, isLast: boolean): Generator<CsvRow, number> {
    // One character to a byte, so that the parser's offsets apply.
    const text = bytes.toString("latin1");
    let taken = 0;
    const take = (end: number, cells: CsvRow["cells"]): CsvRow => {
      const row = { line: this.#line, cells };
      this.#line += text.slice(taken, end).match(LINE_END)?.length ?? 0;
      taken = end;
      return row;
    };
    while (taken < bytes.length) {
      const start = taken;
      const { rows, fault } = parseUntilFault(bytes.subarray(start), { ...this.#options, trim: true });
      for (const { end, cells } of rows) yield take(start + end, cells);
      if (!fault) return bytes.length;
      if (fault === "CSV_QUOTE_NOT_CLOSED" && !isLast && bytes.length - taken <= LONGEST_ROW) break;
      const end = endOfLine(text, taken);
      yield take(end, this.#readAsTyped(bytes.subarray(taken, end)));
    }
    return taken;
  }

  /** People leave a cell such as `Call it "beta" for now` unquoted. Its meaning is plain if its quotes pair up. */
  #readAsTyped(line: Buffer): CsvRow["cells"] {
    const cells = parseUntilFault(line, { ...this.#options, ltrim: true, relax_quotes: true }).rows[0]?.cells;
    const isPlain = (cell: string) => cell.split('"').length % 2 === 1 && !/^".*"$/.test(cell.trim());
    return cells?.every(isPlain) ? cells : undefined;
  }
}

function endOfLine(text: string, from: number): number {
  const lineEnd = new RegExp(LINE_END);
  lineEnd.lastIndex = from;
  return lineEnd.test(text) ? lineEnd.lastIndex : text.length;
}

function parseUntilFault(bytes: Buffer, options: Options) {
  const rows: { end: number; cells: string[] }[] = [];
  try {
    parse(bytes, { ...options, on_record: (cells, info) => void rows.push({ end: info.bytes, cells }) });
    return { rows };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, fault: error.code };
  }
}
