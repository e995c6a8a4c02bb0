import fc from "fast-check";
import type { Scope } from "../../../src/index.js";
import { DAY, HOUR } from "../harness.js";
import type { Place } from "./reference.js";

export const PLACES = ["ups", "up", "p", "u", "q", ""];

const FIELDS = {
  u: { user: "user-1" },
  p: { project: "shop" },
  q: { project: "blog" },
  s: { session: "s1" },
};

export function scopeOf(place: Place): Scope {
  const fields = Object.entries(FIELDS).flatMap(([letter, field]) => (place.includes(letter) ? [field] : []));
  return place === "" ? "shared" : Object.assign({}, ...fields);
}

const VERBS = [
  ...([
    "remember",
    "remember",
    "remember",
    "remember",
    "rememberMany",
    "correct",
    "correct",
    "promote",
  ] as const),
  ...([
    "forget",
    "restore",
    "restore",
    "approve",
    "approve",
    "reject",
    "confirm",
    "dismiss",
    "pin",
    "unpin",
  ] as const),
  ...(["endSession", "signal", "prune", "read", "wait", "wait"] as const),
];

const rarely = fc.constantFrom(false, false, false, false, true);

/** Few keys, values and scopes, so that steps collide. Each verb takes the fields that it needs. */
export const step = fc.record({
  verb: fc.constantFrom(...VERBS),
  place: fc.constantFrom("ups", "ups", "up", "up", "up", ...PLACES),
  actor: fc.constantFrom("person", "person", "agent"),
  target: fc.nat(50),
  key: fc.constantFrom("port", "port", "host", null),
  value: fc.nat(2),
  lasts: fc.constantFrom(Infinity, Infinity, Infinity, HOUR, 3 * DAY, 60 * DAY),
  wait: fc.constantFrom(HOUR, HOUR, DAY, 4 * DAY, 31 * DAY, 220 * DAY),
  isNote: rarely,
  isCorrection: rarely,
  fromTool: rarely,
  isAncient: rarely,
  /** The verb's wider form: a shared write, or a named successor. */
  widely: rarely,
});

export type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;
