import { placeOf } from "../../import/files.js";
import { maskSecrets } from "../../screen/secrets.js";
import { relativeTo } from "../../util/paths.js";
import type { Finding } from "../finding.js";
import { type Entry, safeTextOf } from "./entry.js";

const MOST_LISTED = 100;

/** Most urgent first. */
const KINDS = ["secret", "tmpfs", "expired", "date", "contradiction", "duplicate", "deleted", "old"] as const;

type Kind = (typeof KINDS)[number];

/** One store's findings: it counts them all, and lists the first of each kind. */
export class Findings {
  readonly #byKind = new Map(KINDS.map((kind) => [kind, { count: 0, listed: [] as Finding[] }]));
  readonly #files: { name: string; file: string }[];

  /** Places are relative to `placesRoot`, and the report's files to `root`. */
  constructor(paths: readonly string[], placesRoot: string, root: string) {
    this.#files = paths.map((path) => ({ name: placeOf(path, placesRoot), file: relativeTo(root, path) }));
  }

  /** The evidence is worded only for what is listed. */
  add(kind: Kind, entry: Entry, evidence: () => string): void {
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
