import * as z from "zod";
import { inspected } from "./checking/inspect.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { find } from "./reading/find.js";
import { present } from "./reading/present.js";

export const get = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "anyone",
  async run({ id }, call) {
    await call.usage.flush();
    const memory = await call.storage.read(function* (db) {
      return yield* present(db, call, yield* find(db, call, id));
    });
    return (await inspected(call, { memory })).memory;
  },
});
