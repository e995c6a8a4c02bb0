import * as z from "zod";
import { type AttachedCheck, MOST_CHECKS } from "../../model/attached-checks.js";
import type { Erasure, ProjectRecord } from "../../model/bookkeeping.js";
import type { Check } from "../../model/check.js";
import type { AttachedCitation } from "../../model/citation.js";
import { LONGEST_CITATION, MOST_CITATIONS } from "../../model/citation.js";
import type { Field, FieldName } from "../../model/fields.js";
import { FIELD_NAMES, fieldOf } from "../../model/fields.js";
import { ACTORS, ORIGINS, STATUSES, TRIGGERS } from "../../model/memory.js";
import { publicValueOf, toIso } from "../../model/presentation.js";
import type { NewRecord } from "../../model/record.js";
import {
  type FullEvent,
  type FullRecord,
  type Proposal,
  RELATIONS,
  type Request,
} from "../../model/record.js";
import { fromScopeKey, type HandleScope, toScopeKey } from "../../model/scope.js";
import { asUnicodeEscapes } from "../../util/escaping.js";
import { checksInput, pathInRoot } from "../input/checks.js";
import * as field from "../input/fields.js";

/** Raised only by a change that an older reader would get wrong. */
export const FORMAT_VERSION = 1;

export const EXPORT_FORMATS = ["jsonl", "markdown", "csv"] as const;

// What lies within a field is named here, so that a change to it does not change the format unseen.

/** JSON allows these as they are, but some readers end a line at them, and a terminal acts on them. */
const UNRULY = /[\u007f-\u009f\u2028\u2029]/g;

function line(value: object): string {
  return `${JSON.stringify(value).replace(UNRULY, asUnicodeEscapes)}\n`;
}

export const firstLine = (scope: HandleScope) => line({ stilltrue: FORMAT_VERSION, scope });

export const lastLine = (count: number) => line({ type: "end", count });

export function projectLine({ id, root, remote, firstCommit, gitFolder }: ProjectRecord): string {
  return line({ type: "project", id, root, remote, firstCommit, gitFolder });
}

export function erasureLine({ id, at, kind, key, span, fingerprints }: Erasure): string {
  return line({ type: "erasure", id, at: toIso(at), kind, key, span, fingerprints });
}

/** Without its allowances: a check is allowed on one machine only. */
function checkOf({
  check,
  derived,
  vouched,
  fromToken,
  admitted,
  foundIn,
  verified,
  dismissed,
}: AttachedCheck) {
  const verdict = verified && {
    result: verified.result,
    evidence: verified.evidence,
    foundIn: verified.foundIn,
  };
  return { check, derived, vouched, fromToken, admitted, foundIn, verified: verdict, dismissed };
}

function citationOf({
  path,
  text,
  derived,
  inComment,
  fromToken,
  admitted,
  changed,
  dismissed,
}: AttachedCitation) {
  const change = changed && {
    path: changed.path,
    before: changed.before,
    after: changed.after,
    commit: changed.commit,
  };
  return { path, text, derived, inComment, fromToken, admitted, changed: change, dismissed };
}

function proposalOf({ why, reason, temporary, corrects, targets, rulings }: Proposal) {
  return { why, reason, temporary, corrects, targets, rulings };
}

function requestOf(request: Request) {
  const { verb, at, reason, rejected, author } = request;
  const change =
    request.verb === "forget"
      ? { supersededBy: request.supersededBy }
      : request.expiresAt !== undefined && { expiresAt: toIso(request.expiresAt) };
  return { verb, at: toIso(at), reason, rejected, ...change, author: author && fromScopeKey(author) };
}

function eventOf({ type, at, actor, reason, order, before }: FullEvent) {
  return {
    type,
    at: toIso(at),
    actor,
    reason,
    order,
    before: before && {
      state: before.state,
      confidence: before.confidence,
      confirmedAt: toIso(before.confirmedAt),
      expiresAt: toIso(before.expiresAt),
      supersededBy: before.supersededBy,
      depth: before.depth,
      pinned: before.pinned,
      vouched: before.vouched,
    },
  };
}

export function memoryLine({ record, events, links, ties }: FullRecord): string {
  return line({
    type: "memory",
    ...Object.fromEntries(FIELD_NAMES.map((name) => [name, publicValueOf(record, name)])),
    checks: record.checks.map(checkOf),
    citations: record.citations?.map(citationOf) ?? null,
    proposal: record.proposal && proposalOf(record.proposal),
    request: record.request && requestOf(record.request),
    links: links.map(({ kind, queuedId, otherId, otherConfirmed }) => ({
      kind,
      queuedId,
      otherId,
      otherConfirmed,
    })),
    importedFrom: ties.map(({ origin, ref, version, state, successor }) => ({
      origin,
      ref,
      version,
      state,
      successor,
    })),
    events: events.map(eventOf),
  });
}

// The lines of an export. They are checked and never tidied, so that each comes back as it was.

/** More than a write takes in any field but the fact, since redacting can lengthen a text. */
const LONGEST_TEXT = 20_000;
const LAST_ORDER = 2 ** 48;

function exact(maxLength: number) {
  return z
    .string()
    .max(maxLength)
    .refine((value) => value.isWellFormed() && !value.includes("\0"), "holds a NUL or half a character");
}

/** Passes the value on as it is, where the schema would give a copy with its fields in another order. */
function untouched<Value>(schema: z.ZodType, read: (value: unknown) => unknown = (value) => value) {
  return z.custom<Value>().superRefine((value, context) => {
    for (const issue of schema.safeParse(read(value), { reportInput: true }).error?.issues ?? [])
      context.addIssue({ ...issue });
  });
}

const text = exact(LONGEST_TEXT);
const id = exact(200).min(1);
const digest = z.string().regex(/^[\w-]{1,43}$/, "must be as it was exported");
const shortDigest = digest.max(16);
const flag = z.boolean().default(false);
const confidence = z.number().min(0).max(1);
const depth = z.int32();
const state = z.enum(STATUSES);
const time = z.iso
  .datetime({ offset: true, error: "must be a time such as 2027-03-31T09:00:00Z" })
  .transform((value) => Date.parse(value));

const orNull = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().default(null);
const listOf = <Schema extends z.ZodType>(schema: Schema) => z.array(schema).default([]);

/** An unknown field is dropped here, and with it any claim that the check may run. */
const attachedCheck = z.object({
  check: untouched<Check>(checksInput, (check) => [check]).transform((given) => {
    const { allowed: _allowed, ...check } = given as Check & { allowed?: boolean };
    return check as Check;
  }),
  derived: flag,
  vouched: flag,
  fromToken: z.literal(true).optional(),
  admitted: z.literal(true).optional(),
  foundIn: text.optional(),
  verified: z
    .strictObject({
      result: z.enum(["holds", "fails", "unknown"]),
      evidence: text,
      foundIn: text.exactOptional(),
    })
    .optional(),
  dismissed: text.optional(),
});

const attachedCitation = z.strictObject({
  path: untouched<string>(pathInRoot),
  text: exact(LONGEST_CITATION).min(1),
  derived: flag,
  inComment: z.literal(true).optional(),
  fromToken: z.literal(true).optional(),
  admitted: z.literal(true).optional(),
  changed: z
    .strictObject({
      path: text,
      before: text,
      after: orNull(text),
      commit: orNull(z.string().regex(/^[\da-f]{40,64}$/)),
    })
    .optional(),
  dismissed: text.optional(),
});

const scopeKey = field.scope("shared").transform(toScopeKey);
const asked = { at: time, reason: orNull(text), rejected: flag, author: scopeKey.optional() };

const request = z.discriminatedUnion(
  "verb",
  [
    z.strictObject({ verb: z.literal("forget"), ...asked, supersededBy: orNull(id) }),
    z.strictObject({ verb: z.literal("confirm"), ...asked, expiresAt: time.nullable().exactOptional() }),
  ],
  "must be one of: forget, confirm",
);

const event = z.strictObject({
  type: z.string().regex(/^[a-z][a-z-]{0,39}$/, "must be a word such as confirmed"),
  at: time,
  actor: z.enum(ACTORS),
  reason: orNull(text),
  order: orNull(z.int().min(1).max(LAST_ORDER)),
  before: orNull(
    z.strictObject({
      state,
      confidence,
      confirmedAt: orNull(time),
      expiresAt: orNull(time),
      supersededBy: orNull(id),
      depth,
      pinned: flag,
      vouched: flag,
    }),
  ),
});

const BY_TYPE = {
  text,
  number: z.number(),
  flag,
  time,
  scope: scopeKey,
  list: z.array(text).max(50).default([]),
  object: untouched(field.metadata).default({}),
} satisfies Record<Field["type"], z.ZodType>;

const everyField = Object.fromEntries(
  FIELD_NAMES.map((name) => {
    const { type, optional } = fieldOf(name);
    return [name, optional ? orNull(BY_TYPE[type]) : BY_TYPE[type]];
  }),
) as unknown as { [Name in FieldName]: z.ZodType<NewRecord[Name]> };

/** Each field by its type, and then those that allow less than their type does, or that `Memory` does not explain. */
export const memoryInput = z.strictObject({
  ...everyField,
  id,
  fact: exact(field.MAX_FACT_BYTES)
    .regex(/\S/, "must not be empty")
    .refine((fact) => Buffer.byteLength(fact) <= field.MAX_FACT_BYTES, "is over 100 KB"),
  kind: field.kind,
  tier: field.tier,
  origin: z.enum(ORIGINS),
  trigger: z.enum(TRIGGERS),
  actor: z.enum(ACTORS),
  /**
   * The status as last written. A `live` or `pending` memory has expired if its expiry has passed, and a `pending`
   * one also after 30 days.
   */
  state,
  /** From 0 to 1, as of the last confirmation and before any decay. */
  confidence,
  confirmedAt: orNull(time),
  /** True if the expiry came from the kind, so that a confirmation moves it. */
  endsByKind: z.boolean().optional(),
  /** The scope of whoever wrote it, for as long as it is private because no person has approved it. */
  author: everyField.author,
  /** When it was superseded, forgotten or archived. */
  retiredAt: everyField.retiredAt,
  /** When a person last said in review that it can stay as it is. */
  reviewedAt: everyField.reviewedAt,
  /** True if a person wrote, approved, confirmed or restored it. */
  vouched: everyField.vouched,
  /** True if it reads like a command to a model. */
  instructionLike: everyField.instructionLike,
  /** True if an agent retired or overrode it, and no person has reviewed that yet. */
  changedByAgent: everyField.changedByAgent,
  /** The event that sent it to review. */
  recheck: everyField.recheck,
  supersededBy: orNull(id),
  /** Its place among the live memories with its key. Reads give the deepest one that has not expired. */
  depth: depth.default(0),
  /** On how many days it was recalled. */
  daysUsed: z.int32().min(0).optional(),
  /** Its checks, each with what was last found. Whether a check is allowed to run is never exported. */
  checks: z.array(attachedCheck).max(MOST_CHECKS).default([]),
  /** The lines that it rests on, each with what was last found. Null if none have been looked for yet. */
  citations: orNull(z.array(attachedCitation).max(MOST_CITATIONS)),
  /** For a memory that was written as pending: why, and what approving it would replace. */
  proposal: orNull(
    z.strictObject({
      why: text,
      reason: orNull(text),
      temporary: flag,
      corrects: listOf(id),
      targets: listOf(id),
      rulings: z.record(id, z.enum(RELATIONS).nullable()).optional(),
    }),
  ),
  /** An agent's `forget` or `confirm` that is pending until a person approves it. */
  request: orNull(request),
  /**
   * Its conflicts with earlier memories, and its duplicates among them. A pair that a person has reviewed is
   * `settled`.
   */
  links: listOf(
    z.strictObject({
      kind: z.enum(["conflict", "duplicate", "settled"]),
      queuedId: id,
      otherId: id,
      otherConfirmed: flag,
    }),
  ),
  /** The records that it was imported from, so that later edits to them are followed. */
  importedFrom: listOf(
    z.strictObject({
      origin: text,
      ref: shortDigest,
      version: shortDigest,
      state: z.enum(["present", "over", "removed"]),
      successor: orNull(shortDigest),
    }),
  ),
  /** Its history. Each event has its `order` among all events, and how the memory stood `before` it. */
  events: listOf(event),
});

export const projectInput = z.strictObject({
  /** The project's id, as scopes name it. */
  id: text.min(1),
  /** The folder of its main working tree. */
  root: text.min(1),
  /** The host and path of its git remote, without protocol or credentials. */
  remote: orNull(text),
  /** The first commit of its repository. */
  firstCommit: orNull(text),
  /** Identifies its git folder on the disk, so that a moved repository is recognised. */
  gitFolder: orNull(text),
});

export const erasureInput = z.strictObject({
  /** A UUID that identifies the erasure. */
  id: z.uuid("must be a UUID"),
  /** When it was made. */
  at: time,
  /** Whether a memory or a scope was erased, or a text was redacted. */
  kind: z.enum(["memory", "scope", "text"]),
  /** The key with which the fingerprints were computed. */
  key: digest,
  /** For a redacted text: its length, and a hint that narrows down where to look for it. */
  span: orNull(z.strictObject({ length: z.int32().min(1), hint: z.int32().min(0) })),
  /** Digests of what was erased. They contain none of the text, but whoever has them can test a guess. */
  fingerprints: z.array(digest),
});

export const endInput = z.strictObject({
  /** The number of lines between the first and the last. */
  count: z.int().min(0),
});
