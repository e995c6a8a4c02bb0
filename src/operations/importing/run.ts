import { StilltrueError } from "../../model/errors.js";
import { fromScopeKey, toScopeKey } from "../../model/scope.js";
import type { Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import type { ImportItem } from "../input/import.js";
import type { Call } from "../operation.js";
import { Ledger } from "../writing/ledger.js";
import { prepareAll } from "../writing/prepare.js";
import { admit, isUnchanged } from "./admit.js";
import { type Arrival, arrivalOf, type Placing, scopeFor } from "./arrival.js";
import { followRemovals } from "./mirror.js";
import { writeOrRehearse } from "./rehearse.js";
import type { Outcome, Tally } from "./tally.js";

const HELD = "It reads like a command to the model, or claims a permission, so it waits for review.";

/** One import, from items to counts. */
export class ImportRun {
  /** A dry run rolls each batch back, and so must remember for itself what it would have stored. */
  readonly #rehearsed = new Set<number>();

  constructor(
    private readonly call: Call,
    private readonly options: Placing & { dryRun: boolean },
    private readonly tally: Tally,
  ) {}

  /** Gives nothing for an item that it has counted as skipped or failed. */
  receive(item: ImportItem): Arrival[] {
    const place = String(item?.place ?? `record ${this.tally.read + 1}`);
    try {
      if (item && typeof item === "object" && "error" in item)
        throw new StilltrueError("invalid", item.error);
      if (!(item && typeof item === "object" && "skipped" in item))
        return [arrivalOf(item, this.call, this.options)];
      this.tally.skip(place, item.skipped);
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      this.tally.fail({ place, code: error.code, message: error.message });
    }
    return [];
  }

  /** Before anything is written, so that an entry is not weighed against the one that it replaces. */
  async followRemovals(arrivals: readonly Arrival[], mirrors: (from: string) => boolean): Promise<void> {
    const { call, options } = this;
    const scope = toScopeKey(scopeFor(undefined, call.scope, options));
    const byOrigin = new Map<string, Arrival[]>();
    for (const origin of await call.storage.read((db) => db.importOrigins(scope)))
      if (mirrors(origin)) byOrigin.set(origin, []);
    for (const arrival of arrivals) byOrigin.get(arrival.tie.origin)?.push(arrival);
    const anywhere = new Set(arrivals.map(({ tie }) => tie.ref));
    for (const [origin, present] of byOrigin) {
      const follow = (db: Writer) =>
        followRemovals(new Ledger(db, call), { scope, origin }, present, anywhere);
      this.tally.remove(await writeOrRehearse(call, options.dryRun, follow));
    }
  }

  async write(batch: readonly Arrival[]): Promise<void> {
    const arrivals = await this.#prepare(batch);
    const outcomes = await writeOrRehearse(this.call, this.options.dryRun, (db) =>
      mapInOrder(arrivals, (arrival) => this.#tryAdmit(db, arrival)),
    );
    for (const [at, { place, draft, tie }] of arrivals.entries()) {
      const outcome = outcomes[at] ?? "duplicate";
      if (typeof outcome !== "string")
        this.tally.fail({ place, code: outcome.code, message: outcome.message });
      else this.tally.add(place, outcome, draft.record);
      if (outcome === "pending") this.tally.remark({ place, code: "held", message: HELD });
      if (outcome === "stored") for (const notice of draft.notices) this.tally.remark({ place, ...notice });
      if (this.options.dryRun && tie.state === "present") this.#rehearsed.add(draft.entry.textHash);
    }
  }

  /** Only what may be served is worth the time of the model and the checks. */
  async #prepare(batch: readonly Arrival[]): Promise<Arrival[]> {
    const known = await this.call.storage.read((db) =>
      mapInOrder(batch, ({ tie }) => db.importTie(tie.scope, tie.origin, tie.ref)),
    );
    const fresh = batch.filter((one, at) => one.tie.state === "present" && !isUnchanged(one, known[at]));
    const drafts = await prepareAll(
      this.call,
      fresh.map(({ draft }) => draft),
    );
    const prepared = new Map(fresh.map((arrival, at) => [arrival, drafts[at]]));
    return batch.map((arrival) => ({ ...arrival, draft: prepared.get(arrival) ?? arrival.draft }));
  }

  /** This one refusal comes before anything of the record is written, so the rest of the batch can go on. */
  *#tryAdmit(db: Writer, arrival: Arrival): Work<Outcome | StilltrueError> {
    const { draft, tie } = arrival;
    if (tie.state === "present" && this.#rehearsed.has(draft.entry.textHash)) return "duplicate";
    try {
      return yield* admit(new Ledger(db, { ...this.call, scope: fromScopeKey(tie.scope) }), arrival);
    } catch (error) {
      if (error instanceof StilltrueError && error.code === "erased") return error;
      throw error;
    }
  }
}
