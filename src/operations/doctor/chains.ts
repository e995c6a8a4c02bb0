import type { BrokenLink, Inspection } from "../../storage/inspection.js";
import { counted } from "../../wording/text.js";
import { inBatches } from "../batches.js";
import { type Diagnosis, fixable, problem, type Workshop } from "./finding.js";

const FAULTS: Record<BrokenLink["fault"], { code: string; tell(count: number): string; reason: string }> = {
  dangling: {
    code: "dangling-chain",
    tell: (count) => `${counted(count, "memory names", "memories name")} a replacement that does not exist.`,
    reason: "its replacement has vanished",
  },
  "cross-scope": {
    code: "cross-scope-chain",
    tell: (count) => `${counted(count, "memory names", "memories name")} a replacement in another scope.`,
    reason: "its replacement lay in another scope",
  },
  loop: {
    code: "looping-chain",
    tell: (count) =>
      `${counted(count, "chain of replacements runs", "chains of replacements run")} in a loop.`,
    reason: "its replacements ran in a loop",
  },
};

async function cut(links: readonly BrokenLink[], { storage, now }: Workshop): Promise<void> {
  await inBatches(links, async (batch) =>
    (await storage()).write(function* (db) {
      for (const { id, supersededBy, fault } of batch) {
        const record = yield* db.get(id);
        if (record?.supersededBy !== supersededBy) continue;
        // A cleared pointer alone means "serve it again". Moving the depth with it says that it stays retired.
        const after = { ...record, supersededBy: null, depth: record.depth - 1 };
        yield* db.update(record, after, {
          type: "mended",
          at: now,
          actor: "person",
          reason: FAULTS[fault].reason,
        });
      }
    }),
  );
}

export async function* diagnoseChains(inspection: Inspection): AsyncGenerator<Diagnosis> {
  const broken = await inspection.brokenLinks();
  for (const [fault, { code, tell }] of Object.entries(FAULTS)) {
    const links = broken.filter((link) => link.fault === fault);
    if (links.length === 0) continue;
    const ids = links.map(({ id }) => id);
    const effect =
      'clears the pointer, and revives nothing. "stilltrue restore ID --all" serves a memory again';
    yield fixable(code, tell(links.length), effect, (workshop) => cut(links, workshop), ids);
  }

  const replaced = await inspection.liveButReplaced();
  if (replaced.length > 0) {
    yield problem(
      "live-but-replaced",
      `${counted(replaced.length, "memory is", "memories are")} live, though superseded_by names a replacement.`,
      'Retire it with "stilltrue forget ID --all", or keep it by setting superseded_by to NULL.',
      replaced,
    );
  }

  const rivals = await inspection.rivalHolders();
  if (rivals.length > 0) {
    yield problem(
      "rival-holders",
      `${rivals.length} live memories share a key with another in their scope, where one should hold it.`,
      'Retire the wrong ones with "stilltrue forget ID --all", then run "stilltrue doctor --fix".',
      rivals,
    );
  }
}
