import * as z from "zod";
import type { Actor } from "../model/memory.js";
import type { HandleScope } from "../model/scope.js";
import { defineOperation, timeZoneOf } from "./operation.js";

export interface IdentityResult {
  scope: HandleScope;
  actor: Actor;
  readOnly: boolean;
  timeZone: string;
}

export const identity = defineOperation({
  input: z.strictObject({}),
  access: "anyone",
  run: async (_, call): Promise<IdentityResult> => ({
    scope: call.scope,
    actor: call.actor,
    readOnly: call.remote?.readOnly ?? false,
    timeZone: timeZoneOf(call),
  }),
});
