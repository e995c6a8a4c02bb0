import * as z from "zod";
import { endOf, isLive } from "../../model/ageing.js";
import type { AttachedCheck } from "../../model/attached-checks.js";
import { StilltrueError } from "../../model/errors.js";
import { givenIn } from "../../model/fields.js";
import type { Memory } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey, lastingScope, projectOf, type Scope, toScopeKey } from "../../model/scope.js";
import { mapInOrder } from "../../storage/work.js";
import * as field from "../input/fields.js";
import { writeInput } from "../input/write.js";
import { findLive, presentAll, selectAll } from "../lookup.js";
import { type Call, defineOperation } from "../operation.js";
import { transact, transactOnOne } from "../transaction.js";
import { commit } from "./commit.js";
import { draftOf } from "./draft.js";
import { prepare } from "./prepare.js";

/** A person's trust in a check was for the note's words, and a derived check is for those words in that project. */
function inheritedChecks(
  note: MemoryRecord,
  { fact = note.fact, scope }: { fact?: string; scope?: Scope },
  { actor }: Call,
): AttachedCheck[] {
  const isReworded = fact !== note.fact;
  const leavesProject = scope !== undefined && projectOf(scope) !== projectOf(fromScopeKey(note.scope));
  const kept = note.checks.filter(({ derived }) => !(derived && (isReworded || leavesProject)));
  return isReworded && actor === "agent"
    ? kept.map(({ check, fromToken, admitted }) => ({
        check,
        fromToken,
        admitted,
        derived: false,
        vouched: false,
      }))
    : kept;
}

export const promote = defineOperation({
  input: writeInput
    .pick({ fact: true, source: true, trigger: true, key: true, subject: true, expires: true, scope: true })
    .partial()
    .extend({ id: field.id, kind: field.kind.optional() }),
  access: "anyone",
  async run({ id, ...given }, call) {
    const note = await call.storage.read((db) => findLive(db, call, id));
    if (note.tier !== "session") {
      throw new StilltrueError(
        "invalid",
        `Memory ${id} is durable already. Only a working note can be promoted.`,
      );
    }
    const isSameFact = given.fact === undefined && given.scope === undefined;
    const worded = draftOf(
      {
        ...givenIn(note),
        fact: note.fact,
        source: note.source,
        origin: note.origin,
        kind: note.kind,
        scope: lastingScope(fromScopeKey(note.scope)),
        trigger: call.actor === "person" ? "user-affirmed" : "task-completion",
        tier: "durable",
        ...given,
      },
      call,
      {
        checks: inheritedChecks(note, given, call),
        citations: isSameFact ? (note.citations ?? []).filter(({ derived }) => !derived) : [],
      },
    );
    const draft = await prepare(call, worded);

    return transactOnOne(call, function* (tx) {
      yield* findLive(tx.db, call, id);
      const written = yield* commit(tx, draft);
      // A note in a narrower scope is not replaced, and would be served beside the new memory.
      const left = yield* tx.find(id);
      if (written.memory.status === "live" && isLive(left, call.now)) {
        yield* tx.change(left, { expiresAt: call.now }, "promoted", `written anew as ${written.memory.id}`);
      }
      return written;
    });
  },
});

export interface EndSessionResult {
  /** The working notes that have now expired. */
  ended: Memory[];
}

export const endSession = defineOperation({
  input: z.strictObject({
    before: z
      .union(
        [z.date(), z.iso.datetime({ offset: true })],
        "must be a Date, or a time such as 2027-03-31T12:00:00Z",
      )
      .optional()
      .describe(
        "Expires only the working notes written before this time. Later ones may belong to another conversation.",
      ),
  }),
  access: "anyone",
  run({ before }, call): Promise<EndSessionResult> {
    if (call.scope === "all") {
      throw new StilltrueError(
        "invalid",
        'A handle on "all" has no session to end. Use the scope that wrote the working notes.',
      );
    }
    const own = toScopeKey(call.scope);
    return transact(call, function* (tx) {
      const notes = yield* selectAll(tx.db, call, { status: "all", tier: "session" });
      const running = notes.filter(
        (note) =>
          note.scope === own &&
          (note.state === "live" || note.state === "pending") &&
          endOf(note) > call.now &&
          (!before || note.createdAt < new Date(before).getTime()),
      );
      const ended = yield* mapInOrder(running, (note) => tx.change(note, { expiresAt: call.now }, "ended"));
      return { ended: yield* presentAll(tx.db, call, ended) };
    });
  },
});
