import * as z from "zod";
import { type Scope, scopesSeenFrom, toScopeKey } from "../../model/scope.js";
import type { Filter, View } from "../../storage/storage.js";
import { DAY } from "../../util/time.js";
import * as field from "../input/fields.js";
import { type Call, timeZoneOf } from "../operation.js";

export const scopeInput = field
  .scope("shared")
  .optional()
  .describe("Gives only memories of exactly this scope, if the handle sees it.");

export const withWiderInput = z
  .boolean()
  .optional()
  .describe("With scope: also gives memories of the wider scopes that it sees, such as shared.");

export function scopeFilter(scope: Scope | undefined, withWider = false): Pick<Filter, "scope"> {
  return scope === undefined ? {} : { scope: withWider ? scopesSeenFrom(scope) : toScopeKey(scope) };
}

/** Only a handle on all scopes may read as another, since a wider scope has rights that a narrower one lacks. */
export function readingAs(call: Call, scope: Scope | undefined): Call {
  if (call.scope !== "all" || scope === undefined) return call;
  const { remote: _remote, ...local } = call;
  return { ...local, scope };
}

const days = z.int().min(0).max(100_000);
const daysAgo = z.strictObject({ from: days.default(0), to: days.optional() });

/** What `recall` and `list` can be narrowed by. */
export const filterInput = z.strictObject({
  status: field.status.default("live").describe('One status, a list of them, or "all".'),
  withOverridden: z
    .boolean()
    .optional()
    .describe("Also gives live memories that an override or a narrower scope hides."),
  asOf: field.when.optional().describe("Gives what was believed at this past time."),
  scope: scopeInput,
  withWider: withWiderInput,
  subject: field.label.optional(),
  key: field.key.optional(),
  keyPrefix: field.key.optional().describe("Gives only memories whose key starts with this."),
  kind: field.kind.optional(),
  tier: field.tier.optional(),
  pinned: z.boolean().optional(),
  confirmedDaysAgo: z
    .union([daysAgo, z.literal("undated")])
    .optional()
    .describe(
      "Whole days since the last confirmation: at least from, and fewer than to. undated gives memories that have no date.",
    ),
  writtenDaysAgo: daysAgo
    .optional()
    .describe("Whole days since it was written: at least from, and fewer than to."),
  endsWithinDays: z
    .union([days, z.literal("never")])
    .optional()
    .describe(
      "Gives only memories that expire within this many days, or with never those that have no expiry.",
    ),
});

type Filters = z.output<typeof filterInput>;

/** The bounds are those of the counts in `health`, where a time ahead is 0 days ago. */
function timeFilter({ confirmedDaysAgo: age, writtenDaysAgo, endsWithinDays: ends }: Filters, now: number) {
  const ago = (days: number | undefined) => (days === undefined ? undefined : now - days * DAY);
  const confirmed = age === "undated" ? undefined : age;
  return {
    ...(age && { undated: age === "undated" }),
    confirmedBy: ago(confirmed?.from || undefined),
    confirmedAfter: ago(confirmed?.to),
    createdBy: ago(writtenDaysAgo?.from || undefined),
    createdAfter: ago(writtenDaysAgo?.to),
    endless: ends === "never",
    expiresBy: typeof ends === "number" ? now + ends * DAY : undefined,
  };
}

async function viewAsOf(asOf: Filters["asOf"], call: Call): Promise<View> {
  if (asOf === undefined) return call;
  // Most reads have no date, and need not load the calendar.
  const { parseMoment } = await import("../../text/dates/parse.js");
  const then = parseMoment(asOf, "asOf", call.now, timeZoneOf(call), "end");
  return { ...call, now: Math.min(then, call.now), past: then < call.now };
}

export async function readFilters(filters: Filters, call: Call): Promise<{ view: View; filter: Filter }> {
  const { status, withOverridden, asOf, scope, withWider, subject, key, keyPrefix, kind, tier, pinned } =
    filters;
  const view = await viewAsOf(asOf, withWider ? readingAs(call, scope) : call);
  const filter = {
    status: status === "all" ? status : [status].flat(),
    alsoOverridden: withOverridden,
    ...scopeFilter(scope, withWider),
    ...timeFilter(filters, view.now),
    subject,
    key,
    keyPrefix,
    kind,
    tier,
    pinned,
  };
  return { view, filter };
}
