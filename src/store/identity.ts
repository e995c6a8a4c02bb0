import { resolve } from "node:path";
import * as z from "zod";
import type { Attestor } from "../attestation/attestor.js";
import { StilltrueError } from "../model/errors.js";
import { ACTORS } from "../model/memory.js";
import { projectOf, type Root } from "../model/root.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import type { Identity } from "../operations/operation.js";

const identityInput = z.strictObject({
  scope: field.scope("shared", "all"),
  actor: z.enum(ACTORS).default("person"),
  root: field.text(4096).optional().describe("The folder that the memories describe."),
  attest: field.callback<Attestor>().optional(),
});

/** A root that is given is bound to this scope's project. Otherwise `inherited` stays bound as it is. */
export function readIdentity(input: unknown, inherited?: Root): Identity {
  const { root, attest, ...identity } = parseInput(identityInput, input);
  if (identity.scope === "all" && identity.actor === "agent") {
    throw new StilltrueError(
      "forbidden",
      'Only a person may use the scope "all". Give the agent a user or a project.',
    );
  }
  return {
    ...identity,
    attest,
    root: root === undefined ? inherited : { path: resolve(root), project: projectOf(identity.scope) },
  };
}
