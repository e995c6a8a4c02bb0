import { describe, expect, test } from "vitest";
import { expiryInWords } from "../../src/model/time/words.js";

const WEDNESDAY = Date.parse("2026-06-10T10:00Z");

test.each([
  ["Deploy from hotfix this week", "this week", "2026-06-14"],
  ["We deploy from the hotfix branch this week.", "this week", "2026-06-14"],
  ["This week's on-call is Priya", "This week", "2026-06-14"],
  ["I'm working from home today", "today", "2026-06-10"],
  ["Today the office is closed", "Today", "2026-06-10"],
  ["Don't deploy today", "today", "2026-06-10"],
  ["The database is read-only tonight", "tonight", "2026-06-10"],
  ["Sam is out of office tomorrow", "tomorrow", "2026-06-11"],
  ["Sam is out today and tomorrow", "tomorrow", "2026-06-11"],
  ["Sam is in Berlin next week", "next week", "2026-06-21"],
  ["The budget is 5,000 euros this month", "this month", "2026-06-30"],
  ["Our priority this quarter is latency", "this quarter", "2026-06-30"],
  ["Hiring is frozen this year", "this year", "2026-12-31"],
  ["Staging is down until Friday because the disk failed.", "until Friday", "2026-06-12"],
  ["Staging is down until Friday. Use the preview site instead.", "until Friday", "2026-06-12"],
  ["Sam is away until Friday; ask Priya", "until Friday", "2026-06-12"],
  ["Sam said he is away until Friday afternoon", "until Friday afternoon", "2026-06-12"],
  ["Until Friday, deploys need two approvals", "Until Friday", "2026-06-12"],
  ["Jared is away until Friday", "until Friday", "2026-06-12"],
  ["The rate limit is 500 until end of Q3", "until end of Q3", "2026-09-30"],
  ["Deploys paused until Monday", "until Monday", "2026-06-15"],
  ["There is a code freeze until Friday", "until Friday", "2026-06-12"],
  ["Code freeze (until Friday)", "until Friday", "2026-06-12"],
  ["Sam and Priya are away until the 19th", "until the 19th", "2026-06-19"],
  ["The deploy freeze has been extended until Friday", "until Friday", "2026-06-12"],
  ["The nightly build is disabled until Friday", "until Friday", "2026-06-12"],
  ["Use `npm ci` in apps/web till March 3", "till March 3", "2027-03-03"],
  ["Sam is away until Dec. 3, 2026.", "until Dec. 3, 2026", "2026-12-03"],
  ["Sam is away until 2027/01/15", "until 2027/01/15", "2027-01-15"],
  ["Hiring is frozen through Q1", "through Q1", "2027-03-31"],
  ["The discount is valid until 2027-01-15", "until 2027-01-15", "2027-01-15"],
  ["The API is not available until March", "until March", "2027-03-31"],
  ["Use the spare runner until the end of the month", "until the end of the month", "2026-06-30"],
  ["Reviews are slow until next week", "until next week", "2026-06-21"],
  ["CI is off for the rest of the day", "for the rest of the day", "2026-06-10"],
  ["The certificate expires on 1 March", "expires on 1 March", "2027-03-01"],
  ["The trial ends tomorrow", "ends tomorrow", "2026-06-11"],
  ["Sam is away from Monday to Thursday next week", "to Thursday next week", "2026-06-18"],
  ["Sam is away next week from Monday to Thursday", "next week", "2026-06-21"],
  ["Sam is on leave from July 1 to July 14", "to July 14", "2026-07-14"],
  ["From today until Friday we deploy by hand", "until Friday", "2026-06-12"],
  ["Sam is away until Friday and Priya is away until July 3", "until July 3", "2026-07-03"],
  ["Sam is away until July 3. Priya is away until Friday.", "until July 3", "2026-07-03"],
])("%s", (fact, words, day) => {
  expect(expiryInWords(fact, WEDNESDAY, "UTC")).toEqual({
    words,
    expiresAt: Date.parse(`${day}T23:59:59.999Z`),
  });
});

test.each([
  ["Staging is down until 5pm", "Asia/Kolkata", "2026-06-10T11:30Z"],
  ["Staging is down until 5 p.m. today.", "Asia/Kolkata", "2026-06-10T11:30Z"],
  ["Staging is down until 17:00 UTC", "Asia/Kolkata", "2026-06-10T17:00Z"],
  ["Staging is down until 9am tomorrow", "Pacific/Auckland", "2026-06-10T21:00Z"],
  ["Sam is on call this week", "Pacific/Auckland", "2026-06-14T11:59:59.999Z"],
  ["Sam is away until November 1", "America/New_York", "2026-11-02T04:59:59.999Z"],
  ["Sam covers support for the next two weeks", "UTC", "2026-06-24T10:00Z"],
  ["CI is slow for the next hour", "UTC", "2026-06-10T11:00Z"],
  ["Sam is away for three more days", "UTC", "2026-06-13T10:00Z"],
])("%s, in %s", (fact, zone, instant) => {
  expect(expiryInWords(fact, WEDNESDAY, zone)?.expiresAt).toBe(Date.parse(instant));
});

describe.each(
  Object.entries({
    "a habit or standing rule": [
      "Deploys are frozen every Friday until Monday",
      "We never deploy on Fridays",
      "The office is open until 6pm on weekdays",
      "The office is open until 6pm",
      "The shop on Main Street is open until 6pm",
      "Tokens are valid for 24 hours",
      "Tokens are valid until the end of the day",
      "Logs are kept for 30 days",
      "Support runs Monday through Friday",
      "The pool is closed from October to March",
      "The fiscal year ends on March 31",
      "The session expires at midnight",
      "Unused leave days expire on March 31",
      "After a failed login the account is locked for the next hour",
      "The dashboard shows orders for the next 7 days",
      "A pull request opened late waits until Monday",
      "Backups run nightly until 5pm",
      "Timesheets can be edited until the 5th",
      "Invoices stay editable until the end of the month",
      "Sam is out of office on Fridays until Monday",
    ],
    "a past event": [
      "We migrated to pnpm this week",
      "Caroline went to a support group today",
      "The outage lasted until Tuesday",
      "I adopted a dog this year",
      "Until March, we used npm",
      "Sam was on leave until Friday",
      "We have chosen Postgres this week",
      "We disabled telemetry this week",
      "Sam signed the lease this morning",
      "The team shut the old cluster down this week",
      "The backfill is complete through March 3",
    ],
    "a lasting change": [
      "From today we use pnpm",
      "As of this week, Sam is on the platform team",
      "Starting next week Sam is in Berlin",
      "We are switching to pnpm this week",
      "Today we use pnpm",
      "The API is at version 3 today",
      "We use npm until Friday, then pnpm",
      "The launch moves from June 12 to July 3, 2026",
      "We are using Postgres today",
      "Next month Sam is off to Lisbon for a year",
    ],
    "a vague end": [
      "Deploys are frozen until further notice",
      "Use npm for now",
      "Staging is down until the migration is done",
      "Staging is down this week and until the migration is done",
      "Staging is down until at least Friday",
      "Staging is down until Friday or later",
      "Staging is down for the next few days",
      "Staging is down until 5pm PST",
      "Staging is down until February 30",
      "Staging is down until 03/04/2027",
      "Is staging down until Friday?",
    ],
    "words that only look like a date": [
      "Run `sleep until Friday` to test the parser",
      'The banner says "closed until Friday"',
      "The banner says 'closed until Friday'",
      "The status page is at https://example.com/down/today",
      "Notes are in docs/today.md",
      "The client supports versions 2026.1 through 2026.12",
      "Ports 2000 through 2030 are reserved",
      "Hold the release until May approves it",
      "Expense reports go through May",
      "Wait until Friday's build",
      "Sam is on the board of USA Today",
      "Sam reads This Week in Rust",
    ],
    "a text that is only partly temporary": [
      "We use pnpm. Staging is down until Friday. The database is Postgres 15.",
      "Sam leads the team, but he is away this week",
      "Sam is allergic to nuts and is in Berlin this week",
      "Sam, who is away until Friday, owns billing",
      "Sam owns billing (away until Friday)",
    ],
    "an end already past": [
      "Sam is away until 2026-01-15",
      "Staging is down until 9am",
      "Sam is away until June 8",
    ],
  }),
)("no expiry for %s", (_, facts) => {
  test.each(facts)("%s", (fact) => {
    expect(expiryInWords(fact, WEDNESDAY, "UTC")).toBeUndefined();
  });
});

test("a long document does not expire", () => {
  expect(expiryInWords("Staging is down until Friday. ".repeat(3000), WEDNESDAY, "UTC")).toBeUndefined();
});
