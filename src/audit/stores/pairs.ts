import { relationOf } from "../../compare/relation.js";
import { readStatement } from "../../compare/statement.js";
import { groupBy } from "../../util/maps.js";
import { type LiveEntry, safeTextOf } from "./entry.js";
import type { Findings } from "./findings.js";
import { Likeness } from "./likeness.js";

function tellWithinOwner(entries: readonly LiveEntry[], storeSize: number, findings: Findings): void {
  const byWording = new Map<string, LiveEntry>();
  const byKey = new Map<string | null, LiveEntry>();
  const likeness = new Likeness<LiveEntry>(storeSize);
  for (const entry of entries) {
    const { fact, key, subject } = entry;
    const statement = readStatement(fact);
    // "Is on leave" is no repeat when it is said of two people.
    const wording = JSON.stringify([key, subject?.toLowerCase(), statement.wording]);
    const first = byWording.get(wording);
    if (first) {
      findings.add("duplicate", entry, () => `repeats ${first.place}`);
      continue;
    }
    byWording.set(wording, entry);
    const alike = likeness.add(entry, fact, statement);
    const rival =
      byKey.get(key) ??
      alike.find((earlier) => ["denies", "conflicts"].includes(relationOf(entry, statement, earlier) ?? ""));
    if (key !== null) byKey.set(key, entry);
    if (rival)
      findings.add("contradiction", entry, () => `"${safeTextOf(rival)}" is served too (${rival.place})`);
  }
}

/** Repeats and contradictions, each told once, at the later record. `entries` are oldest first. */
export function tellPairs(entries: readonly LiveEntry[], findings: Findings): void {
  const byOwner = groupBy(entries, ({ scope }) => scope);
  for (const owned of byOwner.values()) tellWithinOwner(owned, entries.length, findings);
}
