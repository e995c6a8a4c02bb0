import { DateTime } from "luxon";
import { filled, isEmpty } from "../../../operations/transfer/import-items.js";
import type { ImportItem, ImportRecord } from "../../../operations/transfer/import-records.js";
import { type Fields, isFields } from "../../../util/json.js";

/**
 * One item of `get_all`. Python and REST spell its fields in snake case, and TypeScript some or all in camel case.
 * The hosted platform's fields are built to its description, and are not tested on its answer.
 */
export type Mem0Memory = Fields & { id: string; memory: unknown };

const MARKS = ["hash", "created_at", "user_id", "agent_id", "run_id", "app_id"];
/** A run or a session is not an owner, or its memories would be seen from no other. */
const KEPT_AS_METADATA = ["run_id", "session_id", "actor_id", "role", "attributed_to", "categories"];
const DAY = /^\d{4}-\d\d-\d\d$/;
const WITH_OFFSET = /T.+(?:Z|[+-]\d\d:?\d\d)$/;

function fieldOf(fields: Fields, name: string): unknown {
  const value = fields[name] ?? fields[name.replace(/_(.)/, (_, letter: string) => letter.toUpperCase())];
  return isEmpty(value) ? undefined : value;
}

/** What is of the wrong type stays wrong, so that the import names the field and does not drop it. */
function textOf(value: unknown): string | undefined {
  return (typeof value === "number" ? String(value) : value) as string | undefined;
}

/** mem0 writes every time with its offset. Any other was put there by its user, and is read as typed. */
export function mem0TimeOf(value: unknown): Date | string | undefined {
  if (isEmpty(value)) return undefined;
  const time = typeof value === "string" && WITH_OFFSET.test(value) ? DateTime.fromISO(value) : undefined;
  return time?.isValid ? time.toJSDate() : textOf(value);
}

/** mem0 serves a memory through the whole of its last day, in UTC. */
function expiryOf(value: unknown): Date | string | undefined {
  return mem0TimeOf(typeof value === "string" && DAY.test(value) ? `${value}T23:59:59.999Z` : value);
}

export function isMem0Memory(value: unknown): value is Mem0Memory {
  if (!isFields(value) || typeof value.id !== "string" || !("memory" in value)) return false;
  return MARKS.some((name) => fieldOf(value, name) !== undefined);
}

/** Its `ref` is mem0's id, which an update leaves as it is. */
export function fromMem0Memory(item: Mem0Memory, at: Pick<ImportRecord, "from" | "place">): ImportItem {
  if (typeof item.memory !== "string") return { ...at, ref: item.id, error: "It has no text." };
  const field = (name: string) => fieldOf(item, name);
  const own: Fields = isFields(item.metadata) ? item.metadata : filled({ metadata: item.metadata });
  // The TypeScript library leaves the expiry among the user's metadata.
  const { expiration_date: expiryInMetadata, ...rest } = own;
  const metadata = {
    ...rest,
    ...filled(Object.fromEntries(KEPT_AS_METADATA.map((name) => [name, field(name)]))),
  };
  const replacedBy = textOf(field("replaced_by"));
  return {
    ...at,
    fact: item.memory,
    ...filled({
      ref: item.id,
      owner: filled({
        user: textOf(field("user_id")),
        project: textOf(field("app_id")),
        agent: textOf(field("agent_id")),
      }),
      createdAt: mem0TimeOf(field("created_at")),
      confirmedAt: mem0TimeOf(field("updated_at")),
      expires: expiryOf(field("expiration_date") ?? expiryInMetadata),
      retired: replacedBy === undefined ? undefined : { replacedBy },
      metadata,
    }),
  };
}
