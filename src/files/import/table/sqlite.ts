import type Database from "better-sqlite3";
import type { ImportItem } from "../../../operations/transfer/import-records.js";
import { UNREAD_CHARACTER } from "../../../util/encoding.js";
import { withSqliteCopy } from "../first-look.js";
import { type FormatReader, type ImportSource, invalid, placeOf, withDistinctIds } from "../source.js";
import { fieldNamed, type Layout, layoutOf } from "./columns.js";
import { recordOfCells } from "./rows.js";
import { DateOrderSurvey } from "./times.js";

const TABLES = ["memory", "memories"];
const SHOWN_ID = /^[\w.:-]{1,64}$/;

export const readSqliteTable: FormatReader = ({ path, tables }, { root, dateOrder: given }) => {
  const from = placeOf(path, root);
  if (tables.stilltrue_migration)
    throw invalid(
      `${from} is a stilltrue store. To copy its memories, import what "stilltrue export --all --db FILE" writes. To go back to it, use "stilltrue backup restore".`,
    );
  const present = TABLES.filter((name) => tables[name]);
  if (present.length === 0) return undefined;
  const table = present.find((name) => tables[name]?.some((column) => fieldNamed(column) === "fact"));
  if (!table)
    throw invalid(
      `The table ${present[0]} in ${from} has no column named fact, memory, text or content. Rename the one that holds the facts.`,
    );
  const source: ImportSource = {
    format: "sqlite",
    files: [path],
    notices: [],
    items: () => withDistinctIds(withSqliteCopy(path, itemsOf)),
  };
  return source;

  function* itemsOf(db: Database.Database): Generator<ImportItem> {
    const select = db.prepare<[], unknown[]>(`SELECT * FROM ${table}`).raw().safeIntegers();
    const names = select.columns().map(({ name }) => name);
    const layout = layoutOf(names);
    const dates = new DateOrderSurvey();
    let total = 0;
    for (const cells of select.iterate()) dates.see(layout, cells, placeOfRow(from, layout, cells, ++total));
    const dateOrder = dates.settle(given, source.notices);
    source.total = total;
    let number = 0;
    for (const cells of select.iterate()) {
      const place = placeOfRow(from, layout, cells, ++number);
      const garbled =
        names[cells.findIndex((cell) => typeof cell === "string" && cell.includes(UNREAD_CHARACTER))];
      if (garbled) yield { place, error: `${garbled} has bytes that are not UTF-8 text.` };
      else yield recordOfCells(layout, cells, { place, from, dateOrder });
    }
  }
};

function placeOfRow(from: string, { fields }: Layout, cells: unknown[], number: number): string {
  const id = fields.id && cells[fields.id.index];
  const isShown = typeof id === "bigint" || (typeof id === "string" && SHOWN_ID.test(id));
  return isShown ? `${from}, id ${id}` : `${from}, row ${number}`;
}
