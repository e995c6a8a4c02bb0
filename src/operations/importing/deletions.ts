import type { ImportTie } from "../../model/import-tie.js";
import { fromScopeKey, lastingScope, type ScopeKey, sees, toScopeKey } from "../../model/scope.js";
import type { Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import type { ImportItem } from "../input/import.js";
import type { Call } from "../operation.js";
import { Ledger } from "../writing/ledger.js";
import { followsSource, retire } from "./admit.js";
import { digest } from "./arrival.js";
import { writeOrRehearse } from "./rehearse.js";

const BATCH_SIZE = 250;

/** Follows deletions in stores that stream, whoever owns the records. It holds the refs of the last import only. */
export class Deletions {
  /** By origin, what was there before and has not come again. */
  readonly #missing = new Map<string, Set<string>>();

  constructor(private readonly call: Call) {}

  async expect(from: string): Promise<void> {
    const origin = digest(from);
    this.#missing.set(origin, new Set(await this.call.storage.read((db) => db.importRefsPresent(origin))));
  }

  /** A record that is refused or passed over is still there. */
  see(item: ImportItem): void {
    if (this.#missing.size > 0) this.#missing.get(digest(item?.from))?.delete(digest(item?.ref));
  }

  /** Retires what did not come, and gives how many. */
  async follow(dryRun: boolean): Promise<number> {
    let removed = 0;
    for (const [origin, refs] of this.#missing) {
      if (refs.size === 0) continue;
      const ties = await this.call.storage.read((db) => db.importTiesPresent(origin, [...refs]));
      const own = ties.filter(({ scope }) => this.#reaches(scope));
      for (let at = 0; at < own.length; at += BATCH_SIZE) {
        const batch = own.slice(at, at + BATCH_SIZE);
        removed += await writeOrRehearse(this.call, dryRun, (db) => this.#retire(db, batch));
      }
    }
    return removed;
  }

  /** As an import writes: in the handle's scope, or one that an owner has narrowed. */
  #reaches(scope: ScopeKey): boolean {
    const handle = this.call.scope === "all" ? "shared" : lastingScope(this.call.scope);
    return handle !== undefined && sees(fromScopeKey(scope), toScopeKey(handle));
  }

  *#retire(db: Writer, ties: readonly ImportTie[]): Work<number> {
    let removed = 0;
    for (const tie of ties) {
      const record = yield* db.get(tie.memoryId);
      if (!record || !(yield* followsSource(db, record, tie))) {
        yield* db.deleteImportTie(tie);
        continue;
      }
      const ledger = new Ledger(db, { ...this.call, scope: fromScopeKey(tie.scope) });
      yield* retire(ledger, record, false, "deleted at its source");
      yield* db.saveImportTie({ ...tie, state: "removed" });
      removed++;
    }
    return removed;
  }
}
