import { DAY } from "../../model/durations.js";
import { UNCONFIRMED_AFTER } from "../../model/review.js";
import { dayOf } from "../../model/time/days.js";
import { parseExpiry } from "../../model/time/expiry.js";
import { parseMoment } from "../../model/time/moment.js";
import { expiryInWords } from "../../model/time/words.js";
import type { ImportRecord } from "../../operations/input/import.js";
import { findSecretField } from "../../screen/fields.js";
import { type Entry, type LiveEntry, scopeOf } from "./entry.js";
import type { Findings } from "./findings.js";

export interface Clock {
  now: number;
  timeZone: string;
}

function screened(record: ImportRecord, findings: Findings): Entry {
  const { place, fact, subject, key, source, metadata, checks, owner, retired } = record;
  // The fact goes first and with its key, since it is the one field that a report shows.
  const inFact = findSecretField({ fact, key });
  const secret =
    inFact ??
    findSecretField({
      subject,
      source,
      metadata,
      checks,
      reason: retired?.reason,
      owner: Object.values(owner ?? {}),
    });
  const entry = { place, fact, isSecret: inFact !== undefined };
  if (secret) {
    const holder = secret.field === "fact" ? "" : `its ${secret.field} `;
    const kept = retired ? ", though it is no longer served" : "";
    findings.add(
      "secret",
      entry,
      () => `${holder}holds what looks like ${secret.label}${kept}: take it out, and rotate it`,
    );
  }
  return entry;
}

/** Whether it has ended, by its expiry or else by its own words. */
function hasEnded(
  record: ImportRecord,
  entry: LiveEntry,
  findings: Findings,
  { now, timeZone }: Clock,
): boolean {
  const { expires, fact, verbatim } = record;
  if (expires !== undefined) {
    const end = parseExpiry(expires, entry.saidAt ?? now, timeZone);
    if (end === null || end > now) return false;
    findings.add("expired", entry, () => `expired on ${dayOf(end, timeZone)}`);
    return true;
  }
  const stated = verbatim ? undefined : expiryInWords(fact, entry.saidAt ?? now, timeZone);
  const end = stated?.expiresAt;
  if (!end || end > now) return false;
  findings.add(
    "date",
    entry,
    () => `"${stated.words}" ended on ${dayOf(end, timeZone)}, but it has no expiry`,
  );
  return true;
}

/** Tells what one record shows by itself, and gives it back if it is live. It throws on a date that it cannot read. */
export function auditRecord(record: ImportRecord, findings: Findings, clock: Clock): LiveEntry | undefined {
  const { retired, key = null, subject = null, confirmedAt = record.createdAt } = record;
  const screenedEntry = screened(record, findings);
  if (retired) {
    if (retired.replacedBy === undefined)
      findings.add(
        "deleted",
        screenedEntry,
        () => `its text is still here: ${retired.reason ?? "it is no longer served"}`,
      );
    return undefined;
  }
  const saidAt =
    confirmedAt === undefined
      ? undefined
      : parseMoment(confirmedAt, "Its date", clock.now, clock.timeZone, "start");
  const entry = {
    ...screenedEntry,
    key,
    subject,
    isData: record.verbatim === true,
    scope: scopeOf(record),
    saidAt,
  };
  return hasEnded(record, entry, findings, clock) ? undefined : entry;
}

/** As the review queue judges age. `entries` are oldest first. */
export function tellOld(entries: readonly LiveEntry[], findings: Findings, { now, timeZone }: Clock): void {
  for (const entry of entries) {
    const { saidAt = now } = entry;
    if (now - saidAt <= UNCONFIRMED_AFTER) continue;
    const days = Math.floor((now - saidAt) / DAY);
    findings.add("old", entry, () => `last written on ${dayOf(saidAt, timeZone)}, ${days} days ago`);
  }
}
