import { resolve } from "node:path";
import { workspaceOf } from "../../operations/access/projects.js";
import { timeZoneOf } from "../../operations/operation.js";
import { type AuditOptions, emptyReport, examine, judgeOf } from "./examine.js";
import type { AuditedStore, AuditReport, Finding, FindingKinds } from "./finding.js";
import { mayBeStore } from "./targets.js";

export type { AuditedStore, AuditOptions, AuditReport, Finding, FindingKinds };

async function auditNotes(options: AuditOptions): Promise<AuditReport> {
  const report = await examine(options);
  return { ...report, findings: report.findings.map(({ claim: _, ...finding }) => finding) };
}

/**
 * Checks a project's memory files against its code and its git history, and other tools' stores against themselves.
 * It only reads, needs no store of its own, and runs none of the code.
 *
 * @example
 * const { findings } = await audit({ paths: ["CLAUDE.md"] });
 */
export async function audit(options: AuditOptions = {}): Promise<AuditReport> {
  const { paths = [], cwd = ".", now = () => new Date(), timeZone, history, dateOrder } = options;
  const candidates = paths.filter((path) => mayBeStore(resolve(cwd, path)));
  if (candidates.length === 0 || options.changed || options.base !== undefined) return auditNotes(options);

  const { storesAmong, withStores } = await import("./stores.js");
  const { root } = workspaceOf(cwd);
  const stores = await storesAmong(candidates, cwd, {
    root,
    history: history && resolve(cwd, history),
    dateOrder,
  });
  const notes = paths.filter((path) => !stores.has(path));
  const report = notes.length > 0 ? await auditNotes({ ...options, paths: notes }) : emptyReport(root);
  if (stores.size === 0) return report;
  return withStores(report, [...stores.values()], {
    root,
    now: now().getTime(),
    timeZone: timeZoneOf({ timeZone }),
    judge: judgeOf(options.localJudge),
  });
}
