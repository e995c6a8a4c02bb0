import type { MemoryRecord, NewRecord } from "../../model/record.js";
import type { IndexEntry, Occasion, Writer } from "../storage.js";
import { ready } from "../work.js";
import { toChecksColumn } from "./checks-column.js";
import { attachDossier } from "./dossiers.js";
import { addErasure } from "./erasures.js";
import { importTieWriter } from "./import-ties.js";
import { toSnapshotColumn } from "./past.js";
import { createReader } from "./reader.js";
import { toRow, toSqlTime, toStandingRow } from "./rows.js";
import type { Statements } from "./statements.js";
import type { TermIndex } from "./term-index.js";
import { tokenWriter } from "./tokens.js";
import type { VectorIndex } from "./vector-index.js";

const DONE = undefined;

const HOLDING_TEXT = [
  "fact",
  "subject",
  "key",
  "source",
  "recheck",
  "recheck_on",
  "metadata",
  "checks",
  "proposal",
  "request",
  "instruction_like",
];

const insertInto = (columns: string[]) =>
  `INSERT INTO memory ("${columns.join('", "')}") VALUES (${columns.map(() => "?")})`;

export function createWriter(sql: Statements, index: TermIndex, vectors: VectorIndex): Writer {
  let insertSql: string | undefined;

  function addEvent(seq: number, { type, at, actor, reason }: Occasion, before: string | null): void {
    const values = [seq, type, toSqlTime(at), actor, reason, before];
    sql.run(
      "INSERT INTO event (memory_seq, type, at, actor, reason, before) VALUES (?, ?, ?, ?, ?, ?)",
      values,
    );
  }

  function insertRecord(record: NewRecord, { terms, textHash, frames, vector }: IndexEntry): MemoryRecord {
    const row = toRow(record);
    insertSql ??= insertInto([...Object.keys(row), "text_hash", "opening", "closing"]);
    const values: unknown[] = Object.values(row);
    values.push(textHash, frames.opening.key, frames.closing.key);
    const stored = Object.assign({ seq: 0 }, record);
    stored.seq = sql.run(insertSql, values);
    index.add(stored, terms);
    if (vector) vectors.add(stored, vector);
    return stored;
  }

  return {
    ...createReader(sql, index, vectors),

    insert(record, entry, occasion) {
      const stored = insertRecord(record, entry);
      addEvent(stored.seq, occasion, null);
      return ready(stored);
    },

    insertDossier(dossier, entry) {
      const stored = insertRecord(dossier.record, entry);
      attachDossier(sql, stored, dossier);
      return ready(stored);
    },

    update(before, after, occasion) {
      const row = toStandingRow(after);
      const { superseded_by: _unchanged, ...rest } = row;
      // A pointer set by hand may dangle, and writing it again would break the foreign key.
      const written = after.supersededBy === before.supersededBy ? rest : row;
      const assignments = Object.keys(written).map((column) => `${column} = ?`);
      sql.run(`UPDATE memory SET ${assignments} WHERE seq = ?`, [...Object.values(written), after.seq]);
      addEvent(
        after.seq,
        occasion,
        toSnapshotColumn({ ...before, confirmedAt: before.undated ? null : before.confirmedAt }),
      );
      return ready(DONE);
    },

    saveChecks({ seq, checks }) {
      sql.run("UPDATE memory SET checks = :checks WHERE seq = :seq AND checks IS NOT :checks", {
        seq,
        checks: toChecksColumn(checks),
      });
      return ready(DONE);
    },

    delete(record) {
      sql.run("DELETE FROM memory WHERE seq = ?", [record.seq]);
      index.remove(record);
      return ready(DONE);
    },

    rewrite(record, { terms, textHash, frames }, occasion) {
      const { seq } = record;
      const assignments = HOLDING_TEXT.map((column) => `${column} = :${column}`);
      sql.run(`UPDATE memory SET ${assignments} WHERE seq = :seq`, { ...toRow(record), seq });
      // Apart, since the trigger that the new words set off clears the hash.
      sql.run("UPDATE memory SET text_hash = ?, opening = ?, closing = ? WHERE seq = ?", [
        textHash,
        frames.opening.key,
        frames.closing.key,
        seq,
      ]);
      index.replace(record, terms);
      if (occasion) addEvent(seq, occasion, null);
      return ready(DONE);
    },

    rewriteReason({ seq }, before, after) {
      sql.run("UPDATE event SET reason = ? WHERE memory_seq = ? AND reason = ?", [after, seq, before]);
      return ready(DONE);
    },

    addErasure: (erasure) => ready(addErasure(sql, erasure)),

    sweepIndexes() {
      index.sweep();
      vectors.sweep();
      return ready(DONE);
    },

    link({ queuedId, otherId, kind, otherConfirmed }) {
      sql.run("DELETE FROM link WHERE queued_id = ? AND other_id = ?", [otherId, queuedId]);
      sql.run("REPLACE INTO link VALUES (?, ?, ?, ?)", [queuedId, otherId, kind, Number(otherConfirmed)]);
      return ready(DONE);
    },

    unlink({ queuedId, otherId }) {
      sql.run("UPDATE link SET kind = 'settled' WHERE queued_id = ? AND other_id = ?", [queuedId, otherId]);
      return ready(DONE);
    },

    saveVector(memory, vector) {
      const unchanged = "SELECT 1 FROM memory WHERE seq = :seq AND scope = :scope AND fact = :fact";
      if (sql.values(unchanged, { ...memory }).length > 0) vectors.add(memory, vector);
      return ready(DONE);
    },

    dropOtherVectors: (...query) => ready(vectors.dropOthers(...query)),

    ...importTieWriter(sql),
    ...tokenWriter(sql),

    pointTo({ seq }, successorId) {
      sql.run("UPDATE memory SET superseded_by = ? WHERE seq = ?", [successorId, seq]);
      return ready(DONE);
    },

    saveProject(project) {
      sql.run(
        `INSERT INTO project VALUES (:id, :root, :gitFolder, :remote, :firstCommit) ON CONFLICT (id)
         DO UPDATE SET root = :root, git_folder = :gitFolder, remote = :remote, first_commit = :firstCommit`,
        { ...project },
      );
      return ready(DONE);
    },

    deleteProject(id) {
      sql.run("DELETE FROM project WHERE id = ?", [id]);
      return ready(DONE);
    },

    saveNote(name, value) {
      sql.run("REPLACE INTO upkeep VALUES (?, ?)", [name, JSON.stringify(value)]);
      return ready(DONE);
    },
  };
}
