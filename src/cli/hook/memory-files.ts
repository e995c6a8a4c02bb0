import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { treeAt } from "../../checks/working-tree.js";
import { type Document, readDocuments } from "../../files/audit/documents.js";
import { faultOfRepository } from "../../files/audit/history.js";
import { findTargets } from "../../files/audit/targets.js";
import type { Store } from "../../store.js";
import { isInside } from "../../util/files.js";
import { git } from "../../util/git.js";
import { VERSION } from "../../util/version.js";
import { type HookJob, type Report, type StaleLine, StateFile, stampOf } from "./state.js";

/** Changes with the history and with any file that an audit reads. */
function fingerprintOf(root: string, documents: readonly Document[]): string {
  const history = git(root, "rev-parse", "--is-shallow-repository", "HEAD");
  const digest = createHash("sha256").update(`${VERSION}\n${history}`);
  const listed = treeAt(root)
    .list()
    .map((file) => join(root, file));
  for (const path of [...listed, ...documents.map(({ path }) => path)]) {
    digest.update(`\n${path} ${stampOf(path)}`);
  }
  return digest.digest("hex");
}

/** What `audit` proves stale. While nothing has changed, the last result serves. */
async function staleLines(db: string, root: string, documents: readonly Document[]): Promise<StaleLine[]> {
  const cache = new StateFile<{ fingerprint: string; lines: StaleLine[] }>(db, "audit", root);
  const fingerprint = fingerprintOf(root, documents);
  const cached = cache.read();
  if (cached?.fingerprint === fingerprint) return cached.lines;
  const { audit } = await import("../../files/audit/audit.js");
  const { findings, failures } = await audit({ cwd: root, localJudge: false });
  const lines = findings
    .filter(({ level }) => level === "stale")
    .map(({ file, line, token, evidence }) => ({ file, line, token, evidence }));
  // What kept this audit from its job may be gone by the next.
  if (failures.length === 0) cache.write({ fingerprint, lines });
  return lines;
}

/** A handle with no root runs no checks, which for so many memories would take long. */
export async function scanFiles({ db, root }: HookJob, rootless: Store | undefined): Promise<Report> {
  const { workspace, targets, failures } = findTargets([], root);
  // The host does not load what a sparse checkout leaves out. A link out of the project is no fault to tell each time.
  const documents = readDocuments(
    root,
    targets.filter(({ path, chosen }) => existsSync(path) && (chosen || isInside(root, realpathSync(path)))),
    failures,
  );
  const fault = failures[0] ?? (documents.length > 0 ? faultOfRepository(workspace) : undefined);
  const stamps = Object.fromEntries(documents.map(({ file, path }) => [file, stampOf(path)]));
  if (documents.length === 0) return { stamps, overturned: [], stale: [], fault };
  const stale = await staleLines(db, root, documents);
  if (!rootless) return { stamps, overturned: [], stale, fault };
  const { overturnedLines } = await import("./overturned.js");
  return { stamps, overturned: await overturnedLines(rootless, documents), stale, fault };
}
