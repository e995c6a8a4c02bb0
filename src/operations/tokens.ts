import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { describeToken, type TokenInfo } from "./tokens/describe.js";
import { hashOf } from "./tokens/secret.js";

export const listTokens = defineOperation({
  input: z.strictObject({}),
  access: "person",
  async run(_, { storage, now }): Promise<{ tokens: TokenInfo[] }> {
    return { tokens: (await storage.read((db) => db.tokens())).map((one) => describeToken(one, now)) };
  },
});

export const findToken = defineOperation({
  input: z.strictObject({ token: z.string() }),
  access: "anyone",
  async run({ token }, { storage, now }): Promise<TokenInfo | undefined> {
    const record = await storage.read((db) => db.tokenWithHash(hashOf(token)));
    return record && describeToken(record, now);
  },
});

export const revokeToken = defineOperation({
  input: z.strictObject({ id: field.label.describe("The id of a token, or the token itself.") }),
  access: "person",
  run: ({ id }, { storage, now }) =>
    storage.write<{ revoked: TokenInfo }>(function* (db) {
      // Who finds a leaked token has no id for it.
      const record =
        (yield* db.tokenWithHash(hashOf(id))) ?? (yield* db.tokens()).find((one) => one.id === id);
      if (!record)
        throw new StilltrueError(
          "not-found",
          'There is no such token. "stilltrue token list" shows their ids.',
        );
      yield* db.deleteToken(record.id);
      return { revoked: describeToken(record, now) };
    }),
});
