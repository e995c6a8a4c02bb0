import type { Status } from "../../model/memory.js";
import type { Reader } from "../storage.js";
import { STATUS, selection } from "./selection.js";
import type { Sql } from "./sql.js";

export function countReader(sql: Sql): Pick<Reader, (keyof Reader & `count${string}`) | "topics"> {
  const { dialect } = sql;
  return {
    *count(view, filter) {
      const { from, parameters } = selection(dialect, view, filter);
      return (yield* sql.values<number>(`SELECT count(*) ${from}`, parameters))[0] ?? 0;
    },

    *countByStatus(view, scope) {
      const { from, parameters } = selection(dialect, view, { status: "all", scope });
      return Object.fromEntries(
        yield* sql.tuples<[Status, number]>(`SELECT ${STATUS}, count(*) ${from} GROUP BY 1`, parameters),
      );
    },

    countByScope(view, limit) {
      const { from, parameters } = selection(dialect, view, { status: "all" });
      return sql.rows(
        `SELECT m.scope, count(*) FILTER (WHERE ${STATUS} = 'live') AS live, count(*) AS total ${from}
         GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT :limit`,
        { ...parameters, limit },
      );
    },

    countByAge(view, filter, since) {
      const { from, parameters } = selection(dialect, view, filter);
      const column = since === "createdAt" ? "m.created_at" : "m.confirmed_at";
      return sql.rows(
        `SELECT CASE WHEN ${column} > :now THEN 0 ELSE ${dialect.daysFrom(column, ":now")} END AS days,
           count(*) AS count ${from} GROUP BY 1`,
        parameters,
      );
    },

    topics(view, limit) {
      const { from, parameters } = selection(dialect, view, { status: ["live"], pinned: false });
      return sql.rows(
        `SELECT coalesce(m.subject, m.key, m.kind) AS name, count(*) AS count ${from}
         GROUP BY 1 ORDER BY 2 DESC, max(m.seq) DESC LIMIT :limit`,
        { ...parameters, limit },
      );
    },
  };
}
