import { createHash } from "node:crypto";
import type { Row } from "../../storage/sql/tables.js";

/** The number and the digest of a table's rows, which are the same in either database. */
export class RowTally {
  count = 0;
  readonly #hash = createHash("sha256");

  add(rows: readonly Row[]): void {
    const columns = Object.keys(rows[0] ?? {}).sort();
    const shown = (value: unknown) => (Buffer.isBuffer(value) ? value.toString("base64") : value);
    for (const row of rows) this.#hash.update(JSON.stringify(columns.map((column) => shown(row[column]))));
    this.count += rows.length;
  }

  get digest(): string {
    return this.#hash.copy().digest("hex");
  }
}
