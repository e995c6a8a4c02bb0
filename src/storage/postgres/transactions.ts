import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientBase, Pool, PoolClient, QueryResult } from "pg";
import { StilltrueError } from "../../model/errors.js";
import { refuseNewerFormat } from "../storage.js";
import { DriverFailure, explainFailure, fromDriver } from "./failures.js";
import { MIGRATIONS } from "./migrations.js";
import { clientBeside, STATEMENT_TIMEOUT, withClient } from "./pool.js";

// `lockTimeout` is meant for a lock that will never be released. While our own work holds it, such as a restore, an erasure
// or a migration, the wait goes on however long that takes.

/**
 * Only our own writers lock `write_turn`. One is at long work if it has the turn alone, or began a while ago.
 * It must be held up by nobody, and not have gone silent. Of another user's session only the locks can be seen.
 */
const AT_WORK = `SELECT FROM pg_locks JOIN pg_stat_activity session USING (pid)
  WHERE relation = to_regclass($1) AND datname = current_database() AND granted
    AND (mode = 'ExclusiveLock' OR mode = 'RowExclusiveLock' AND xact_start < now() - $2 * interval '1 ms')
    AND cardinality(pg_blocking_pids(pid)) = 0
    AND (state IS DISTINCT FROM 'idle in transaction' OR state_change > now() - $3 * interval '1 ms')`;

/** Longer than our own work ever leaves a transaction idle. */
export const SILENT_AFTER = 10_000;

const POLL = 50;
const SHORTEST_WORK = 100;
const LONGEST_WORK_UNSEEN = 1000;
/** Then the lock is tried again, since the work that is seen may not be what holds it. */
const LONGEST_WATCH = 60_000;

export interface Place {
  pool: Pool;
  location: string;
  /** Quoted, for `search_path`, and the store's own first. */
  schemas: string;
  lockTimeout: number;
}

type Watched = Omit<Place, "location">;

/** One watch serves all who wait on a pool, and leaves its connections to readers. */
const watches = new WeakMap<Pool, Promise<boolean>>();
const lastWork = new WeakMap<Pool, number>();

/** Gives whether there was work to wait for. It has its own connection, since waiting writers may hold all of the pool's. */
async function watch({ pool, schemas, lockTimeout }: Watched): Promise<boolean> {
  const age = Math.min(Math.max(lockTimeout / 2, SHORTEST_WORK), LONGEST_WORK_UNSEEN);
  const values = [`${schemas.split(", ")[0]}.write_turn`, age, SILENT_AFTER];
  const client = clientBeside(pool).on("error", () => {});
  const began = performance.now();
  try {
    await client.connect();
    while (performance.now() - began < LONGEST_WATCH && (await client.query(AT_WORK, values)).rowCount) {
      lastWork.set(pool, performance.now());
      await sleep(POLL);
    }
  } catch {
    // The caller has a failure of its own to tell.
  } finally {
    await client.end().catch(() => {});
    watches.delete(pool);
  }
  return (lastWork.get(pool) ?? 0) >= began;
}

/** One call's wait for locks. */
export class LockPatience {
  #hadLastTry = false;

  /** `since` is on the clock of `performance.now()`. */
  constructor(
    private readonly place: Watched,
    private readonly since = performance.now(),
  ) {}

  /** In milliseconds. */
  get left(): number {
    const { pool, lockTimeout } = this.place;
    return Math.max(this.since, lastWork.get(pool) ?? 0) + lockTimeout - performance.now();
  }

  /** Resolves once the work that others are waiting for has ended. */
  get turn(): Promise<unknown> | undefined {
    return watches.get(this.place.pool);
  }

  /** Whether to try again after this failure. If our own work caused it, that has ended by then. */
  async outlasts(error: unknown): Promise<boolean> {
    const { pool, lockTimeout } = this.place;
    if (!(error instanceof DriverFailure) || lockTimeout === 0) return false;
    const isPoolFull = error.message === "timeout exceeded when trying to connect";
    if (error.state !== "55P03" && !isPoolFull) return false;
    const watching = watches.get(pool) ?? watch(this.place);
    watches.set(pool, watching);
    if ((await watching) || this.left > 0) {
      this.#hadLastTry = false;
      return true;
    }
    // The work may have ended between the failure and the look.
    const triesAgain = !this.#hadLastTry && !isPoolFull;
    this.#hadLastTry = true;
    return triesAgain;
  }
}

/** A writer that has lost this many races has the others wait for it. */
const RACES_BEFORE_GOING_ALONE = 3;
const MOST_RACES = 8;
const BRIEF_WAIT = 20;
const LONGEST_PAUSE = 500;
/** A longer wait would end as a slow statement does, and not as a held lock. */
const LONGEST_LOCK_WAIT = STATEMENT_TIMEOUT - 5000;
const SHARE_THAT_DROPS_RECEIPTS = 0.002;

const BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
const BEGIN_WRITING = "BEGIN ISOLATION LEVEL SERIALIZABLE";

type Body<Result> = (client: PoolClient) => Promise<Result>;

/** All in the transaction, so that nothing is left on a connection that a pooler lends to others. */
export function settingsOf({ schemas }: Pick<Place, "schemas">, lockTimeout: number): string {
  return [
    `search_path = ${schemas}`,
    "TimeZone = 'UTC'",
    "DateStyle = 'ISO'",
    "jit = off",
    `lock_timeout = ${Math.max(1, Math.round(lockTimeout))}`,
    `statement_timeout = ${STATEMENT_TIMEOUT}`,
    `idle_in_transaction_session_timeout = ${STATEMENT_TIMEOUT}`,
  ]
    .map((setting) => `SET LOCAL ${setting}`)
    .join("; ");
}

/** One round trip. Gives the answer to the last of `statements`. Another server may have migrated since the last. */
export async function begin(
  client: PoolClient,
  place: Place,
  statements: string[],
): Promise<QueryResult | undefined> {
  const text = [...statements, "SELECT max(format) AS format FROM stilltrue_migration"].join("; ");
  const answers = [await fromDriver(client.query(text))].flat();
  refuseNewerFormat(place.location, answers.at(-1)?.rows[0].format, MIGRATIONS.length);
  return answers.at(-2);
}

const pauseAfter = (failures: number) => sleep(Math.random() * Math.min(LONGEST_PAUSE, 4 * 2 ** failures));

export async function readOnce<Result>(place: Place, body: Body<Result>): Promise<Result> {
  const patience = new LockPatience(place);
  for (let failures = 0; ; failures++) {
    try {
      return await withClient(place.pool, async (client) => {
        const settings = settingsOf(place, Math.min(place.lockTimeout, LONGEST_LOCK_WAIT));
        await begin(client, place, [BEGIN_READING, settings]);
        const result = await body(client);
        await fromDriver(client.query("COMMIT"));
        return result;
      });
    } catch (error) {
      // A migration that alters a table keeps readers out too.
      if (await patience.outlasts(error)) continue;
      const mayPass = error instanceof DriverFailure && (error.isOutage || error.isLostRace);
      // The first failure may be no more than a pooled connection that died while idle.
      if (!mayPass || (failures > 0 && patience.left <= 0)) throw explainFailure(error, place.location);
    }
    await pauseAfter(failures);
  }
}

/**
 * Commits at most once. The write's receipt is part of it, so when the answer to a commit is lost, the next try
 * finds out whether it took: it waits for the first to end, and then meets the receipt or not.
 * With no `patience` there is one try.
 */
export async function writeOnce<Result>(
  place: Place,
  patience: LockPatience | undefined,
  body: Body<Result>,
): Promise<Result> {
  const receipt = `INSERT INTO receipt (id) VALUES ('${randomUUID()}') ON CONFLICT DO NOTHING`;
  let inDoubt: { result: Result } | undefined;
  let races = 0;

  const attempt: Body<Result> = async (client) => {
    // LOCK takes no snapshot, so a writer that has waited for its turn sees all that came before.
    const turn = `LOCK write_turn IN ${races < RACES_BEFORE_GOING_ALONE ? "ROW EXCLUSIVE" : "EXCLUSIVE"} MODE`;
    const left = patience?.left ?? 0;
    const settings = settingsOf(place, Math.min(Math.max(BRIEF_WAIT, left), LONGEST_LOCK_WAIT));
    const entered = await begin(client, place, [BEGIN_WRITING, settings, turn, receipt]);
    if (inDoubt && entered?.rowCount === 0) {
      await fromDriver(client.query("ROLLBACK"));
      return inDoubt.result;
    }
    inDoubt = undefined;
    const result = await body(client);
    if (Math.random() < SHARE_THAT_DROPS_RECEIPTS)
      await fromDriver(client.query("DELETE FROM receipt WHERE at < now() - interval '1 day'"));
    inDoubt = { result };
    await fromDriver(client.query("COMMIT")).catch((error: DriverFailure) => {
      if (!error.isOutage) inDoubt = undefined;
      throw error;
    });
    return result;
  };

  for (let failures = 0; ; failures++) {
    await patience?.turn;
    try {
      return await withClient(place.pool, attempt);
    } catch (error) {
      if (!(error instanceof DriverFailure)) throw error;
      if (await patience?.outlasts(error)) continue;
      const hasTime = failures === 0 || (patience?.left ?? 0) > 0;
      const triesAgain =
        patience !== undefined && (error.isLostRace ? ++races < MOST_RACES : error.isOutage && hasTime);
      if (!triesAgain && inDoubt) {
        throw new StilltrueError(
          "unavailable",
          `The connection to ${place.location} was lost during the commit, so this may or may not be stored. Check before you repeat it.`,
          { cause: error.cause },
        );
      }
      if (!triesAgain) throw explainFailure(error, place.location);
    }
    await pauseAfter(failures);
  }
}

/** Takes no part in the serial order: it is harmless twice, and nothing decides by it at once. */
export async function markUsedAtOnce(place: Place, seqs: number[], times: string[]): Promise<void> {
  const marking = withClient(place.pool, async (client) => {
    const turn = "LOCK write_turn IN ROW EXCLUSIVE MODE";
    await begin(client, place, ["BEGIN ISOLATION LEVEL READ COMMITTED", settingsOf(place, BRIEF_WAIT), turn]);
    const update = `UPDATE memory SET last_used_at = used.at,
      days_used = days_used + coalesce(last_used_at < date_trunc('day', used.at, 'UTC'), true)::int
      FROM unnest($1::bigint[], $2::timestamptz[]) used (seq, at)
      WHERE memory.seq = used.seq AND (last_used_at IS NULL OR last_used_at < used.at)`;
    await fromDriver(client.query(update, [seqs, times]));
    await fromDriver(client.query("COMMIT"));
  });
  await marking.catch((error: unknown) => Promise.reject(explainFailure(error, place.location)));
}

/** The settings under which the shared SQL reads a store in these quoted schemas, with no limit on time. */
export function patientSettings(schemas: readonly (string | undefined)[], lockTimeout: number): string {
  return `${settingsOf({ schemas: schemas.filter(Boolean).join(", ") }, lockTimeout)};
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`;
}

/** Looks at one moment of the store in this schema, for as long as that takes. */
export async function inSnapshot<Result>(
  client: ClientBase,
  schema: string,
  lockTimeout: number,
  look: () => Promise<Result>,
): Promise<Result> {
  await fromDriver(client.query(`${BEGIN_READING}; ${patientSettings([`"${schema}"`], lockTimeout)}`));
  const result = await look();
  await fromDriver(client.query("COMMIT"));
  return result;
}

/** Runs migrations where `pg_temp` is first on the search path. Such tables are in no log, replica or dump. */
export async function migrateTemporary(client: ClientBase, migrations: readonly string[]): Promise<void> {
  // A temporary function is found only by its full name.
  for (const migration of migrations)
    await fromDriver(client.query(migration.replaceAll("EXECUTE FUNCTION ", "$&pg_temp.")));
}
