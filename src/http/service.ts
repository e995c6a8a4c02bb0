import { StilltrueError } from "../model/errors.js";
import { type HandleScope, UNKNOWN_OWNER } from "../model/scope.js";
import { attempt } from "../util/errors.js";
import { isFields } from "../util/json.js";
import type { Caller } from "./requests.js";

export const USER_HEADER = "Stilltrue-User";

/** In characters, once decoded. An e-mail address fits. */
export const LONGEST_USER = 256;

const badHeader = (problem: string) => new StilltrueError("invalid", `The ${USER_HEADER} header ${problem}.`);

const ENCODE = "Percent-encode the id as UTF-8, as encodeURIComponent does";

/** Nothing is trimmed or folded, since two users must never become one. */
function userIn(header: string | undefined): string {
  if (header === undefined) throw badHeader("is missing. A service token names its user in every request");
  if (header === "") throw badHeader("is empty. Give the user's id");
  // Repeated headers arrive as one, joined by commas.
  if (header.includes(","))
    throw badHeader("is repeated, or has a comma. Name one user, and write a comma in an id as %2C");
  if (/[^!-~]/.test(header)) throw badHeader(`has a space, or a character that is not ASCII. ${ENCODE}`);
  const user = attempt(() => decodeURIComponent(header));
  if (user === undefined) throw badHeader(`has a % that is not part of an encoded character. ${ENCODE}`);
  if ([...user].length > LONGEST_USER)
    throw badHeader(`is too long. An id has at most ${LONGEST_USER} characters`);
  if (user !== user.trim() || /\p{Cc}/u.test(user))
    throw badHeader("names an id with a control character, or with a space at either end");
  if (user === UNKNOWN_OWNER.user)
    throw badHeader(`names ${user}, under which an import keeps the memories of many users`);
  return user;
}

/** A service token becomes a token of the user whom the header names. Any other stays as it is. */
export function withUser(caller: Caller, header: string | undefined): Caller {
  const { identity } = caller;
  if (identity.remote.service) {
    const scope = { user: userIn(header), ...(typeof identity.scope === "object" && identity.scope) };
    return { ...caller, identity: { ...identity, scope } };
  }
  if (header === undefined) return caller;
  // To ignore it would put all of an application's users into one scope.
  throw new StilltrueError(
    "forbidden",
    `Only a token from "stilltrue token create --service" may send ${USER_HEADER}. This one has a fixed scope.`,
  );
}

/** Refuses the whole request if it, or an input of its batch, names a scope that is not within the user's. */
export function refuseOtherScopes(own: HandleScope, input: { scope?: unknown; inputs?: unknown }): void {
  const isWithin = (scope: unknown) =>
    isFields(scope) && Object.entries(own).every(([name, id]) => scope[name] === id);
  const batch = Array.isArray(input.inputs) ? input.inputs.filter(isFields) : [];
  if ([input, ...batch].every(({ scope }) => isWithin(scope ?? own))) return;
  throw new StilltrueError(
    "forbidden",
    `With a service token, scope must include the user of the ${USER_HEADER} header and every field of the token's own scope. Leave scope out to use that one.`,
  );
}
