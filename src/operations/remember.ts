import * as field from "./input/fields.js";
import { writeInput } from "./input/write.js";
import { defineOperation } from "./operation.js";
import { attestWrite, told } from "./writing/attesting.js";
import { commit } from "./writing/commit.js";
import { draftOf } from "./writing/draft.js";
import { transactOnOne } from "./writing/ledger.js";
import { prepare } from "./writing/prepare.js";

export const remember = defineOperation({
  input: writeInput.extend({ quote: field.quote.optional() }),
  access: "anyone",
  async run({ quote, ...input }, unattested) {
    const { call, draft, attestation } = await attestWrite(unattested, quote, (as) => draftOf(input, as));
    const prepared = await prepare(call, draft);
    return told(attestation, await transactOnOne(call, (ledger) => commit(ledger, prepared)));
  },
});
