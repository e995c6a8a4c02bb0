import type { EventRecord, MemoryRecord } from "../../model/record.js";
import { openRequest, statusOf } from "../../model/status.js";
import type { Reader, View } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { groupBy } from "../../util/maps.js";
import { scan } from "../reading/scan.js";

export interface Change {
  record: MemoryRecord;
  event: EventRecord;
}

/** Counts all that it is given, and keeps the latest few. */
export class Latest<Item> {
  items: Item[] = [];
  total = 0;

  constructor(
    private readonly limit: number,
    private readonly timeOf: (item: Item) => number,
  ) {}

  add(batch: readonly Item[]): void {
    this.total += batch.length;
    this.items = [...this.items, ...batch]
      .sort((a, b) => this.timeOf(b) - this.timeOf(a))
      .slice(0, this.limit);
  }

  section<Shown>(show: (item: Item) => Shown): { items: Shown[]; total: number } {
    return { items: this.items.map(show), total: this.total };
  }
}

type EventFinder = (record: MemoryRecord, events: EventRecord[], now: number) => EventRecord | undefined;

const last = (events: EventRecord[], wanted: string) => events.findLast(({ type }) => type === wanted);

/** The event that puts a memory in each list. What has been undone or decided since is no longer news. */
const EVENT_FOR = {
  added: (_, events) => events.find(({ type }) => type === "stored" || type === "approved"),
  held(record, events, now) {
    if (statusOf(record, now) === "pending") return last(events, "held");
    return openRequest(record, now) && last(events, "requested");
  },
  replaced: ({ state }, events) => (state === "superseded" ? last(events, state) : undefined),
  forgotten({ state }, events) {
    const event = state === "forgotten" ? last(events, state) : undefined;
    return event?.actor === "agent" ? event : undefined;
  },
} satisfies Record<string, EventFinder>;

type List = keyof typeof EVENT_FOR;

export function* changesSince(
  db: Reader,
  view: View,
  since: number,
  limit: number,
): Work<Record<List, Latest<Change>>> {
  const latest = () => new Latest<Change>(limit, ({ event }) => event.at);
  const lists = { added: latest(), held: latest(), replaced: latest(), forgotten: latest() };
  yield* scan(db, view, { status: "all", changedSince: since }, function* (page) {
    const histories = groupBy(yield* db.events(page), ({ memoryId }) => memoryId);
    for (const name of Object.keys(lists) as List[]) {
      const changes = page.flatMap((record) => {
        const event = EVENT_FOR[name](record, histories.get(record.id) ?? [], view.now);
        return event && event.at >= since ? [{ record, event }] : [];
      });
      lists[name].add(changes);
    }
  });
  return lists;
}
