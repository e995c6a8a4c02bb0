import type { FileCheck } from "../../model/check.js";

/** The kinds of finding. In a memory file, a kind that can be `stale` is so only with a proof, and otherwise `suspect`. */
export interface FindingKinds {
  /** A file, a folder or a rule's pattern of files that was deleted or renamed, or is not found. */
  path: true;
  /** A function, type, field or other name that the code no longer has, or that is not found. */
  symbol: true;
  /** A script, a target, a service or a program that the project does not define. */
  script: true;
  /** A dependency or a package manager that is no longer declared or used. */
  dependency: true;
  /** A version that a manifest disagrees with. A difference of patch level is only `suspect`. */
  version: true;
  /** A constant or a default whose value has changed since the line was written. */
  value: true;
  /** A number of files, items or members that has changed since the line was written. */
  count: true;
  /** A command-line flag that the project declared when the line was written, and does not now. */
  flag: true;
  /** With `changed` or `base`: the change alters code that the line rested on. It is always `suspect`. */
  evidence: true;
  /** A credential, which is masked in the report. It is a `note`, but fails the audit. */
  secret: true;
  /** A deadline that has passed, or words such as "this week" whose time is over. It is a `note`. */
  date: true;
  /** Two lines, or two live memories of one owner, that are in conflict. It is a `note`. */
  contradiction: true;
  /** The first line past what Claude Code loads of MEMORY.md (200 lines or 25 KB), or Codex of AGENTS.md (32 KiB). */
  "load-limit": true;
  /**
   * In a store: a memory that is still there after its expiry. It is `stale`, and the other kinds of a store are
   * notes.
   */
  expired: true;
  /** In a store: a live memory that was last written over 90 days ago. */
  old: true;
  /** In a store: the same words twice, for one owner. */
  duplicate: true;
  /** In a store: text that is still there, though it was deleted or retired with no successor. */
  deleted: true;
  /** A store's file that is kept in memory, and so is lost at a restart. This is found only on Linux. */
  tmpfs: true;
}

/** One thing that is wrong, or may be, on one line of a memory file or in one record of a store. */
export interface Finding {
  /** Relative to the root. */
  file: string;
  /** Counted from 1. It is 0 in a store that has no lines. */
  line: number;
  /** In a store, what to look for, such as `vector_store.db, id 3f2a`. */
  place?: string;
  /** One of `FindingKinds`. Later releases may add kinds. */
  kind: keyof FindingKinds | (string & {});
  /** The words that the finding is about, such as a path, a name or a version. */
  token: string;
  /** `stale` is proved false, `suspect` is not found or in doubt, and a `note` is about the file and not the project. */
  level: "stale" | "suspect" | "note";
  /** Why it was reported, in words for a person. */
  evidence: string;
  /** The line, or the start of the memory, with secrets masked. */
  text: string;
  /** What the token should be now, if the project leaves no doubt of that. */
  replacement?: string;
}

/** Another tool's store, as a whole. */
export interface AuditedStore {
  /** What it turned out to be, such as `mem0` or `csv`. */
  format: string;
  /** Relative to the root. */
  files: string[];
  /** How many records were read, earlier versions and deleted ones included. */
  records: number;
  /** How many findings there are of each kind. The report lists the first 100 of each. */
  counts: Record<string, number>;
}

export interface AuditReport {
  /** The project that the files were checked against. */
  root: string;
  /** The memory files and the files of stores that were read, relative to the root. */
  files: string[];
  /** How many claims were read from the memory files: paths, names, scripts, dependencies and versions. */
  claims: number;
  /** One that is `stale`, or of the kind `secret`, fails the audit. */
  findings: Finding[];
  /** What could not be checked, and why. */
  unchecked: string[];
  /** Those of `unchecked` that could hide a finding. With any, the audit has not passed, whatever it found. */
  failures: string[];
  /** Present if a path was another tool's store. */
  stores?: AuditedStore[];
}

export type Judgement = Pick<Finding, "level" | "evidence" | "replacement">;

/** A finding as its judge gives it. */
export interface Remark extends Omit<Finding, "text"> {
  /** What the line claims, and the file in which that once held. */
  claim?: { check: FileCheck; foundIn?: string | undefined };
}

export function failsAudit({ level, kind }: Finding): boolean {
  return level === "stale" || kind === "secret";
}
