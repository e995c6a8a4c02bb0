import { randomBytes } from "node:crypto";
import { StilltrueError } from "../model/errors.js";
import { digestOfToken, newSecret } from "../operations/access/tokens.js";
import type { VerbRunner } from "../operations/connection.js";
import type { Identity } from "../operations/operation.js";
import { countIn } from "../util/collections.js";
import { isFields } from "../util/json.js";
import { MINUTE } from "../util/time.js";

/** Room for a fact and its metadata at their limits, however they are escaped, or for some thousands of short facts. */
export const MOST_BODY_BYTES = 2 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** An empty body is an empty object. The parser's own message would quote the body. */
export async function readJsonBody(request: Request): Promise<unknown> {
  try {
    return JSON.parse(utf8.decode(await request.arrayBuffer()).trim() || "{}");
  } catch {
    throw new StilltrueError("invalid", "The body is not valid JSON in UTF-8.");
  }
}

export async function readFields(request: Request): Promise<object> {
  const body = await readJsonBody(request);
  if (isFields(body)) return body;
  throw new StilltrueError("invalid", 'The body must be a JSON object, such as {"query": "deploys"}.');
}

/** A name and perhaps a port, as a browser would write them. */
export function normalHost(host: string): string | undefined {
  return /^[^\s/@?#\\*]+$/.test(host) ? URL.parse(`http://${host}`)?.host : undefined;
}

/** The Host header guards against DNS rebinding, and Origin against pages of other origins, another port included. */
export function refuseForeign({ headers, url }: Request, hosts: ReadonlySet<string | undefined>): void {
  const host = normalHost(headers.get("host") ?? new URL(url).host);
  if (!host || !hosts.has(host)) {
    throw new StilltrueError(
      "forbidden",
      "The Host header does not name this server. If it should, start the server with --allow-host.",
    );
  }
  const origin = headers.get("origin");
  if (origin !== null && !hosts.has(URL.parse(origin)?.host ?? ""))
    throw new StilltrueError("forbidden", "Only the server's own page may call it from a browser.");
}

/** Counts requests by key, a minute at a time. Each minute starts empty, which bounds its memory. */
export class RateLimit {
  readonly #counts = new Map<string, number>();
  #endsAt = 0;

  constructor(private readonly perMinute: number) {}

  /** Over the limit, it gives `retryAfter` the seconds to wait, and throws. */
  count(key: string, retryAfter: (seconds: number) => void): void {
    const now = performance.now();
    if (now >= this.#endsAt) {
      this.#counts.clear();
      this.#endsAt = now + MINUTE;
    }
    if (countIn(this.#counts, key) <= this.perMinute) return;
    const seconds = Math.ceil((this.#endsAt - now) / 1000);
    retryAfter(seconds);
    throw new StilltrueError(
      "rate-limited",
      `Over ${this.perMinute} requests in a minute. Try again in ${seconds} s.`,
    );
  }
}

export interface Caller {
  /** Of its token, for the log and the rate limit. */
  id: string;
  identity: Identity & Required<Pick<Identity, "remote">>;
  /** The counts of `/metrics` span all scopes, so only a token that was made for them reads them, and nothing else. */
  readsMetrics: boolean;
}

const LOCAL = "local";

export const newCode = () => randomBytes(24).toString("base64url");

const unauthorized = (message: string) => new StilltrueError("unauthorized", message);

/** Tells who sends a request: the holder of a stored token, or the local person who signed in with a code. */
export class Callers {
  readonly #codeHashes = new Set<string>();
  readonly #sessionHashes = new Set<string>();

  constructor(
    private readonly store: VerbRunner,
    private readonly owner: Identity,
    signInCode: string | undefined,
    private readonly linkKey: string | undefined,
  ) {
    if (signInCode) this.#codeHashes.add(digestOfToken(signInCode));
  }

  /** The caller shows the key's digest and is shown the key, so each side learns that the other has it. */
  newLink(digest: string): { code: string; key: string } {
    const key = this.linkKey;
    if (!key || digestOfToken(digest) !== digestOfToken(digestOfToken(key)))
      throw unauthorized('Only "stilltrue ui", run by the user who started this server, gets a new link.');
    const code = newCode();
    this.#codeHashes.add(digestOfToken(code));
    return { code, key };
  }

  /** A code works once, since it stays in the browser's history and in the list of processes. */
  signIn(code: string): { token: string } {
    if (!this.#codeHashes.delete(digestOfToken(code)))
      throw unauthorized('This link was used already, or is wrong. Run "stilltrue ui" again.');
    const token = newSecret();
    this.#sessionHashes.add(digestOfToken(token));
    return { token };
  }

  /** Ends all tokens that `signIn` gave, since they are one person's. A stored token stays valid until it is revoked. */
  signOut({ id }: Caller): { ended: boolean } {
    if (id === LOCAL) this.#sessionHashes.clear();
    return { ended: id === LOCAL };
  }

  /** Asks the store each time, so that a token revoked by any process is refused at once. */
  async identify(authorization: string | undefined): Promise<Caller> {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (!token)
      throw unauthorized('Send "Authorization: Bearer TOKEN". "stilltrue token create" makes a token.');
    if (this.#sessionHashes.has(digestOfToken(token))) {
      const remote = { tokenId: LOCAL, readOnly: false };
      return { id: LOCAL, identity: { ...this.owner, attest: undefined, remote }, readsMetrics: false };
    }
    const found = await this.store.run("findToken", { token }, this.owner);
    if (!found) throw unauthorized("This token is unknown, or was revoked. Ask for a new one.");
    const { id, scope, actor, readOnly, service, expired, expiresAt } = found;
    if (expired) throw unauthorized(`This token expired at ${expiresAt}. Ask for a new one.`);
    const remote = { tokenId: id, readOnly, service, serverRoot: this.owner.root };
    const identity = { scope, actor, root: undefined, attest: undefined, remote };
    return { id, identity, readsMetrics: found.metrics };
  }
}
