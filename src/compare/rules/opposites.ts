import type { Relation } from "../../model/succession.js";
import { cached } from "../../util/caches.js";
import { areOfDifferentCases, haveOneVerb, lacking } from "./cases.js";
import type { Pair, Parsed } from "./pair.js";

/** Below this cosine, opposite words are most likely said of different things. */
const ABOUT_ONE_THING = 0.4;
const LONGEST = 400;

/** Ways of doing or having a thing that exclude each other. A bar parts the two sides. */
const CHOICES = `
  manual(?:ly)?, by hand | automat(?:ed|ic|ically)
  synchronous(?:ly)?, blocking, inline | asynchronous(?:ly)?, background (?:job|worker|task)s?, enqueue[sd]?, queued
  poll(?:s|ing|ed) | push(?:ed|es) (?:over|to clients|updates), websockets?, webhooks?
  short, brief, concise, terse | detailed, thorough, verbose, in-depth, lengthy
  formal(?:ly)? | casual(?:ly)?, informal(?:ly)?
  local disk, on disk, file ?system | buckets?, object storage, s3
  self-hosted, on-prem(?:ises?)?, our own servers? | managed service, hosted by, saas, in the cloud
  monolith(?:ic)? | microservices?, independent(?:ly)? \\w+ (?:\\w+ )?services
  monorepo, (?:one|single) repo(?:sitory)? | (?:separate|its own|their own) repo(?:s|sitory|sitories)?
  remote(?:ly)?, from home | office, on-?site, commutes?
  full-time | part-time
  public(?:ly)?, open[- ]source | private(?:ly)?, proprietary, internal only, closed[- ]source
  free of charge, for free, is free | paid, subscription, charges?
  required, mandatory, must | optional, voluntary
  allowed, permitted | forbidden, prohibited, banned, blocked
  encrypted, hashed | plain ?text, unencrypted, in the clear
  server-side, on the server, server-rendered | client-side, in the browser
  stateless | stateful
  read-only | writable, editable
  single-threaded, sequential(?:ly)?, serial(?:ly)?, one at a time | parallel, concurrent(?:ly)?
  batch(?:ed|es)?, nightly | real[- ]time, stream(?:ed|ing), continuous(?:ly)?
  soft[- ]delete[sd]?, kept for ?ever, indefinitely | permanently (?:deleted|removed), purged, hard[- ]delete[sd]?
  flaky, broken, failing | stable, reliabl[ye], passes, fixed
  beginner, novice, new to | expert, experienced, fluent(?:ly)?, advanced
  vegetarian, vegan | meat, steaks?, chicken, beef, pork, bacon
  single, lives alone | married, spouse, husband, wife, roommates?, flatmates?
  rents?, renting, tenant | mortgage, homeowner, owns (?:a|the|their) (?:house|home|flat|apartment)
  unemployed, retired, between jobs | employed, works (?:as|at|for)
  early riser, morning person | night owl, stays up late
  dark (?:mode|theme) | light (?:mode|theme)
  tabs | spaces
  is down, is offline | is (?:back )?up, is (?:back )?online, is back
  likes, loves, enjoys | dislikes, hates
  metric, celsius, kilomet(?:er|re)s | imperial, fahrenheit, miles`;

const SIDES = CHOICES.trim()
  .split(/\s*\n\s*/)
  .flatMap((row) => row.split(" | "))
  .map((side) => side.split(", ").join("|"));
const ANY_SIDE = new RegExp(
  String.raw`(?<!\b(?:not|no|never|dislikes?|hates?|than|of) )\b(?:${SIDES.map((side) => `(${side})`).join("|")})\b`,
  "g",
);

/** Which sides a text takes. Side 2n is the opposite of side 2n + 1. */
export const sidesOf = cached(2000, LONGEST, (wording): number[] =>
  [...wording.slice(0, LONGEST).matchAll(ANY_SIDE)].map(
    (found) => found.findIndex((side, at) => at > 0 && side) - 1,
  ),
);

/** Two facts take opposite sides, and are otherwise the same, or by the model about one thing. */
export function byOpposites({ said, known, similarity }: Pair): Relation | undefined {
  const [a, b] = [said.clause, known.clause];
  if (a.isDenial || b.isDenial || a.time === "prospect") return undefined;
  const taken = sidesOf(said.wording);
  const held = taken.length > 0 ? sidesOf(known.wording) : [];
  const clashes = taken.some(
    (side) => held.includes(side ^ 1) && !(taken.includes(side ^ 1) && held.includes(side)),
  );
  if (!clashes) return undefined;
  const rest = ({ wording }: Parsed) =>
    wording
      .slice(0, LONGEST)
      .replace(ANY_SIDE, "")
      .replace(/\b(?:now|again)\b|\W/g, "");
  if (rest(said) === rest(known)) return "conflicts";
  // People like one thing and dislike another, so tastes count only where all else is equal.
  const isTaste = /\b(?:(?:dis)?likes|loves|enjoys|hates)\b/.test(said.wording) && taken.length === 1;
  if (similarity < ABOUT_ONE_THING || isTaste || areOfDifferentCases(a, b)) return undefined;
  // Sentences that run alike and differ in their subjects too are about two things.
  const runAlike =
    haveOneVerb(a, b) && lacking(a.subject, b.subject).length > 0 && lacking(b.subject, a.subject).length > 0;
  return runAlike ? undefined : "conflicts";
}
