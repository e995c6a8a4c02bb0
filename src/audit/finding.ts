/** One thing that is wrong, or may be, on one line of a memory file. */
export interface Finding {
  /** Relative to the root. */
  file: string;
  line: number;
  /** Later releases may add kinds. */
  kind:
    | "path"
    | "symbol"
    | "script"
    | "dependency"
    | "version"
    | "secret"
    | "date"
    | "contradiction"
    | "load-limit"
    | (string & {});
  token: string;
  /** `stale` is proved, `suspect` was never found, and a `note` is about the file and not the repository. */
  level: "stale" | "suspect" | "note";
  evidence: string;
  /** The line, with secrets masked. */
  text: string;
  /** What the token should be now, after a proved rename. */
  replacement?: string;
}

export interface AuditReport {
  /** The project that the files were checked against. */
  root: string;
  /** The memory files that were read, relative to the root. */
  files: string[];
  /** How many claims were checked. */
  claims: number;
  findings: Finding[];
  /** What could not be checked, and why. */
  unchecked: string[];
}

export type Judgement = Pick<Finding, "level" | "evidence" | "replacement">;

/** A finding as its judge gives it. */
export type Remark = Omit<Finding, "text">;

export function failsAudit({ level, kind }: Finding): boolean {
  return level === "stale" || kind === "secret";
}
