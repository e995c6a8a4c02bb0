import { createHash } from "node:crypto";
import * as z from "zod";
import type { ImportTie } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { type HandleScope, lastingScope, type Scope } from "../../model/scope.js";
import { parseMoment } from "../../text/dates/parse.js";
import type { DateOrder } from "../../text/dates/written.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { writeInput } from "../input/write.js";
import { type Call, timeZoneOf } from "../operation.js";
import { type Draft, draftOf } from "../write/draft.js";
import type { Disproved } from "./import-disproved.js";

const name = field.key.optional();

/** Times are read as `at` is, and `expires` may lie in the past. */
const importRecord = writeInput
  .pick({
    fact: true,
    subject: true,
    key: true,
    kind: true,
    confidence: true,
    pinned: true,
    verbatim: true,
    checks: true,
    recheckOn: true,
    metadata: true,
  })
  .extend({
    place: field.text(5000).describe("Where a person finds it, such as memory.csv:12."),
    source: writeInput.shape.source.optional().describe("By default its place."),
    from: field.text(5000).describe("Names the file or store that holds it, the same on every import."),
    ref: field.text(5000).optional().describe("Its id there. By default its words stand for it."),
    group: field
      .text(5000)
      .optional()
      .describe(
        "Names its list, log or entity there. Records of one group are in conflict only where one denies another, or states a later change.",
      ),
    owner: z
      .strictObject({ user: name, project: name, agent: name })
      .optional()
      .describe('Narrows the handle\'s scope. On a handle on "all" it is the whole scope.'),
    createdAt: field.when.optional().describe("With neither this nor confirmedAt, the memory is undated."),
    confirmedAt: field.when.optional().describe("When it was last said or changed. By default createdAt."),
    expires: field.when.optional().describe("Its expiry. If that has passed, it is stored as expired."),
    retired: z
      .strictObject({
        at: field.when.optional(),
        replacedBy: field.text(5000).optional().describe("The ref of its successor, which may be missing."),
        reason: field.reason.optional(),
      })
      .optional()
      .describe("It was replaced or deleted there, and so is stored as superseded or forgotten."),
  });

/** One memory as another tool kept it. */
export type ImportRecord = z.input<typeof importRecord>;

/** What a reader met that is no memory: a record that it cannot read, or one that it leaves out on purpose. */
export type PassedOver = { place: string; from?: string; ref?: string } & (
  | { error: string }
  | { skipped: string }
);

/** A record, or a place in the source that is counted as failed (`error`) or as skipped. */
export type ImportItem = ImportRecord | PassedOver;

/** A UUID, or another long run of digits and letters, which no other source would hit upon. */
function isUniqueId(id: string): boolean {
  const letters = id.replaceAll("-", "");
  return /^(?=.*[a-f])[\da-f]{24,}$/i.test(letters) || (/^\w{20,}$/.test(id) && /(?:\d[a-z]+){3}/i.test(id));
}

type Parsed = z.output<typeof importRecord>;

/** Whether the items are all that this `from` holds now. `gone` says that it no longer exists, which emptiness does not. */
export type Mirrors = (from: string) => boolean | "gone";

/** The project in which mirrored files lie. */
export interface WorkingCopy {
  root: string;
  dateOrder?: DateOrder | undefined;
  /** Its memory files that are not mirrored, and those of the files imported before that are gone. */
  beside(imported: readonly string[]): { from: string; items: ImportItem[]; isGone: boolean }[];
  /** What is proved false of the entry at this place. It may be asked once all items are read. */
  disprovedAt?(place: string): Promise<Disproved[]>;
}

export interface Placing {
  /** On a handle on "all", where a record with no owner goes. */
  scope?: Scope | undefined;
  ignoreOwners: boolean;
  mirrors?: Mirrors | undefined;
}

/** A record that is screened, dated and placed. */
export interface DraftedRecord {
  place: string;
  draft: Draft;
  tie: Omit<ImportTie, "memoryId">;
  /** When it was replaced or deleted at its source, if it was. */
  retiredAt: number | undefined;
  hasUniqueId: boolean;
  /** The memory that it rewords, and replaces once a person approves. */
  corrects?: string | undefined;
}

export function shortDigestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 16);
}

/** A number holds none of the source's words, and no screen takes it for a key. */
function groupNumberOf(from: string, group: string): number {
  return Buffer.from(shortDigestOf(from, group), "base64url").readUIntBE(0, 5);
}

/** An owner narrows the handle's scope, and never leads out of it. */
export function scopeFor(owner: Parsed["owner"], handle: HandleScope, placing: Placing): Scope {
  const named = Object.entries(placing.ignoreOwners ? {} : (owner ?? {})).filter(
    ([, id]) => id !== undefined,
  );
  const base = handle === "all" ? (named.length > 0 ? "shared" : placing.scope) : handle;
  const lasting = base && lastingScope(base);
  if (!lasting)
    throw new StilltrueError("invalid", "It names no owner, so give a user or a project to import it into.");
  if (named.length === 0) return lasting;
  const own = new Map(Object.entries(lasting === "shared" ? {} : lasting));
  const [foreign] = named.find(([field, id]) => own.has(field) && own.get(field) !== id) ?? [];
  if (foreign) {
    throw new StilltrueError(
      "forbidden",
      `It belongs to another ${foreign}. Import without naming a ${foreign}, or ignore the owners.`,
    );
  }
  return Object.fromEntries([...own, ...named]);
}

function pastMoment(value: string | Date | undefined, field: string, call: Call): number | undefined {
  if (value === undefined) return undefined;
  const moment = parseMoment(value, field, call.now, timeZoneOf(call), "start");
  if (moment <= call.now) return moment;
  throw new StilltrueError("invalid", `${field} is in the future. Check the date and its time zone.`);
}

function draftFor(record: Parsed, call: Call): Draft {
  const { place, from, ref: _ref, owner: _owner, group, createdAt, confirmedAt, retired, ...fields } = record;
  const created = pastMoment(createdAt, "createdAt", call);
  const said = pastMoment(confirmedAt, "confirmedAt", call) ?? created;
  const draft = draftOf(
    {
      ...fields,
      source: fields.source ?? place.slice(-2000),
      origin: "import",
      trigger: "import",
      tier: "durable",
      at: said === undefined ? undefined : new Date(said),
      reason: retired?.reason,
    },
    call,
  );
  draft.record.undated = said === undefined;
  if (group !== undefined && !record.verbatim)
    draft.record.metadata = { ...draft.record.metadata, importGroup: groupNumberOf(from, group) };
  // A pending memory expires 30 days after its creation, and the person must get all of them.
  if (!draft.record.instructionLike) draft.record.createdAt = Math.min(created ?? call.now, said ?? call.now);
  // Or the first prune would archive an old memory that has had no chance to be used here.
  draft.record.lastUsedAt = draft.record.createdAt < call.now ? call.now : null;
  return draft;
}

export function draftRecord(input: unknown, call: Call, placing: Placing): DraftedRecord {
  const record = parseInput(importRecord, input);
  const { place, from, ref, retired, expires, verbatim } = record;
  const draft = draftFor(record, { ...call, scope: scopeFor(record.owner, call.scope, placing) });
  const { scope, key, fact, metadata, expiresAt } = draft.record;
  const words = verbatim ? [fact, metadata] : draft.statement.wording;
  return {
    place,
    draft,
    hasUniqueId: ref !== undefined && isUniqueId(ref),
    retiredAt: retired && (pastMoment(retired.at, "retired.at", call) ?? call.now),
    tie: {
      scope,
      origin: placing.mirrors?.(from) ? from : shortDigestOf(from),
      ref: ref === undefined ? shortDigestOf(key, words, retired !== undefined) : shortDigestOf(ref),
      version: shortDigestOf(key, words, expires),
      state: retired || (expiresAt !== null && expiresAt <= call.now) ? "over" : "present",
      successor: retired?.replacedBy === undefined ? null : shortDigestOf(retired.replacedBy),
    },
  };
}

/** The records of a mirrored file that is only looked at, and the places of those that would be refused. */
export function draftAll(
  items: readonly ImportItem[],
  call: Call,
): { lines: DraftedRecord[]; refused: string[] } {
  const [lines, refused]: [DraftedRecord[], string[]] = [[], []];
  for (const item of items.filter((one) => "fact" in one)) {
    try {
      lines.push(draftRecord(item, call, { ignoreOwners: true, mirrors: () => true }));
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      refused.push(item.place);
    }
  }
  return { lines, refused };
}
