import * as z from "zod";
import { isLive } from "../../model/ageing.js";
import type { Memory, Notice } from "../../model/memory.js";
import type { Link } from "../../model/record.js";
import type { Reader } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import * as field from "../input/fields.js";
import { present } from "../lookup.js";
import { oneOfEachCode } from "../notices.js";
import { type Call, defineOperation } from "../operation.js";
import { embed } from "../read/vectors.js";
import { judgeWaiting, PAGE_SIZE, planRelinking, relink } from "../write/relink.js";

export interface Proposed {
  /** Whether the two are in conflict, or are duplicates. */
  kind: Link["kind"];
  /** The newer of the two, which is now in the review queue. */
  memory: Memory;
  other: Memory;
}

export interface ConsolidateResult {
  /** How many memories were compared. */
  compared: number;
  /** The pairs that were sent to review. Nothing is retired, and a pair that a person has settled never comes again. */
  proposed: Proposed[];
  notices: Notice[];
  dryRun: boolean;
}

/** Gives nothing for a pair of which one side was retired meanwhile. */
function* proposalOf(db: Reader, call: Call, { kind, queuedId, otherId }: Link): Work<Proposed[]> {
  const [newer, older] = [yield* db.get(queuedId), yield* db.get(otherId)];
  if (!newer || !older || !isLive(newer, call.now) || !isLive(older, call.now)) return [];
  return [{ kind, memory: yield* present(db, call, newer), other: yield* present(db, call, older) }];
}

export const consolidate = defineOperation({
  input: z.strictObject({
    dryRun: z.boolean().default(false).describe("Shows the pairs, and sends none to review."),
    onProgress: field
      .callback<(progress: { done: number; total: number }) => void>()
      .optional()
      .describe("Called with how many memories have been compared."),
  }),
  access: "person",
  async run({ dryRun, onProgress }, call): Promise<ConsolidateResult> {
    const hasModel = (await call.embeddings.attempt(["memory"])).length > 0;
    if (hasModel) await embed.run({ dropOthers: false }, call);
    const notices = call.embeddings.takeNotices();
    const served = { status: ["live"] } as const;
    const total = await call.storage.read((db) => db.count(call, served));
    const links = dryRun ? [] : (await judgeWaiting(call)).links;
    let compared = 0;
    for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
      const from: number = before;
      const page = await call.storage.read((db) =>
        db.select(call, served, { limit: PAGE_SIZE, before: from }),
      );
      const plan = await planRelinking(call, page, false);
      notices.push(...plan.notices);
      const isIdle = dryRun || plan.links.length === 0;
      links.push(...(isIdle ? plan.links : await call.storage.write((db) => relink(db, call, plan))));
      compared += page.length;
      onProgress?.({ done: compared, total: Math.max(total, compared) });
      before = page[PAGE_SIZE - 1]?.seq;
    }
    const proposed = (
      await call.storage.read((db) => mapInOrder(links, (link) => proposalOf(db, call, link)))
    ).flat();
    return { compared, proposed, notices: oneOfEachCode(notices), dryRun };
  },
});
