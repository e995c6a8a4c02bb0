import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { notFound } from "./reading/find.js";

const SHORTEST_PREFIX = 3;
const MOST_NAMED = 5;

export const resolveId = defineOperation({
  input: z.strictObject({ prefix: field.id }),
  access: "anyone",
  async run({ prefix }, call): Promise<string> {
    const found = await call.storage.read((db) =>
      db.select(call, { status: "all", idPrefix: prefix }, { limit: MOST_NAMED }),
    );
    const ids = found.map(({ id }) => id);
    const [only] = ids;
    if (only === undefined) throw notFound(prefix);
    if (ids.includes(prefix)) return prefix;
    if (ids.length === 1 && prefix.length >= SHORTEST_PREFIX) return only;
    throw new StilltrueError(
      "ambiguous",
      `That is too little of an id: it could be ${ids.join(", ")}. Type more of it.`,
    );
  },
});
