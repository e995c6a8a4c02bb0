import type { Link, MemoryRecord } from "../model/record.js";
import type { HandleScope } from "../model/scope.js";
import type { Writer } from "../storage/storage.js";
import { countIn } from "../util/collections.js";

const MOST_OF_ONE_CALLER = 200;
const MOST_DECISIONS = 2000;

/** One thing that a decision did, with what it takes to reverse it. */
export type Change =
  | { did: "insert"; after: MemoryRecord }
  | { did: "update"; before: MemoryRecord; after: MemoryRecord }
  | { did: "link"; link: Link; before: Link | undefined };

/** A writer that notes each change in `steps`. */
export function journalling(db: Writer, steps: Change[]): Writer {
  function* noteLink(link: Link) {
    const pair = [link.queuedId, link.otherId];
    const before = (yield* db.links(link.queuedId)).find(
      ({ queuedId, otherId }) => pair.includes(queuedId) && pair.includes(otherId),
    );
    steps.push({ did: "link", link, before });
  }
  return {
    ...db,
    *insert(...values) {
      const after = yield* db.insert(...values);
      steps.push({ did: "insert", after });
      return after;
    },
    *update(before, after, event) {
      yield* db.update(before, after, event);
      steps.push({ did: "update", before, after });
    },
    *link(link) {
      yield* noteLink(link);
      yield* db.link(link);
    },
    *unlink(link) {
      yield* noteLink(link);
      yield* db.unlink(link);
    },
  };
}

interface Caller {
  scope: HandleScope;
  remote?: { tokenId: string };
}

/** A user, by one token or at the store itself. */
function callerOf({ scope, remote }: Caller): string {
  return JSON.stringify([remote?.tokenId, typeof scope === "object" && (scope.user ?? false)]);
}

/** The latest decisions of each person, by the memory that each was about. They stay off the disk, where erasing would have to reach them. */
export class Journal {
  readonly #decisions: { caller: string; id: string; steps: Change[] }[] = [];

  add(by: Caller, id: string, steps: Change[]): void {
    this.#decisions.push({ caller: callerOf(by), id, steps });
    const counts = new Map<string, number>();
    for (const { caller } of this.#decisions) countIn(counts, caller);
    const most = Math.max(...counts.values());
    if (most <= MOST_OF_ONE_CALLER && this.#decisions.length <= MOST_DECISIONS) return;
    // Whoever has the most gives one up, so that a busy caller takes no other's undo away.
    const oldest = this.#decisions.findIndex(({ caller }) => counts.get(caller) === most);
    this.#decisions.splice(oldest, 1);
  }

  lastOn(by: Caller, id: string): Change[] | undefined {
    const caller = callerOf(by);
    return this.#decisions.findLast((decision) => decision.id === id && decision.caller === caller)?.steps;
  }

  remove(steps: Change[]): void {
    const at = this.#decisions.findIndex((decision) => decision.steps === steps);
    if (at !== -1) this.#decisions.splice(at, 1);
  }
}
