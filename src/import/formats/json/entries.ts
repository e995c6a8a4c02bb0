import type { Notice } from "../../../model/memory.js";
import { type Fields, isFields } from "../../../util/json.js";
import { inSnakeCase } from "./fields.js";
import type { Tool } from "./tool.js";
import type { Values } from "./values.js";

/** What a file lists, out of its arrays and envelopes. */
export interface Entry {
  /** Undefined for a line that is not JSON. */
  value: unknown;
  place: string;
  /** The name of its list, if that is a part of a graph which need not hold facts. */
  aside?: string | undefined;
}

export const LISTS =
  "results data items memories facts edges entity_edges passages blocks notes records rows".split(" ");
const ASIDES = ["entities", "relations", "nodes", "episodes"];
const NEXT = ["next", "next_page", "next_cursor", "has_more"];

/** Pages in a list, each with a list of its own, in a reply's envelope. */
const MOST_LEVELS = 5;

/** What the envelopes of a file say of the pages that it lacks. */
export class Paging {
  #listed = 0;
  #total = 0;
  #goesOn = false;
  #ends = false;

  seeEnvelope(fields: Fields): void {
    const total = fields.count ?? fields.total_size;
    if (typeof total === "number") this.#total = Math.max(this.#total, total);
    if (NEXT.some((name) => fields[name])) this.#goesOn = true;
    else if (NEXT.some((name) => name in fields)) this.#ends = true;
  }

  seeRecord(): void {
    this.#listed++;
  }

  notice({ defaultLimit }: Tool): Notice | undefined {
    const incomplete = (message: string) => ({ code: "incomplete-listing", message });
    const rest = "Fetch the other pages and import them too. One file may hold them all.";
    if (this.#total > this.#listed)
      return incomplete(`The file holds ${this.#listed} of the listing's ${this.#total} records. ${rest}`);
    if (this.#ends) return undefined;
    if (this.#goesOn) return incomplete(`The listing goes on past the last page in this file. ${rest}`);
    if (this.#listed !== defaultLimit?.count) return undefined;
    return incomplete(
      `The file holds exactly ${this.#listed} records, the default limit, so there may be more. ${defaultLimit.advice}`,
    );
  }
}

export async function* entriesOf(
  values: Values,
  from: string,
  isRecord: (fields: Fields) => boolean,
  paging?: Paging,
): AsyncGenerator<Entry> {
  function* unwrap(value: unknown, level: number, aside?: string): Generator<Omit<Entry, "place">> {
    if (Array.isArray(value) && level < MOST_LEVELS) {
      for (const inner of value) yield* unwrap(inner, level + 1, aside);
      return;
    }
    const fields = isFields(value) && level < MOST_LEVELS && !isRecord(value) ? inSnakeCase(value) : {};
    const lists = [...LISTS, ...ASIDES].filter((name) => Array.isArray(fields[name]));
    if (lists.length === 0 || aside) return yield { value, aside };
    paging?.seeEnvelope(fields);
    for (const name of lists)
      yield* unwrap(fields[name], level + 1, ASIDES.includes(name) ? name : undefined);
  }

  let count = 0;
  for await (const top of values) {
    const start = top.line === undefined ? from : `${from}:${top.line}`;
    if (top.line !== undefined) count = 0;
    for (const entry of unwrap(top.value, 0)) {
      count++;
      yield { ...entry, place: entry.value === top.value && count === 1 ? start : `${start}, item ${count}` };
    }
  }
}
