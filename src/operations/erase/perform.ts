import * as z from "zod";
import { statusOf } from "../../model/ageing.js";
import type { Erasure } from "../../model/bookkeeping.js";
import type { StilltrueError } from "../../model/errors.js";
import type { Memory, Notice } from "../../model/memory.js";
import { maySee } from "../../model/privacy.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey } from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { findSecrets, maskSecrets } from "../../text/screen/secrets.js";
import { type BackupHolding, settleBackups } from "../backup/scrub.js";
import type { Call } from "../operation.js";
import { holdToPreview, previewInput } from "./preview.js";
import { carryOut, finishErasing, type Removal } from "./removal.js";

export const erasingInput = z.strictObject({
  preview: previewInput,
  dryRun: z.boolean().default(false).describe("Only reports what would be erased, and changes nothing."),
  scrubBackups: z
    .boolean()
    .default(true)
    .describe("Also rewrites the backups that contain it. If false, the next upkeep does that."),
});

export type Affected = Pick<Memory, "id" | "scope" | "status"> & {
  /** Given only in a dry run, with credentials masked. The real answer may be logged, so there it is null. */
  fact: string | null;
};

export interface EraseResult {
  /** The memories that were erased, oldest first. */
  erased: Affected[];
  /** The memories that stay, but without the text. */
  redacted: Affected[];
  /**
   * On SQLite, no byte of it is left in the store's files. On PostgreSQL no query finds it, but the server may keep the bytes.
   * If false after a real call, the next upkeep finishes the work. Exports, moved backups and disk snapshots are never reached.
   */
  complete: boolean;
  /** The backups that contain it, or did until they were scrubbed. Always empty over HTTP. */
  backups: BackupHolding[];
  notices: Notice[];
  dryRun: boolean;
  /** Given by a dry run. Pass it to the real call, which then fails as `stale` if it would affect other memories. */
  preview?: string;
}

export interface Plan extends Removal {
  erasures: Erasure[];
  /** The text that goes, which is looked at for credentials. */
  texts: string[];
  notices?: Notice[];
}

function rotation(texts: readonly string[]): Notice {
  const label = texts.flatMap((text) => findSecrets(text))[0]?.label;
  const what = label
    ? `This contained what looks like ${label}. Rotate it`
    : "If this contained a secret, rotate it";
  return { code: "rotate", message: `${what}: erasing cannot take back what was already read or sent.` };
}

function unfinished({ code, message }: StilltrueError): Notice {
  const cause = code === "locked" ? "Another process is using the store." : message;
  return {
    code: "unfinished",
    message: `It is erased, but its bytes are still in the store's files. ${cause} The next upkeep finishes this, as does "stilltrue doctor --fix".`,
  };
}

function inBackups(backups: readonly BackupHolding[], hopeless: number, wouldScrub: boolean): Notice[] {
  const count = (wanted: string) => backups.filter(({ status }) => status === wanted).length;
  const remedy = wouldScrub
    ? "Erasing removes it from them too."
    : 'A restore leaves it out, and the next upkeep removes it from them, as does "stilltrue backup scrub".';
  const deletes = hopeless > 0 ? `, and deletes the ${hopeless} that cannot be scrubbed at all` : "";
  const messages = {
    "in-backups": count("holds") > 0 && `It is still in ${count("holds")} of the backups. ${remedy}`,
    "unreadable-backups":
      count("unreadable") > 0 &&
      `${count("unreadable")} of the backups could not be read or changed, and may still contain it. The next upkeep or "stilltrue backup scrub" tries again${deletes}.`,
  };
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

/** What `erase`, `eraseScope` and `redact` share: all but deciding what goes. */
export async function performErasure(
  call: Call,
  { dryRun, scrubBackups, preview }: z.output<typeof erasingInput>,
  decide: (db: Reader) => Work<Plan>,
): Promise<EraseResult> {
  const asPreviewed = ({ deletes, rewrites }: Plan) =>
    holdToPreview([...deletes, ...rewrites.map(({ record }) => record)], { dryRun, preview });
  const plan = dryRun
    ? await call.storage.read(decide)
    : await call.storage.write(function* (db) {
        const decided = yield* decide(db);
        asPreviewed(decided);
        yield* carryOut(db, decided.erasures, decided);
        return decided;
      });
  const obstacle = dryRun ? undefined : await finishErasing(call.storage);
  // Rewriting every backup would hold up a server's other callers, so there it is left to the upkeep.
  const scrub = scrubBackups && !call.remote;
  const { holdings: backups, hopeless } = await settleBackups(call, plan.erasures, {
    dryRun,
    scrub,
  });
  const describe = (record: MemoryRecord): Affected => ({
    id: record.id,
    scope: fromScopeKey(record.scope),
    status: statusOf(record, call.now),
    fact: dryRun && maySee(call, record) ? maskSecrets(record.fact) : null,
  });
  const { beyondScrub } = call.storage;
  const isEmpty = plan.deletes.length + plan.rewrites.length + backups.length === 0;
  return {
    erased: plan.deletes.map(describe),
    redacted: plan.rewrites.map(({ record }) => describe(record)),
    complete: !dryRun && !obstacle,
    backups,
    notices: [
      ...(obstacle ? [unfinished(obstacle)] : []),
      ...(plan.notices ?? []),
      ...inBackups(backups, hopeless.length, dryRun && scrub),
      ...(beyondScrub && !isEmpty ? [{ code: "database-copies", message: beyondScrub }] : []),
      ...(isEmpty ? [] : [rotation(plan.texts)]),
    ],
    dryRun,
    ...asPreviewed(plan),
  };
}
