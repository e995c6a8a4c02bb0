import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { SCOPE_FIELDS } from "../../model/scope.js";
import type { CreateTokenResult, TokenInfo } from "../../operations/access/tokens.js";
import type { Store } from "../../store.js";
import { dated, oneLine } from "../../text/display/values.js";
import { addCommand, flagsOf, printResult, refuseAgent, typedScope, usingStore } from "../define.js";
import { scopeInWords } from "../output/memory.js";
import { paint, withNotices } from "../output/text.js";

function rightsInWords({ scope, actor, readOnly, metrics, service }: TokenInfo): string {
  if (metrics) return "metrics only";
  const holder = `${readOnly ? "read-only " : ""}${actor}`;
  if (!service) return `${holder} on ${scopeInWords(scope)}`;
  return `service · ${holder} on each request's user${scope === "shared" ? "" : `, ${scopeInWords(scope)}`}`;
}

function showToken(token: TokenInfo): string {
  const { id, name, expiresAt, expired } = token;
  const details = [
    name !== null && oneLine(name),
    rightsInWords(token),
    expiresAt === null ? "never expires" : `${expired ? "expired" : "expires"} ${dated(expiresAt)}`,
  ];
  return `${paint("cyan", id)}  ${details.filter(Boolean).join(" · ")}`;
}

function showNewToken({ token, notices, ...info }: CreateTokenResult): string {
  return `${withNotices([showToken(info)], notices)}\n\n${paint("bold", token)}\n\nCopy it now: it is stored hashed, and cannot be shown again.`;
}

function showTokens({ tokens }: { tokens: TokenInfo[] }): string {
  return tokens.map(showToken).join("\n") || 'No tokens. "stilltrue token create" makes one.';
}

const showRevoked = ({ revoked }: { revoked: TokenInfo }) => `Revoked ${showToken(revoked)}`;

/** Tokens belong to the whole store, so the folder in which this runs plays no part. */
async function onTokens<Result>(
  command: Command,
  call: (store: Store) => Promise<Result>,
  show: (result: Result) => string,
  actor = flagsOf(command).actor,
): Promise<void> {
  const flags = { ...flagsOf(command), actor, all: true };
  refuseAgent(flags, "manage tokens");
  await usingStore(flags, async ({ store }) => printResult(flags, await call(store), show));
}

function create(this: Command): Promise<void> {
  const options = this.opts();
  if (options.metrics) return onTokens(this, (store) => store.createToken(options), showNewToken);
  // A token must have no right that nobody asked for.
  const scope = typedScope(this);
  const { actor, all } = flagsOf(this);
  if (options.service && all)
    throw new StilltrueError(
      "invalid",
      "A service token sees one user at a time, never all. Leave --all out.",
    );
  if (!options.service && (all || !scope)) {
    throw new StilltrueError(
      "invalid",
      "A token is for one scope, never for all. Name it with one or more of --user, --project, --agent and --session.",
    );
  }
  if (!options.service && !actor)
    throw new StilltrueError("invalid", "Say whose rights the token has: --actor agent or --actor person.");
  // Here --actor speaks of the token's holder.
  return onTokens(this, (store) => store.createToken({ ...options, scope, actor }), showNewToken, "person");
}

function list(this: Command): Promise<void> {
  const wanted = typedScope(this) ?? {};
  const isWanted = ({ scope }: TokenInfo) =>
    SCOPE_FIELDS.every(
      (name) => wanted[name] === undefined || (scope !== "shared" && scope[name] === wanted[name]),
    );
  return onTokens(
    this,
    async (store) => ({ tokens: (await store.listTokens()).tokens.filter(isWanted) }),
    showTokens,
  );
}

export function addTokenCommand(program: Command): void {
  const example = "token create --project shop --actor agent --expires 90d";
  const token = addCommand(program, "token", {
    summary: "Manage the tokens that give access to the HTTP server.",
    examples: [example, "token list"],
  });
  token.usage("create|list|revoke");
  addCommand(token, "create", {
    summary: "Create a token. It is shown only once.",
    details: "Name its scope with --user, --project, --agent and --session, and its rights with --actor.",
    examples: [
      example,
      "token create --user ana --actor person --read-only --name dashboard",
      "token create --service --project shop --name backend",
    ],
  })
    .option("--expires <when>", "when it expires, such as 30d or 2027-03-31 (default: never)")
    .option("--read-only", "let it read, but change nothing")
    .option(
      "--service",
      "for an application with many users: each request names its user (default actor: person)",
    )
    .option("--metrics", "let it read only /metrics; it needs no scope or actor")
    .option("--name <text>", "a label that says what it is for")
    .action(create);
  addCommand(token, "list", {
    summary: "List every token's id, scope and rights.",
    details: "With --user, --project, --agent or --session, it lists only the tokens that have those.",
    examples: ["token list", "token list --user ana"],
  }).action(list);
  addCommand(token, "revoke <id>", {
    summary: "Revoke a token, named by its id or in full.",
    examples: ["token revoke k3f9q2m7xw"],
  }).action((id, _, command) => onTokens(command, (store) => store.revokeToken(id), showRevoked));
}
