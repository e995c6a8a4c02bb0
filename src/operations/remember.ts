import { writeInput } from "./input/write.js";
import { defineOperation } from "./operation.js";
import { commit } from "./writing/commit.js";
import { draftOf } from "./writing/draft.js";
import { transactOnOne } from "./writing/ledger.js";
import { prepare } from "./writing/prepare.js";

export const remember = defineOperation({
  input: writeInput,
  access: "anyone",
  async run(input, call) {
    const draft = await prepare(call, draftOf(input, call));
    return transactOnOne(call, (ledger) => commit(ledger, draft));
  },
});
