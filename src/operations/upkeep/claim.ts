import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { UpkeepNotes } from "../../model/bookkeeping.js";
import type { Reader, Storage } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { codeOf } from "../../util/errors.js";
import { MINUTE } from "../../util/time.js";

/** Longer than anything that keeps the process too busy to renew it, such as rebuilding a large file. */
const LEASE = 30 * MINUTE;
const RENEWED_AFTER = MINUTE;

/** `at` is the start by the store's clock, which a caller may set. Races are settled by the machine's. */
type LastUpkeep = UpkeepNotes["lastUpkeep"] & { endedAt?: number };

export type OtherRun = "already-running" | "already-done";

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function* otherRunIn(db: Reader, began: number): Work<OtherRun | undefined> {
  const now = Date.now();
  const claim = yield* db.note("upkeepClaim");
  // A killed run is noticed at once on its own machine. From any other, its lease must run out.
  if (claim && claim.until > now && (claim.host !== hostname() || isAlive(claim.pid)))
    return "already-running";
  const last: LastUpkeep | undefined = yield* db.note("lastUpkeep");
  const endedAt = last?.endedAt ?? 0;
  // An end in the future is that of a clock which has since been set back.
  return last?.failed.length === 0 && endedAt > began && endedAt <= now ? "already-done" : undefined;
}

/** One run's right to do the upkeep, among all processes on the store. */
export class UpkeepLock {
  readonly #run = randomUUID();
  #renewedAt = 0;
  #timer: NodeJS.Timeout | undefined;
  /** Another run took over, as after this machine slept past the lease. */
  isLost = false;

  constructor(private readonly storage: Storage) {}

  #lease() {
    return { run: this.#run, host: hostname(), pid: process.pid, until: Date.now() + LEASE };
  }

  /** Gives the reason to leave the work to another run, if there is one. */
  async take(began: number): Promise<OtherRun | undefined> {
    // The other run may hold the write lock for long, and a read does not wait for it.
    const seen = await this.storage.read((db) => otherRunIn(db, began));
    if (seen) return seen;
    const lease = this.#lease();
    const other = await this.storage.write(function* (db) {
      const found = yield* otherRunIn(db, began);
      if (!found) yield* db.saveNote("upkeepClaim", lease);
      return found;
    });
    if (other) return other;
    this.#renewedAt = Date.now();
    this.#timer = setInterval(() => this.renew(), RENEWED_AFTER / 2).unref();
    return undefined;
  }

  /** Cheap to call often, which a step must do if it leaves timers no turn. Never rejects. */
  async renew(): Promise<void> {
    if (!this.#timer || Date.now() - this.#renewedAt < RENEWED_AFTER) return;
    this.#renewedAt = Date.now();
    const lease = this.#lease();
    const renewal = this.storage.write(function* (db) {
      const isOurs = (yield* db.note("upkeepClaim"))?.run === lease.run;
      if (isOurs) yield* db.saveNote("upkeepClaim", lease);
      return isOurs;
    });
    // The lease outlasts many failed renewals, and the steps tell of a store that cannot be written.
    if (!(await renewal.catch(() => true))) this.isLost = true;
  }

  /** Notes the upkeep, if there was one, in the transaction that lets the next run in. */
  async release(upkeep?: UpkeepNotes["lastUpkeep"]): Promise<void> {
    clearInterval(this.#timer);
    const run = this.#run;
    await this.storage.write(function* (db) {
      if ((yield* db.note("upkeepClaim"))?.run === run) yield* db.saveNote("upkeepClaim", null);
      const last: LastUpkeep | undefined = upkeep && { ...upkeep, endedAt: Date.now() };
      if (last) yield* db.saveNote("lastUpkeep", last);
    });
  }
}
