import { hash, randomBytes } from "node:crypto";
import * as z from "zod";
import type { TokenRecord } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { ACTORS, type Actor, type Notice } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import {
  fromScopeKey,
  type HandleScope,
  type Scope,
  type ScopeFields,
  toScopeKey,
} from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { parseExpiry } from "../../text/dates/parse.js";
import { screenFields, screenScope } from "../../text/screen/fields.js";
import * as field from "../input/fields.js";
import { defineOperation, timeZoneOf } from "../operation.js";
import { unusedId } from "../transaction.js";

/** The screen knows this prefix, so a token cannot be remembered by mistake. */
const PREFIX = "stilltrue_";

export const newSecret = () => PREFIX + randomBytes(32).toString("hex");

/** 256 random bits cannot be guessed, so they need no salt and no slow hash. */
export const digestOfToken = (secret: string) => hash("sha256", secret);

/** Everything about a token except the token itself. */
export interface TokenInfo {
  id: string;
  name: string | null;
  /** The scope in which it may write. It can also read the wider ones. */
  scope: Scope;
  /** Whose rights its holder has. */
  actor: Actor;
  /** It may call only the verbs that change nothing. */
  readOnly: boolean;
  /** It may read `/metrics`, and no memory. */
  metrics: boolean;
  /** Each request names a user in the header `Stilltrue-User`, who is added to `scope`. Its holder can name any user. */
  service: boolean;
  createdAt: string;
  /** Null if it never expires. */
  expiresAt: string | null;
  expired: boolean;
}

function describeToken(token: TokenRecord, now: number): TokenInfo {
  const { id, name, scope, actor, readOnly, metrics, service, createdAt, expiresAt } = token;
  return {
    id,
    name,
    scope: fromScopeKey(scope),
    actor,
    readOnly,
    metrics,
    service,
    createdAt: toIso(createdAt),
    expiresAt: toIso(expiresAt),
    expired: expiresAt !== null && expiresAt <= now,
  };
}

export interface CreateTokenResult extends TokenInfo {
  /** The secret, which is shown only this once. The store keeps only its hash. */
  token: string;
  notices: Notice[];
}

/** A folder's project has a longer id than the folder's name, and a token for the name would see nothing of it. */
function* aboutProject(db: Reader, project: string | undefined): Work<Notice[]> {
  const ids = (yield* db.projects()).map(({ id }) => id);
  const meant = ids.filter((id) => id.replace(/-\w+$/, "") === project);
  if (meant.length === 0 || ids.some((id) => id === project)) return [];
  const message = `This token does not see the project ${meant.join(" or ")}. If you meant that, give its whole id.`;
  return [{ code: "similar-project", message }];
}

type Rights = Pick<TokenRecord, "scope" | "actor" | "readOnly" | "metrics" | "service">;
type Asked = Omit<Rights, "scope" | "actor"> & { scope?: ScopeFields; actor?: Actor };

/** An application speaks for its users, and must be able to erase one. So by default it has a person's rights. */
function rightsOfService({ scope, actor = "person", ...flags }: Asked): Rights {
  if (scope?.user !== undefined) {
    throw new StilltrueError(
      "invalid",
      "A service token takes its user from each request, so give it no user.",
    );
  }
  if (scope?.session !== undefined) {
    throw new StilltrueError(
      "invalid",
      "Give a service token no session: erasing a user would miss all that outlasts the session.",
    );
  }
  screenScope(scope ?? "shared");
  return { ...flags, scope: toScopeKey(scope ?? "shared"), actor };
}

function rightsOf(asked: Asked): Rights {
  const { scope, actor, ...flags } = asked;
  if (flags.metrics && flags.service)
    throw new StilltrueError("invalid", "A token is for metrics or for a service. Make one for each.");
  if (flags.service) return rightsOfService(asked);
  if (flags.metrics && !scope && !actor) return { ...flags, scope: "shared", actor: "agent", readOnly: true };
  if (flags.metrics)
    throw new StilltrueError("invalid", "A token for metrics reads no memory, so give it no scope or actor.");
  if (!scope)
    throw new StilltrueError("invalid", "scope is required. Name a user, a project, an agent or a session.");
  if (!actor) throw new StilltrueError("invalid", "actor is required, and must be one of: person, agent.");
  screenScope(scope);
  return { ...flags, scope: toScopeKey(scope), actor };
}

export const createToken = defineOperation({
  input: z.strictObject({
    scope: field
      .scope()
      .optional()
      .describe("Where it may write. Required, except for a metrics or service token."),
    actor: z
      .enum(ACTORS)
      .optional()
      .describe(
        "Whose rights its holder has. Required, except that a service token has a person's by default.",
      ),
    readOnly: z.boolean().default(false).describe("It may call only the verbs that change nothing."),
    metrics: z
      .boolean()
      .default(false)
      .describe("It may read /metrics and nothing else. Give no scope or actor."),
    service: z
      .boolean()
      .default(false)
      .describe(
        "For an application with many users: each request names its user in the header Stilltrue-User.",
      ),
    expires: field.when.optional().describe("When it expires: 30d, 2027-03-31 or never. By default never."),
    name: field.label.optional().describe("What it is for."),
  }),
  access: "person",
  async run({ expires = "never", name = null, ...asked }, call): Promise<CreateTokenResult> {
    screenFields({ name }, call);
    const granted = rightsOf(asked);
    const expiresAt = parseExpiry(expires, call.now, timeZoneOf(call));
    if (expiresAt !== null && expiresAt <= call.now)
      throw new StilltrueError("invalid", "expires is in the past. Give a later time, or leave it out.");
    const token = newSecret();
    const rights = { ...granted, name, createdAt: call.now, expiresAt };
    return call.storage.write(function* (db) {
      const record = { id: yield* unusedId(db), hash: digestOfToken(token), ...rights };
      yield* db.addToken(record);
      return {
        token,
        ...describeToken(record, call.now),
        notices: yield* aboutProject(db, asked.scope?.project),
      };
    });
  },
});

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
    const record = await storage.read((db) => db.tokenWithHash(digestOfToken(token)));
    return record && describeToken(record, now);
  },
});

export const revokeToken = defineOperation({
  input: z.strictObject({ id: field.label.describe("The id of a token, or the token itself.") }),
  access: "person",
  run: ({ id }, { storage, now }) =>
    storage.write<{ revoked: TokenInfo }>(function* (db) {
      // Someone who finds a leaked token does not know its id.
      const record =
        (yield* db.tokenWithHash(digestOfToken(id))) ?? (yield* db.tokens()).find((one) => one.id === id);
      if (!record)
        throw new StilltrueError(
          "not-found",
          'There is no such token. "stilltrue token list" shows their ids.',
        );
      yield* db.deleteToken(record.id);
      return { revoked: describeToken(record, now) };
    }),
});

interface IdentityResult {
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
