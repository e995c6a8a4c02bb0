import { resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { UNCONFIRMED_AFTER } from "../../model/review.js";
import type { ImportRecord } from "../../operations/transfer/import-records.js";
import type { LocalModelOptions } from "../../search/embedders/embedder.js";
import { unfitFileSystemOf } from "../../storage/location.js";
import { mayBeAtOdds, relationOf } from "../../text/compare/relation.js";
import { readStatement } from "../../text/compare/statement.js";
import { dayOf } from "../../text/dates/days.js";
import { expiryInWords } from "../../text/dates/ends.js";
import { parseExpiry, parseMoment } from "../../text/dates/parse.js";
import { shortened } from "../../text/display/values.js";
import { findSecretField } from "../../text/screen/fields.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { countIn, groupBy } from "../../util/collections.js";
import { relativeTo } from "../../util/files.js";
import { DAY } from "../../util/time.js";
import { findStore } from "../import/recognise.js";
import { type ImportSource, placeOf, type ReadOptions } from "../import/source.js";
import { type Alike, clashesAmong, Likeness } from "./contradictions.js";
import type { AuditedStore, AuditReport, Finding } from "./finding.js";

const LONGEST_TEXT = 300;

/** What an audit keeps of one record. */
interface AuditedRecord {
  place: string;
  fact: string;
  /** The screen found a credential in its fact. */
  isSecret: boolean;
}

/** A record that is live in its store. The text of all of them is kept in memory. */
interface LiveRecord extends AuditedRecord {
  key: string | null;
  subject: string | null;
  /** Its list, log or entity, whose other parts it is not in conflict with, unless it denies one. */
  group: string | undefined;
  /** It is data under a key, whose words no rule reads. */
  isData: boolean;
  /** Equal for the records of one owner. */
  scope: string;
  /** When it was last said or changed, if that is known. */
  saidAt: number | undefined;
}

function scopeOf({ owner }: ImportRecord): string {
  return JSON.stringify([owner?.user, owner?.project, owner?.agent]);
}

/** A fact may be a secret as a whole, given away only by its key. */
function safeTextOf({ fact, isSecret }: AuditedRecord): string {
  const masked = maskSecrets(fact);
  if (isSecret && masked === fact) return "[secret]";
  return shortened(masked, LONGEST_TEXT);
}

const MOST_LISTED = 100;

/** Most urgent first. */
const KINDS = ["secret", "tmpfs", "expired", "date", "contradiction", "duplicate", "deleted", "old"] as const;

type Kind = (typeof KINDS)[number];

/** One store's findings: it counts them all, and lists the first of each kind. */
class Findings {
  readonly #byKind = new Map(KINDS.map((kind) => [kind, { count: 0, listed: [] as Finding[] }]));
  readonly #files: { name: string; file: string }[];

  /** Places are relative to `placesRoot`, and the report's files to `root`. */
  constructor(paths: readonly string[], placesRoot: string, root: string) {
    this.#files = paths.map((path) => ({ name: placeOf(path, placesRoot), file: relativeTo(root, path) }));
  }

  /** The evidence is worded only for what is listed. */
  add(kind: Kind, entry: AuditedRecord, evidence: () => string): void {
    const found = this.#byKind.get(kind);
    if (!found || ++found.count > MOST_LISTED) return;
    const { name = "", file = "" } = this.#fileOf(entry.place) ?? {};
    const text = safeTextOf(entry);
    found.listed.push({
      file,
      line: Number(/^:(\d+)/.exec(entry.place.slice(name.length))?.[1] ?? 0),
      place: maskSecrets(entry.place),
      kind,
      token: kind === "secret" ? "[secret]" : text,
      // Only an end that the store itself recorded proves a memory stale.
      level: kind === "expired" ? "stale" : "note",
      evidence: maskSecrets(evidence()),
      text,
    });
  }

  #fileOf(place: string) {
    return this.#files.findLast(({ name }) => place.startsWith(name)) ?? this.#files[0];
  }

  get files(): string[] {
    return this.#files.map(({ file }) => file);
  }

  get listed(): Finding[] {
    return [...this.#byKind.values()].flatMap(({ listed }) => listed);
  }

  get counts(): Record<string, number> {
    return Object.fromEntries(
      [...this.#byKind].flatMap(([kind, { count }]) => (count > 0 ? [[kind, count]] : [])),
    );
  }
}

interface Clock {
  now: number;
  timeZone: string;
}

function screened(record: ImportRecord, findings: Findings): AuditedRecord {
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
    const kept = retired ? ", though it is no longer live" : "";
    findings.add(
      "secret",
      entry,
      () => `${holder}contains what looks like ${secret.label}${kept}: take it out, and rotate it`,
    );
  }
  return entry;
}

/** Whether it has ended, by its expiry or else by its own words. */
function hasEnded(
  record: ImportRecord,
  entry: LiveRecord,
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
    () => `"${stated.words}" was over on ${dayOf(end, timeZone)}, but the memory has no expiry`,
  );
  return true;
}

/** Tells what one record shows by itself, and gives it back if it is live. It throws on a date that it cannot read. */
function auditRecord(record: ImportRecord, findings: Findings, clock: Clock): LiveRecord | undefined {
  const { retired, key = null, subject = null, confirmedAt = record.createdAt } = record;
  const screenedEntry = screened(record, findings);
  if (retired) {
    if (retired.replacedBy === undefined)
      findings.add(
        "deleted",
        screenedEntry,
        () => `its text is still here: ${retired.reason ?? "it is no longer live"}`,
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
    group: record.group,
    isData: record.verbatim === true,
    scope: scopeOf(record),
    saidAt,
  };
  return hasEnded(record, entry, findings, clock) ? undefined : entry;
}

/** As the review queue judges age. `entries` are oldest first. */
function tellOld(entries: readonly LiveRecord[], findings: Findings, { now, timeZone }: Clock): void {
  for (const entry of entries) {
    const { saidAt = now } = entry;
    if (now - saidAt <= UNCONFIRMED_AFTER) continue;
    const days = Math.floor((now - saidAt) / DAY);
    findings.add("old", entry, () => `last written on ${dayOf(saidAt, timeZone)}, ${days} days ago`);
  }
}

/** Tells one owner's repeats, and gives the pairs that may contradict each other. `entries` are oldest first. */
function pairsAmong(
  entries: readonly LiveRecord[],
  storeSize: number,
  findings: Findings,
): Alike<LiveRecord>[] {
  const pairs: Alike<LiveRecord>[] = [];
  const byWording = new Map<string, LiveRecord>();
  const byKey = new Map<string | null, LiveRecord>();
  const likeness = new Likeness<LiveRecord>(storeSize);
  for (const entry of entries) {
    const { fact, key, subject } = entry;
    const statement = readStatement(fact);
    // "Is on leave" is no repeat when it is said of two people.
    const wording = JSON.stringify([key, subject?.toLowerCase(), statement.wording]);
    const first = byWording.get(wording);
    if (first) {
      findings.add("duplicate", entry, () => `is a duplicate of ${first.place}`);
      continue;
    }
    byWording.set(wording, entry);
    const alike = likeness.add(entry, fact, statement);
    const holder = byKey.get(key);
    if (key !== null) byKey.set(key, entry);
    const related = alike
      .map((older) => ({
        older,
        newer: entry,
        relation: relationOf(entry, statement, older),
      }))
      .filter(({ older, relation }) => !entry.group || older.group !== entry.group || relation === "denies");
    const suspect = related.find(({ relation }) => relation === "denies" || relation === "conflicts");
    const closest = related.find(({ older }) => mayBeAtOdds(entry, older));
    const pair = holder
      ? ({ older: holder, newer: entry, relation: "denies" } as const)
      : (suspect ?? closest);
    if (pair) pairs.push(pair);
  }
  return pairs;
}

const MOST_FAULTS_TOLD = 10;

type StoreSetting = Clock & { root: string; judge: LocalModelOptions | undefined };

/** Those of the paths that are other tools' stores. */
export async function storesAmong(paths: readonly string[], cwd: string, options: ReadOptions) {
  const stores = new Map<string, ImportSource>();
  for (const path of paths) {
    const source = await findStore(resolve(cwd, path), { ...options, everyDeleted: true });
    if (source) stores.set(path, source);
  }
  return stores;
}

function tellInMemory({ files }: ImportSource, findings: Findings, root: string): void {
  for (const path of files) {
    const { kind, name } = unfitFileSystemOf(path) ?? {};
    if (kind !== "memory") continue;
    const entry = { place: placeOf(path, root), fact: "", isSecret: false };
    findings.add("tmpfs", entry, () => `is on ${name}, which a restart empties: move it to a disk`);
  }
}

async function readEntries(source: ImportSource, findings: Findings, clock: Clock) {
  const live: LiveRecord[] = [];
  const gaps: string[] = [];
  /** By the file or store that holds them. */
  const undated = new Map<string, number>();
  let [records, failed] = [0, 0];
  const fail = (place: string, cause: string) => {
    if (++failed <= MOST_FAULTS_TOLD) gaps.push(`${place} was not checked. ${cause}`);
  };
  for await (const item of source.items()) {
    if ("error" in item) fail(item.place, item.error);
    if (!("fact" in item)) continue;
    records++;
    try {
      const entry = auditRecord(item, findings, clock);
      if (!entry) continue;
      live.push(entry);
      if (entry.saidAt === undefined) countIn(undated, item.from);
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      fail(item.place, error.message);
    }
  }
  if (failed > MOST_FAULTS_TOLD) gaps.push(`${failed} records in all were not checked.`);
  if (records + failed === 0) gaps.push(`This ${source.format} store has no memories. Check the path.`);
  const failures = gaps.map(maskSecrets);
  for (const [from, count] of undated)
    gaps.push(`${from} gives no date for ${count} of its memories, so their age is not known.`);
  return { live, records, gaps, failures };
}

async function auditStore(source: ImportSource, reportRoot: string, setting: StoreSetting) {
  const findings = new Findings(source.files, setting.root, reportRoot);
  const { live, records, gaps, failures } = await readEntries(source, findings, setting);
  live.sort((a, b) => (a.saidAt ?? 0) - (b.saidAt ?? 0));
  const worded = live.filter(({ isData }) => !isData);
  const pairs = [...groupBy(worded, ({ scope }) => scope).values()].flatMap((owned) =>
    pairsAmong(owned, worded.length, findings),
  );
  for (const { older, newer } of await clashesAmong(pairs, setting.judge))
    findings.add("contradiction", newer, () => `conflicts with "${safeTextOf(older)}" (${older.place})`);
  tellOld(live, findings, setting);
  tellInMemory(source, findings, setting.root);
  const { files, counts, listed } = findings;
  const unchecked = [...gaps, ...source.notices.map(({ message }) => message)].map(maskSecrets);
  const store: AuditedStore = { format: source.format, files, records, counts };
  return { store, findings: listed, unchecked, failures };
}

/** The report with what the stores show added to it. */
export async function withStores(
  report: AuditReport,
  sources: ImportSource[],
  setting: StoreSetting,
): Promise<AuditReport> {
  const audits = [];
  for (const source of sources) audits.push(await auditStore(source, report.root, setting));
  const stores = audits.map(({ store }) => store);
  return {
    ...report,
    files: [...report.files, ...stores.flatMap(({ files }) => files)],
    findings: [...report.findings, ...audits.flatMap(({ findings }) => findings)],
    unchecked: [...report.unchecked, ...audits.flatMap(({ unchecked }) => unchecked)],
    failures: [...report.failures, ...audits.flatMap(({ failures }) => failures)],
    stores,
  };
}
