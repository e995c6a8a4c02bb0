import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { isDatabaseUrl } from "../../storage/database-url.js";
import { shortNameOf } from "../../storage/local-folder.js";

/** A restore keeps the store that it replaces: as a checked copy, or if that fails, as the bytes that it was. */
export type BackupKind = "backup" | "replaced" | "damaged";

/** What a name such as `memory-3f9a1c2e-20270105T031500Z-0042.db` says. */
export interface BackupName {
  stem: string;
  storeId: string;
  at: number;
  /** Counts a store's copies in one folder. Unlike the clock, it never goes back. */
  serial: number;
  kind: BackupKind;
  ending: "db" | "dump";
}

export interface BackupFile extends BackupName {
  path: string;
}

const NAME =
  /^(.+)-([0-9a-f]{8})-(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)-(\d{4,9})(?:\.(replaced|damaged))?\.(db|dump)$/s;

/** Short enough to leave room for the rest within a file name's 255 bytes. */
export function stemOf(location: string): string {
  return isDatabaseUrl(location) ? shortNameOf(location) : [...parse(location).name].slice(0, 48).join("");
}

export const endingFor = (location: string): BackupName["ending"] =>
  isDatabaseUrl(location) ? "dump" : "db";

export function pathOf(folder: string, { stem, storeId, at, serial, kind, ending }: BackupName): string {
  const time = new Date(at).toISOString().replace(/[-:]|\.\d+/g, "");
  const last = kind === "backup" ? ending : `${kind}.${ending}`;
  return join(folder, `${stem}-${storeId}-${time}-${String(serial).padStart(4, "0")}.${last}`);
}

export function readName(name: string): BackupName | undefined {
  const [, stem = "", storeId = "", year, month, hour, minute, second, serial, kind = "backup", ending] =
    NAME.exec(name) ?? [];
  const at = Date.parse(`${year}-${month}-${hour}:${minute}:${second}`);
  if (!stem || Number.isNaN(at)) return undefined;
  return { stem, storeId, at, serial: Number(serial), kind, ending } as BackupName;
}

/** Of any store, and for each the last made first. */
export function backupsIn(folder: string): BackupFile[] {
  return readdirSync(folder)
    .flatMap((entry) => {
      const name = readName(entry);
      return name ? [{ ...name, path: join(folder, entry) }] : [];
    })
    .sort((a, b) => a.storeId.localeCompare(b.storeId) || b.serial - a.serial || b.at - a.at);
}
