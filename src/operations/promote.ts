import { StilltrueError } from "../model/errors.js";
import { fromScopeKey, lastingScope } from "../model/scope.js";
import { isLive } from "../model/status.js";
import * as field from "./input/fields.js";
import { writeInput } from "./input/write.js";
import { defineOperation } from "./operation.js";
import { findLive } from "./reading/find.js";
import { commit } from "./writing/commit.js";
import { draftOf } from "./writing/draft.js";
import { transact } from "./writing/ledger.js";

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
    const draft = draftOf(
      {
        fact: note.fact,
        source: note.source,
        origin: note.origin,
        kind: note.kind,
        key: note.key ?? undefined,
        subject: note.subject ?? undefined,
        recheckOn: note.recheckOn,
        metadata: note.metadata,
        scope: lastingScope(fromScopeKey(note.scope)),
        trigger: call.actor === "person" ? "user-affirmed" : "task-completion",
        tier: "durable",
        ...given,
      },
      call,
    );

    return transact(call, function* (ledger) {
      yield* findLive(ledger.db, call, id);
      const written = yield* commit(ledger, draft);
      // A note in a narrower scope is not replaced, and would be served beside the new memory.
      const left = yield* ledger.find(id);
      if (written.memory.status === "live" && isLive(left, call.now)) {
        yield* ledger.change(
          left,
          { expiresAt: call.now },
          "promoted",
          `written anew as ${written.memory.id}`,
        );
      }
      return written;
    });
  },
});
