import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import { ACTORS } from "../model/memory.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import type { Identity } from "./connection.js";

const identityInput = z.strictObject({
  scope: field.scope("shared", "all"),
  actor: z.enum(ACTORS).default("person"),
});

export function readIdentity(input: unknown): Identity {
  const identity = parseInput(identityInput, input);
  if (identity.scope === "all" && identity.actor === "agent") {
    throw new StilltrueError(
      "forbidden",
      'Only a person may use the scope "all". Give the agent a user or a project.',
    );
  }
  return identity;
}
