import { writeInput } from "./input/write.js";
import { defineOperation } from "./operation.js";
import { commit } from "./writing/commit.js";
import { draftOf } from "./writing/draft.js";
import { transact } from "./writing/ledger.js";

export const remember = defineOperation({
  input: writeInput,
  access: "anyone",
  run(input, call) {
    const draft = draftOf(input, call);
    return transact(call, (ledger) => commit(ledger, draft));
  },
});
