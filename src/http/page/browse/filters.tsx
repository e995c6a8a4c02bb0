import { useLayoutEffect, useState } from "preact/hooks";
import { ORDERS, type Order } from "../../../model/listing.js";
import { KINDS, STATUSES } from "../../../model/memory.js";
import { counted } from "../../../text/display/values.js";
import { refine } from "../route.js";
import { capitalised, DEAD_STATUSES_NAME, STATUS_NAMES } from "../words.js";

const DEAD = STATUSES.filter((status) => status !== "live" && status !== "pending");

const WARNINGS = {
  any: "With a warning",
  "check-failed": "A check fails",
  "evidence-changed": "Cited lines changed",
  conflict: "In conflict",
  "low-confidence": "Low confidence",
  "likely-stale": "Likely stale",
  recheck: "Due for a recheck",
  "instruction-like": "Reads like a command",
};

export const ORDER_NAMES: Record<Order, string> = {
  newest: "newest first",
  oldest: "oldest first",
  stalest: "longest unconfirmed first",
  freshest: "last confirmed first",
  ending: "soonest to expire first",
  kind: "by kind",
  warning: "warnings first",
};

interface Span {
  from: number;
  to?: number | undefined;
}

/** In whole days ago: `7-30` is from 7 to below 30, and `365-` has no end. */
export const spanParameter = (from: number, to?: number | null) => `${from}-${to ?? ""}`;

function spanOf(parameter: string | null): Span | undefined {
  const [, from, to] = /^(\d{1,5})-(\d{1,5})?$/.exec(parameter ?? "") ?? [];
  return from ? { from: Number(from), to: to ? Number(to) : undefined } : undefined;
}

function spanInWords({ from, to }: Span): string {
  if (to === undefined) return `${counted(from, "day")} ago or more`;
  if (from === 0) return to === 1 ? "in the last 24 hours" : `within ${to} days`;
  return to === from + 1 ? `${counted(from, "day")} ago` : `${from} to ${to - 1} days ago`;
}

/** A value that an edited address gets wrong counts as not given. */
export function filtersOf(parameters: URLSearchParams) {
  const oneOf = <Value extends string>(name: string, values: readonly Value[]) =>
    values.find((value) => value === parameters.get(name));
  const ends = /^\d{1,5}$/.exec(parameters.get("ends") ?? "");
  return {
    query: parameters.get("q")?.trim() ?? "",
    order: oneOf("sort", ORDERS) ?? "newest",
    warning: oneOf("warning", Object.keys(WARNINGS)),
    /** As both `list` and `recall` take them. */
    narrowing: {
      status: oneOf("status", ["dead"]) ? DEAD : (oneOf("status", [...STATUSES, "all"] as const) ?? "live"),
      withOverridden: parameters.has("overridden") || undefined,
      kind: oneOf("kind", KINDS),
      pinned: parameters.has("pinned") || undefined,
      confirmedDaysAgo: oneOf("age", ["undated"] as const) ?? spanOf(parameters.get("age")),
      writtenDaysAgo: spanOf(parameters.get("written")),
      endsWithinDays: ends ? Number(ends[0]) : oneOf("ends", ["never"] as const),
    },
  };
}

export type Filters = ReturnType<typeof filtersOf>;

/** Another list starts at its first rows. */
const choose = (name: string, value: string) => refine({ [name]: value, rows: undefined });

const PAUSE = 250;

function SearchBox({ query }: { query: string }) {
  const [typed, setTyped] = useState(query);
  useLayoutEffect(() => setTyped((typed) => (typed.trim() === query ? typed : query)), [query]);
  useLayoutEffect(() => {
    if (typed.trim() === query) return undefined;
    const timer = setTimeout(() => choose("q", typed.trim()), PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <div class="search">
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="9" cy="9" r="5.5" />
        <path d="m13 13 4 4" />
      </svg>
      <input
        id="search"
        type="search"
        dir="auto"
        aria-label="Search"
        placeholder="Ask as an agent would, or give an id"
        autocomplete="off"
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.isComposing) event.currentTarget.closest("main")?.focus();
        }}
      />
    </div>
  );
}

type Option = readonly [value: string, name: string];

interface PickerProps {
  label: string;
  name: string;
  value: string | undefined;
  /** The first is the default. */
  options: Option[];
}

function Picker({ label, name, value, options }: PickerProps) {
  const usual = options[0]?.[0];
  return (
    <select
      aria-label={label}
      class={value && value !== usual ? "set" : undefined}
      value={value ?? usual}
      onChange={({ currentTarget }) => choose(name, currentTarget.value === usual ? "" : currentTarget.value)}
    >
      {[...new Map(options)].map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}

function Tick({ label, name, checked }: { label: string; name: string; checked: true | undefined }) {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={checked === true}
        onChange={(event) => choose(name, event.currentTarget.checked ? "1" : "")}
      />
      {label}
    </label>
  );
}

const AGES: Span[] = [
  { from: 0, to: 7 },
  { from: 0, to: 30 },
  { from: 0, to: 90 },
  { from: 90 },
  { from: 365 },
];

const spanOption = (verb: string, span: Span): Option => [
  spanParameter(span.from, span.to),
  `${verb} ${spanInWords(span)}`,
];
const ageOption = (age: Span | "undated"): Option =>
  age === "undated" ? [age, "Undated"] : spanOption("Confirmed", age);
const endOption = (ends: number | "never"): Option =>
  ends === "never" ? [ends, "Never expires"] : [String(ends), `Expires within ${counted(ends, "day")}`];

/** A link from Health may bring a span of its own, which then joins the usual ones. */
export function FilterBar({ filters: { query, order, warning, narrowing } }: { filters: Filters }) {
  const { status, kind, pinned, withOverridden, confirmedDaysAgo, writtenDaysAgo, endsWithinDays } =
    narrowing;
  const age = confirmedDaysAgo && ageOption(confirmedDaysAgo);
  const written = writtenDaysAgo && spanOption("Written", writtenDaysAgo);
  const ends = endsWithinDays === undefined ? undefined : endOption(endsWithinDays);
  return (
    <search class="filters">
      <SearchBox query={query} />
      <Picker
        label="Status"
        name="status"
        value={typeof status === "string" ? status : "dead"}
        options={Object.entries({
          ...STATUS_NAMES,
          dead: capitalised(DEAD_STATUSES_NAME),
          all: "Any status",
        })}
      />
      <Picker
        label="Kind"
        name="kind"
        value={kind}
        options={[["", "Any kind"], ...KINDS.map((name): Option => [name, capitalised(name)])]}
      />
      <Picker
        label="Age"
        name="age"
        value={age?.[0]}
        options={[["", "Any age"], ...[...AGES, "undated" as const].map(ageOption), ...(age ? [age] : [])]}
      />
      <Picker
        label="Expiry"
        name="ends"
        value={ends?.[0]}
        options={[
          ["", "Any expiry"],
          ...([1, 14, 90, "never"] as const).map(endOption),
          ...(ends ? [ends] : []),
        ]}
      />
      <Picker
        label="Warning"
        name="warning"
        value={warning}
        options={[["", "Warning or not"], ...Object.entries(WARNINGS)]}
      />
      {written && (
        <Picker
          label="Written"
          name="written"
          value={written[0]}
          options={[["", "Written at any time"], written]}
        />
      )}
      {!query && (
        <Picker
          label="Order"
          name="sort"
          value={order}
          options={ORDERS.map((name) => [name, capitalised(ORDER_NAMES[name])])}
        />
      )}
      <Tick label="Pinned" name="pinned" checked={pinned} />
      {withOverridden && <Tick label="Also overridden" name="overridden" checked={withOverridden} />}
    </search>
  );
}
