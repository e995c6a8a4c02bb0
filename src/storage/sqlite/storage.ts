import { resolve } from "node:path";
import type { Database } from "better-sqlite3";
import { attempt } from "../../util/errors.js";
import { showPath } from "../../util/files.js";
import { startOfUtcDay } from "../../util/time.js";
import { markScrubbed, startScrub } from "../sql/bookkeeping.js";
import { toSqlTime } from "../sql/rows.js";
import { createWriter } from "../sql/writer.js";
import {
  type BulkRows,
  type Reader,
  refuseNewerFormat,
  type Storage,
  type WriteOptions,
  type Writer,
} from "../storage.js";
import type { Work } from "../work.js";
import { closeUntouched, connectSqlite } from "./connect.js";
import { asIndexes } from "./indexes.js";
import { BUSY_TIMEOUT, emptyLog, retryWhileBusy, WorkSign, withSign } from "./locks.js";
import { MIGRATIONS } from "./migrations.js";
import { asSql, finish, Statements } from "./statements.js";
import { TermIndex } from "./term-index.js";
import { VectorIndex } from "./vector-index.js";
import { WriteLine } from "./write-line.js";

/** The indexes, with all that they have cached of one state of the file. */
interface Session {
  /** Changes when the file is rebuilt by a scrub or replaced by a restore, in any process. */
  schemaVersion: number | undefined;
  index: TermIndex;
  vectors: VectorIndex;
  writer: Writer;
}

function startSession(sql: Statements, sign: WorkSign, schemaVersion?: number): Session {
  const index = new TermIndex(sql);
  const vectors = new VectorIndex(sql);
  const writer = createWriter(asSql(sql), asIndexes(index, vectors));
  function sweepIndexes() {
    sign.keepUp();
    return writer.sweepIndexes();
  }
  return { schemaVersion, index, vectors, writer: { ...writer, sweepIndexes } };
}

/** In bytes: about a thousand memories. */
const QUICK_TO_SCAN = 1_500_000;

class SqliteStorage implements Storage {
  readonly #sql: Statements;
  readonly #sign: WorkSign;
  readonly location: string;
  #session: Session;
  readonly #line: WriteLine;
  /** As the last transaction found it. */
  #format = MIGRATIONS.length;

  constructor(
    private readonly db: Database,
    private readonly lockTimeout: number,
  ) {
    this.#sign = new WorkSign(db);
    this.#sql = new Statements(db, this.#sign.beat);
    this.#session = startSession(this.#sql, this.#sign);
    this.#line = new WriteLine((body, since) =>
      retryWhileBusy(db.name, lockTimeout, () => this.#transact("IMMEDIATE", body), since),
    );
    this.location = db.memory ? ":memory:" : resolve(db.name);
  }

  #transact<Result>(mode: "DEFERRED" | "IMMEDIATE", body: () => Result): Result {
    this.#sql.run(`BEGIN ${mode}`);
    if (mode === "IMMEDIATE") this.#sign.start();
    try {
      // A newer stilltrue may have migrated the file since this process opened it.
      this.#format = this.#sql.values<number>("PRAGMA user_version")[0] ?? 0;
      refuseNewerFormat(showPath(this.db.name), this.#format, MIGRATIONS.length);
      const [schemaVersion] = this.#sql.values<number>("PRAGMA schema_version");
      if (schemaVersion !== this.#session.schemaVersion)
        this.#session = startSession(this.#sql, this.#sign, schemaVersion);
      const result = body();
      this.#session.index.flush();
      this.#sql.run("COMMIT");
      this.#session.vectors.endTransaction(true);
      return result;
    } catch (error) {
      this.#session.index.discard();
      this.#session.vectors.endTransaction(false);
      if (this.db.inTransaction) this.#sql.run("ROLLBACK");
      throw error;
    } finally {
      this.#sign.end();
    }
  }

  #writeAtOnce<Result>(body: () => Result): Promise<Result> {
    return retryWhileBusy(this.db.name, 0, () => {
      this.db.pragma("busy_timeout = 0");
      try {
        return this.#transact("IMMEDIATE", body);
      } finally {
        this.db.pragma(`busy_timeout = ${BUSY_TIMEOUT}`);
      }
    });
  }

  read<Result>(work: (db: Reader) => Work<Result>): Promise<Result> {
    // In WAL mode a read meets a lock only while another process recovers or closes the log.
    return retryWhileBusy(this.db.name, this.lockTimeout, () =>
      this.#transact("DEFERRED", () => finish(work(this.#session.writer))),
    );
  }

  write<Result>(work: (db: Writer) => Work<Result>, { wait = true }: WriteOptions = {}): Promise<Result> {
    const body = () => finish(work(this.#session.writer));
    return wait ? this.#line.add(body) : this.#writeAtOnce(body);
  }

  isSlowToScan(): boolean {
    const size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    // A file that is locked or damaged is for the work itself to report.
    const [bytes = 0] = attempt(() => this.#sql.values<number>(size)) ?? [];
    return bytes > QUICK_TO_SCAN;
  }

  async hold<Result>(mode: "read" | "write", use: (whole: BulkRows) => Promise<Result>): Promise<Result> {
    return (await import("./bulk.js")).holdForBulk(this.db, this.lockTimeout, mode, use);
  }

  markUsed(uses: ReadonlyMap<number, number>): Promise<void> {
    return this.#writeAtOnce(() => {
      for (const [seq, instant] of uses) {
        this.#sql.run(
          `UPDATE memory SET last_used_at = :at, days_used = days_used + coalesce(last_used_at < :morning, 1)
           WHERE seq = :seq AND (last_used_at IS NULL OR last_used_at < :at)`,
          { seq, at: toSqlTime(instant), morning: toSqlTime(startOfUtcDay(instant)) },
        );
      }
    });
  }

  async scrub(): Promise<void> {
    const erasures = await this.write(startScrub);
    // Secure deletion clears a deleted row, but not the copies of it that were left when pages split.
    // VACUUM needs as much free disk and memory as the store is large, and other writers wait meanwhile.
    await retryWhileBusy(this.db.name, this.lockTimeout, () =>
      withSign(this.db, () => this.db.exec("VACUUM")),
    );
    await emptyLog(this.db, this.lockTimeout);
    await this.write(() => markScrubbed(asSql(this.#sql), erasures));
  }

  async close(): Promise<void> {
    if (this.#format > MIGRATIONS.length) closeUntouched(this.db);
    else this.db.close();
  }
}

export async function openSqlite(path: string, lockTimeout: number): Promise<Storage> {
  const db = await retryWhileBusy(path, lockTimeout, () => connectSqlite(path));
  return new SqliteStorage(db, lockTimeout);
}
