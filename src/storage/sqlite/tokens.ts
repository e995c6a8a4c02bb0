import type { TokenRecord } from "../../model/token.js";
import type { Reader, Writer } from "../storage.js";
import { ready } from "../work.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Statements } from "./statements.js";

const SELECT = `SELECT id, hash, name, scope, actor, read_only AS readOnly, created_at AS createdAt,
  expires_at AS expiresAt FROM token`;

function toRow(token: TokenRecord) {
  const { readOnly, createdAt, expiresAt } = token;
  return {
    ...token,
    readOnly: Number(readOnly),
    createdAt: toSqlTime(createdAt),
    expiresAt: expiresAt === null ? null : toSqlTime(expiresAt),
  };
}

type TokenRow = ReturnType<typeof toRow>;

function fromRow(row: TokenRow): TokenRecord {
  const { readOnly, createdAt, expiresAt } = row;
  return {
    ...row,
    readOnly: readOnly !== 0,
    createdAt: fromSqlTime(createdAt),
    expiresAt: expiresAt === null ? null : fromSqlTime(expiresAt),
  };
}

export function tokenReader(sql: Statements): Pick<Reader, "tokens" | "tokenWithHash"> {
  return {
    tokens: () => ready(sql.rows<TokenRow>(`${SELECT} ORDER BY rowid`).map(fromRow)),
    tokenWithHash: (hash) => ready(sql.rows<TokenRow>(`${SELECT} WHERE hash = ?`, [hash]).map(fromRow)[0]),
  };
}

export function tokenWriter(sql: Statements): Pick<Writer, "addToken" | "deleteToken"> {
  return {
    addToken(token) {
      sql.run(
        "INSERT INTO token VALUES (:id, :hash, :name, :scope, :actor, :readOnly, :createdAt, :expiresAt)",
        toRow(token),
      );
      return ready(undefined);
    },

    deleteToken(id) {
      sql.run("DELETE FROM token WHERE id = ?", [id]);
      return ready(undefined);
    },
  };
}
