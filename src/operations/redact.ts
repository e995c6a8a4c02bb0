import { ofWords } from "../erasure/fingerprints.js";
import { REDACTED, reachOfMemory } from "../erasure/redaction.js";
import { scopesSeenFrom, sees } from "../model/scope.js";
import type { Reader } from "../storage/storage.js";
import type { Work } from "../storage/work.js";
import { blankErasure, erasureOf, erasuresOfText } from "./erasing/erasures.js";
import { erasingInput, type Plan, performErasure } from "./erasing/perform.js";
import { removalFor } from "./erasing/removal.js";
import { isFencedOff, refuseIfFencedOff } from "./fence.js";
import * as field from "./input/fields.js";
import { type Call, defineOperation } from "./operation.js";
import { find } from "./reading/find.js";

function* decide(db: Reader, call: Call, text: string, id: string | undefined): Work<Plan> {
  const blank = yield* blankErasure(db, call.now);
  const mayChange = (scope: string) => sees(call.scope, scope) && !isFencedOff(call, scope);
  if (id === undefined) {
    const reach = call.scope === "all" ? ["all"] : scopesSeenFrom(call.scope).filter(mayChange);
    const erasures = erasuresOfText(blank, text, reach);
    return { ...(yield* removalFor(db, erasures, call.scope)), erasures, texts: [text] };
  }
  const record = yield* find(db, call, id);
  refuseIfFencedOff(call, record.scope);
  const versions = (yield* db.versions(record)).filter(({ scope }) => mayChange(scope));
  const erasures = erasuresOfText(blank, text, versions.map(reachOfMemory));
  const removal = yield* removalFor(db, erasures, call.scope);
  // An import would bring the old wording back under a new id, which these erasures do not reach.
  const facts = new Map(removal.rewrites.map(({ record }) => [record.id, record.fact]));
  const reworded = versions.filter(({ id, fact }) => (facts.get(id) ?? fact) !== fact);
  const wordings = erasureOf(
    blank,
    "text",
    reworded.map((version) => ofWords(blank.key, version)),
  );
  return { ...removal, erasures: [...erasures, wordings], texts: [text] };
}

export const redact = defineOperation({
  input: erasingInput.extend({
    text: field
      .text(10_000)
      .refine(
        (text) => !REDACTED.includes(text),
        `is part of ${REDACTED}, which takes its place: give more of it`,
      )
      .describe("The text to take out, exactly as it is stored."),
    id: field.id
      .optional()
      .describe("Only in this memory's versions. By default in all that the handle sees."),
  }),
  access: "person",
  run: ({ text, id, ...options }, call) => performErasure(call, options, (db) => decide(db, call, text, id)),
});
