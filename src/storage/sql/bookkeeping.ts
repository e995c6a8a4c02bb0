import type { Erasure, ImportTie, TokenRecord } from "../../model/bookkeeping.js";
import type { Reader, Writer } from "../storage.js";
import type { Work } from "../work.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Sql } from "./sql.js";

/** Steps through the index from one key to the next, since thousands of erasures share one. */
const ERASURE_KEYS = `WITH RECURSIVE known (key) AS (
  SELECT min(key) FROM erasure
  UNION ALL SELECT (SELECT min(key) FROM erasure WHERE key > known.key) FROM known WHERE key IS NOT NULL
) SELECT key FROM known WHERE key IS NOT NULL`;

type ErasureRow = Pick<Erasure, "id" | "kind" | "key"> & {
  seq: number;
  at: string;
  length: number | null;
  hint: number;
};

export function erasureReader(
  sql: Sql,
): Pick<Reader, "erasures" | "erasureKeys" | "redactedSpans" | "erasedAs" | "unscrubbedErasures"> {
  const { oneOf, list, join } = sql.dialect;
  return {
    *erasures() {
      const rows = yield* sql.rows<ErasureRow>(
        "SELECT seq, id, at, kind, key, length, hint FROM erasure ORDER BY seq",
      );
      const erasures = new Map<number, Erasure>();
      for (const { seq, at, length, hint, ...erasure } of rows) {
        const span = length === null ? null : { length, hint };
        erasures.set(seq, { ...erasure, at: fromSqlTime(at), span, fingerprints: [] });
      }
      const digests = yield* sql.tuples<[number, string]>(
        "SELECT erasure, digest FROM fingerprint ORDER BY 1, 2",
      );
      for (const [seq, digest] of digests) erasures.get(seq)?.fingerprints.push(digest);
      return [...erasures.values()];
    },

    erasureKeys: () => sql.values(ERASURE_KEYS),

    redactedSpans: () => sql.rows("SELECT DISTINCT key, length, hint FROM erasure WHERE length IS NOT NULL"),

    erasedAs: (fingerprints) =>
      sql.values(
        `SELECT DISTINCT kind FROM fingerprint ${join} erasure ON seq = fingerprint.erasure WHERE digest ${oneOf("?")}`,
        [list(fingerprints)],
      ),

    unscrubbedErasures: () => sql.values("SELECT id FROM erasure WHERE scrubbed = 0"),
  };
}

export function* addErasure(sql: Sql, { id, at, kind, key, span, fingerprints }: Erasure): Work<void> {
  const [seq] = yield* sql.values<number>(
    "INSERT INTO erasure (id, at, kind, key, length, hint) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING seq",
    [id, toSqlTime(at), kind, key, span?.length ?? null, span?.hint ?? null],
  );
  if (seq === undefined) return;
  for (const digest of new Set(fingerprints))
    yield* sql.run("INSERT INTO fingerprint VALUES (?, ?)", [seq, digest]);
}

export function markScrubbed(sql: Sql, ids: readonly string[]): Work<unknown> {
  const { oneOf, list } = sql.dialect;
  return sql.run(`UPDATE erasure SET scrubbed = 1 WHERE id ${oneOf("?")}`, [list(ids)]);
}

/** Sweeps the indexes, and gives the erasures that are scrubbed once the database has cleared its free space. */
export function* startScrub(db: Writer) {
  yield* db.sweepIndexes();
  return yield* db.unscrubbedErasures();
}

const TIE_COLUMNS = 't.scope, t.origin, t.ref, t.memory_id AS "memoryId", t.version, t.state, t.successor';

export const INSERT_TIE =
  "INSERT INTO imported VALUES (:scope, :origin, :ref, :memoryId, :version, :state, :successor)";

export function importTieReader(sql: Sql): Pick<Reader, keyof Reader & `import${string}`> {
  const { oneOf, list, join, indexedBy } = sql.dialect;
  const ties = (where: string, values: unknown[]) =>
    sql.rows<ImportTie>(`SELECT ${TIE_COLUMNS} FROM imported t WHERE ${where}`, values);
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
        `SELECT ${TIE_COLUMNS}, next.memory_id AS "successorId" FROM imported t ${indexedBy("imported_with_successor")}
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

const SELECT_TOKENS = `SELECT id, hash, name, scope, actor, read_only AS "readOnly", metrics, service,
  created_at AS "createdAt", expires_at AS "expiresAt" FROM token`;

function toTokenRow(token: TokenRecord) {
  const { readOnly, createdAt, expiresAt } = token;
  return {
    ...token,
    readOnly: Number(readOnly),
    metrics: Number(token.metrics),
    service: Number(token.service),
    createdAt: toSqlTime(createdAt),
    expiresAt: expiresAt === null ? null : toSqlTime(expiresAt),
  };
}

type TokenRow = ReturnType<typeof toTokenRow>;

function tokenOf(row: TokenRow): TokenRecord {
  const { readOnly, createdAt, expiresAt } = row;
  return {
    ...row,
    readOnly: readOnly !== 0,
    metrics: row.metrics !== 0,
    service: row.service !== 0,
    createdAt: fromSqlTime(createdAt),
    expiresAt: expiresAt === null ? null : fromSqlTime(expiresAt),
  };
}

export function tokenReader(sql: Sql): Pick<Reader, "tokens" | "tokenWithHash"> {
  return {
    *tokens() {
      return (yield* sql.rows<TokenRow>(`${SELECT_TOKENS} ORDER BY rowid`)).map(tokenOf);
    },
    *tokenWithHash(hash) {
      return (yield* sql.rows<TokenRow>(`${SELECT_TOKENS} WHERE hash = ?`, [hash])).map(tokenOf)[0];
    },
  };
}

export function tokenWriter(sql: Sql): Pick<Writer, "addToken" | "deleteToken"> {
  return {
    *addToken(token) {
      yield* sql.run(
        `INSERT INTO token (id, hash, name, scope, actor, read_only, metrics, service, created_at, expires_at)
         VALUES (:id, :hash, :name, :scope, :actor, :readOnly, :metrics, :service, :createdAt, :expiresAt)`,
        toTokenRow(token),
      );
    },

    *deleteToken(id) {
      yield* sql.run("DELETE FROM token WHERE id = ?", [id]);
    },
  };
}
