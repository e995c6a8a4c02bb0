import type { Repairs } from "../../../storage/inspection.js";
import type { Storage } from "../../../storage/storage.js";
import { maskSecrets } from "../../../text/screen/secrets.js";

const MOST_IDS = 100;

/** Problems that `doctor --fix` mends. It deletes no memory, and makes none live again. */
type FixableCode =
  /** Other users have access to the store, its log, its backups, the allow key, the data folder or a config file with a password. Only your own files are made private. */
  | "permissions"
  /** SQLite's journal mode is not WAL. */
  | "journal-mode"
  /** An index, trigger, view, constraint or function is missing or changed. It is made again, and your own additions stay. */
  | "schema"
  /** Events or links refer to a row that is gone. They are deleted. */
  | "foreign-keys"
  /** `superseded_by` names a memory that does not exist. It is cleared, and the memory stays retired. */
  | "dangling-chain"
  /** `superseded_by` names a memory in another scope. It is cleared, and the memory stays retired. */
  | "cross-scope-chain"
  /** `superseded_by` leads in a circle. It is cleared, and the memory stays retired. */
  | "looping-chain"
  /** A memory was inserted or reworded with SQL. It is screened and indexed, and `embed` gives it a vector. */
  | "unindexed"
  /** A memory that was edited with SQL contains what the screen refuses. It is forgotten, and its text stays until you erase it. */
  | "refused-in-use"
  /** The search index lacks a memory. The memory is indexed again. */
  | "missing-entries"
  /** The search index has entries for memories that are gone. They are deleted. */
  | "orphaned-entries"
  /** Erased bytes may still be in the store's files. The erasure is finished. */
  | "unfinished-erasure";

/** Problems that you have to mend yourself. */
type ProblemCode =
  /** A memory in any status, or its history, contains a credential. Redact or erase it, and rotate the credential. */
  | "secret"
  /** A memory or its history contains personal data. Redact or erase it. Contact details count only in rows that were edited with SQL, and not with `allowContactDetails`. */
  | "personal-data"
  /** The integrity check fails, a page cannot be read, or a table or column is gone. Restore a backup. */
  | "damaged"
  /** There is no store at that path. Check `--db`. For the default path this is only advice. */
  | "no-store"
  /** The file or the schema belongs to another program, or the database is missing or not in UTF8. Check `--db`. */
  | "not-a-store"
  /** A later release wrote the store. Upgrade stilltrue. */
  | "newer-store"
  /** You may not read the store, or PostgreSQL refuses the user or the password. */
  | "no-access"
  /** You may not write to the store, its folder or the backup folder, or the database is a replica. */
  | "read-only"
  /** The PostgreSQL server does not answer. */
  | "unreachable"
  /** Another process keeps even readers out. End it, or try again. */
  | "locked"
  /** The disk or the quota is full. Free some space. */
  | "disk-full"
  /** The store is on a file system that a restart empties. Move it to a local disk. In the temporary folder this is only advice. */
  | "tmpfs"
  /** The store is on a network drive, where locks can fail. Move it to a local disk. This is detected only on Linux, and not through FUSE. */
  | "network-drive"
  /** Two live memories have the same key and scope, after an index was dropped. Forget the wrong one, then run `--fix`. */
  | "rival-holders"
  /** A row's `state` is `live`, but it names a replacement. Forget it, or clear `superseded_by`. */
  | "live-but-replaced"
  /** A step of the last upkeep failed. Run `stilltrue maintain` to see why. */
  | "upkeep-failed"
  /** A repair was refused, for example because the store was locked. Remove the cause, and run `--fix` again. */
  | "fix-failed"
  /** A coding agent's server does not start or answer, for example because Node has moved. Run `setup` again. */
  | "host-fails";

/** Advice. The store counts as healthy in spite of these. */
type AdviceCode =
  /** The store has never been backed up. */
  | "no-backup"
  /** The last backup is 7 days old or more. */
  | "old-backup"
  /** The last backup is no longer where it was put. */
  | "backup-gone"
  /** Upkeep has never run. */
  | "no-upkeep"
  /** Upkeep last ran 7 days ago or more. */
  | "old-upkeep"
  /** The default embedding model is in use, but 30% or more of the latest 200 live memories are not in English. Try the multilingual one. */
  | "not-english"
  /** At least 100 memories are retired or expired, and they outnumber the live ones. */
  | "mostly-dead"
  /** The store is in the system's temporary folder. */
  | "temporary-folder"
  /** PostgreSQL lacks pgvector, so the store is searched by keywords only. */
  | "no-pgvector"
  /** `pg_dump` or `pg_restore` is missing on this machine, or is older than the server. */
  | "missing-tool"
  /** You may not create temporary tables, so the schema was not examined and you cannot restore a backup. */
  | "no-temporary-tables"
  /** `fsync`, `full_page_writes` or `synchronous_commit` is off, so a crash can lose writes. */
  | "unsafe-settings"
  /** `log_statement` or `log_min_duration_statement` can put the text of memories in the server's log. */
  | "values-logged"
  /** A coding agent has the hook, but has not run it yet. Codex first needs your approval under `/hooks`. */
  | "hook-never-ran"
  /** A coding agent has both the plugin and an entry in your settings. */
  | "host-twice"
  /** A coding agent's settings file cannot be read. */
  | "host-unreadable";

/** What a finding is about. Only the command looks at coding agents. Later releases may add codes. */
export type DoctorCode = FixableCode | ProblemCode | AdviceCode | (string & {});

/** Something that is wrong with a store, or could be better. It never quotes a stored text. */
export interface DoctorFinding {
  /** What the finding is about. */
  code: DoctorCode;
  /** A problem makes the store unhealthy, and advice does not. */
  level: "problem" | "advice";
  /** What was found. */
  message: string;
  /** What to do about it. */
  remedy: string;
  /** The ids of the first 100 memories that it is about. */
  ids: string[];
  /** True if `fix` can mend it. */
  fixable: boolean;
  /** True if this run mended it. */
  fixed: boolean;
}

/** What a repair works with. The store is opened for writing only once one asks for it. */
export interface Workshop {
  storage(): Promise<Storage>;
  repairs(): Promise<Repairs>;
  now: number;
  allowContactDetails: boolean;
}

export type ExamineOptions = Pick<Workshop, "now" | "allowContactDetails"> & {
  embedder: "local" | "multilingual" | "other";
};

/** A finding, with the way to mend it if that is safe. */
export interface Diagnosis extends Pick<DoctorFinding, "code" | "level" | "message" | "remedy"> {
  ids?: readonly string[];
  mend?: (workshop: Workshop) => Promise<unknown>;
}

export function problem(
  code: DoctorCode,
  message: string,
  remedy: string,
  ids?: readonly string[],
): Diagnosis {
  return { code, level: "problem", message, remedy, ids };
}

export function advice(code: DoctorCode, message: string, remedy: string): Diagnosis {
  return { code, level: "advice", message, remedy };
}

/** `effect` completes "doctor --fix …". */
export function fixable(
  code: DoctorCode,
  message: string,
  effect: string,
  mend: Diagnosis["mend"],
  ids?: readonly string[],
): Diagnosis {
  return { ...problem(code, message, `"stilltrue doctor --fix" ${effect}.`, ids), mend };
}

export function toFinding({ ids = [], mend, ...told }: Diagnosis, fixed = false): DoctorFinding {
  // An id that was typed by hand can be anything.
  const named = ids.slice(0, MOST_IDS).map(maskSecrets);
  return { ...told, ids: named, fixable: mend !== undefined, fixed };
}

/** Only what a second look no longer finds counts as fixed. */
export function fixedBetween(before: readonly Diagnosis[], after: readonly Diagnosis[]): DoctorFinding[] {
  return before
    .filter(({ code, mend }) => mend && !after.some((left) => left.code === code && left.mend))
    .map((diagnosis) => toFinding(diagnosis, true));
}
