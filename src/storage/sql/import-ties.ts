import type { ImportTie } from "../../model/import-tie.js";
import type { Reader, Writer } from "../storage.js";
import type { Sql } from "./sql.js";

const COLUMNS = 't.scope, t.origin, t.ref, t.memory_id AS "memoryId", t.version, t.state, t.successor';

export const INSERT_TIE =
  "INSERT INTO imported VALUES (:scope, :origin, :ref, :memoryId, :version, :state, :successor)";

export function importTieReader(sql: Sql): Pick<Reader, keyof Reader & `import${string}`> {
  const { oneOf, list, join, indexedBy } = sql.dialect;
  const ties = (where: string, values: unknown[]) =>
    sql.rows<ImportTie>(`SELECT ${COLUMNS} FROM imported t WHERE ${where}`, values);
  return {
    *importTie(...key) {
      return (yield* ties("scope = ? AND origin = ? AND ref = ?", key))[0];
    },
    importTiesOf: (memoryId) => ties("memory_id = ?", [memoryId]),
    importTiesSample: (memoryId, state, origin) =>
      origin === undefined
        ? ties("memory_id = ? AND state = ? LIMIT 2", [memoryId, state])
        : ties("memory_id = ? AND state = ? AND origin = ? LIMIT 2", [memoryId, state, origin]),
    importTiesFrom: (...key) => ties("scope = ? AND origin = ?", key),
    importRefsPresent: (origin) =>
      sql.values("SELECT ref FROM imported WHERE origin = ? AND state = 'present'", [origin]),
    importTiesPresent: (origin, refs) =>
      ties(`origin = ? AND state = 'present' AND ref ${oneOf("?")}`, [origin, list(refs)]),
    importOrigins: (scope) => sql.values("SELECT DISTINCT origin FROM imported WHERE scope = ?", [scope]),
    importSuccessions: (limit) =>
      sql.rows(
        `SELECT ${COLUMNS}, next.memory_id AS "successorId" FROM imported t ${indexedBy("imported_with_successor")}
         ${join} imported next ON (next.scope, next.origin, next.ref) = (t.scope, t.origin, t.successor)
         WHERE t.successor IS NOT NULL LIMIT +?`,
        [limit],
      ),
  };
}

export function importTieWriter(sql: Sql): Pick<Writer, "saveImportTie" | "deleteImportTie"> {
  return {
    *saveImportTie(tie) {
      yield* sql.run(
        `${INSERT_TIE} ON CONFLICT (scope, origin, ref)
         DO UPDATE SET memory_id = :memoryId, version = :version, state = :state, successor = :successor`,
        { ...tie },
      );
    },

    *deleteImportTie({ scope, origin, ref }) {
      yield* sql.run("DELETE FROM imported WHERE scope = ? AND origin = ? AND ref = ?", [scope, origin, ref]);
    },
  };
}
