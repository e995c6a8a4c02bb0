import type { ImportTie } from "../../model/import-tie.js";
import type { Reader, Writer } from "../storage.js";
import { ready } from "../work.js";
import type { Statements } from "./statements.js";

const COLUMNS = "t.scope, t.origin, t.ref, t.memory_id AS memoryId, t.version, t.state, t.successor";

export function importTieReader(sql: Statements): Pick<Reader, keyof Reader & `import${string}`> {
  const ties = (where: string, values: string[]) =>
    sql.rows<ImportTie>(`SELECT ${COLUMNS} FROM imported t WHERE ${where}`, values);
  return {
    importTie: (...key) => ready(ties("scope = ? AND origin = ? AND ref = ?", key)[0]),
    importTiesOf: (memoryId) => ready(ties("memory_id = ?", [memoryId])),
    importTiesFrom: (...key) => ready(ties("scope = ? AND origin = ?", key)),
    importRefsPresent: (origin) =>
      ready(sql.values("SELECT ref FROM imported WHERE origin = ? AND state = 'present'", [origin])),
    importTiesPresent: (origin, refs) =>
      ready(
        ties("origin = ? AND state = 'present' AND ref IN (SELECT value FROM json_each(?))", [
          origin,
          JSON.stringify(refs),
        ]),
      ),
    importOrigins: (scope) =>
      ready(sql.values("SELECT DISTINCT origin FROM imported WHERE scope = ?", [scope])),
    importSuccessions: (limit) =>
      ready(
        sql.rows(
          `SELECT ${COLUMNS}, next.memory_id AS successorId FROM imported t INDEXED BY imported_with_successor
           CROSS JOIN imported next ON (next.scope, next.origin, next.ref) = (t.scope, t.origin, t.successor)
           WHERE t.successor IS NOT NULL LIMIT +?`,
          [limit],
        ),
      ),
  };
}

export function importTieWriter(sql: Statements): Pick<Writer, "saveImportTie" | "deleteImportTie"> {
  return {
    saveImportTie(tie) {
      sql.run(
        "REPLACE INTO imported VALUES (:scope, :origin, :ref, :memoryId, :version, :state, :successor)",
        {
          ...tie,
        },
      );
      return ready(undefined);
    },

    deleteImportTie({ scope, origin, ref }) {
      sql.run("DELETE FROM imported WHERE scope = ? AND origin = ? AND ref = ?", [scope, origin, ref]);
      return ready(undefined);
    },
  };
}
