import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, chownSync, copyFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, inject, test, vi } from "vitest";
import { readDatabaseUrl } from "../../../src/storage/location.js";
import { clientBeside, createPool } from "../../../src/storage/postgres/pool.js";
import { withSession } from "../../../src/storage/postgres/session.js";
import { PNPM } from "../../operations/backup/shop.js";
import { scratchFolder } from "../../search/embedders/support.js";
import { write } from "../sqlite/notes.js";
import { psql } from "./scratch.js";
import { PostgresServer } from "./server.js";
import { openAt } from "./shop.js";

const password = randomUUID();
let server: PostgresServer;
let home: string;

/** Each user is admitted in one way. */
const RULES = `host all postgres all trust
hostssl all secure all trust
hostnossl all plain all trust
hostssl all holder all cert
host all guarded all scram-sha-256
`;

beforeAll(async () => {
  server = await PostgresServer.create("fsync=off");
  const { folder } = server;
  const roles = ["secure", "plain", "holder", "guarded"].map(
    (role) => `CREATE ROLE ${role} LOGIN PASSWORD '${password}'`,
  );
  await psql(roles.join(";"), server.url);
  for (const [file, name] of Object.entries({ server: "127.0.0.1", holder: "holder" })) {
    const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-subj", `/CN=${name}`];
    const files = ["-keyout", `${file}.key`, "-out", `${file}.crt`];
    execFileSync("openssl", ["req", "-x509", "-nodes", ...kind, ...files], { cwd: folder, stdio: "pipe" });
  }
  const { uid, gid } = statSync(folder);
  chownSync(join(folder, "server.key"), uid, gid);
  appendFileSync(join(folder, "postgresql.conf"), "ssl = on\nssl_ca_file = 'holder.crt'\n");
  writeFileSync(join(folder, "pg_hba.conf"), RULES);
  await server.stop();
  await server.start();
}, 60_000);
afterAll(() => server.dispose());

beforeEach(() => {
  home = scratchFolder();
  for (const name of ["HOME", "XDG_DATA_HOME"]) vi.stubEnv(name, home);
});
afterEach(() => vi.unstubAllEnvs());

/** Settings in capitals are variables. `@` stands for the server's folder. */
function urlFor(user: string, settings: string): string {
  const pairs = settings.replaceAll("@", `${server.folder}/`).split(" ");
  const isVariable = (pair: string) => /^[A-Z]/.test(pair);
  for (const [name = "", value] of pairs.filter(isVariable).map((pair) => pair.split("=")))
    vi.stubEnv(name, value);
  const query = pairs.filter((pair) => !isVariable(pair)).join("&");
  return `postgres://${user}:${password}@127.0.0.1:${server.port}/postgres?${query}`;
}

const IS_SECURE = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

/** `tls`, `plain`, or the failure. */
function outcomeAt(url: string): Promise<string> {
  return withSession(readDatabaseUrl(url), (client) => client.query(IS_SECURE)).then(
    ({ rows }) => (rows[0].ssl ? "tls" : "plain"),
    (error) => `${error.code}: ${error.message}`,
  );
}

function outcomeOfPsql(url: string): string {
  try {
    return execFileSync("psql", ["-XAtwc", IS_SECURE, url], { stdio: "pipe" }).includes("t")
      ? "tls"
      : "plain";
  } catch {
    return "refused";
  }
}

test.each([
  ["postgres", "", "tls"],
  ["postgres", "sslmode=disable PGSSLMODE=require", "plain"],
  ["postgres", "sslmode=allow", "plain"],
  ["secure", "sslmode=allow", "tls"],
  ["plain", "sslmode=prefer", "plain"],
  ["secure", "sslmode=disable", /forbidden.*sslmode/],
  ["plain", "sslmode=require", /forbidden/],
  ["postgres", "sslmode=require", "tls"],
  ["postgres", "PGSSLMODE=require", "tls"],
  ["postgres", "sslmode=require sslnegotiation=direct", "tls"],
  ["postgres", "sslmode=require sslrootcert=@holder.crt", /self-signed.*Check sslmode/],
  ["postgres", "sslmode=require PGSSLROOTCERT=@holder.crt", /self-signed/],
  ["postgres", "sslmode=verify-full", /self-signed/],
  ["postgres", "sslmode=verify-ca", /self-signed/],
  ["postgres", "sslmode=verify-full sslrootcert=@server.crt", "tls"],
  ["postgres", "PGSSLMODE=verify-full PGSSLROOTCERT=@server.crt", "tls"],
  ["postgres", "host=localhost sslmode=verify-ca sslrootcert=@server.crt", "tls"],
  ["postgres", "host=localhost sslmode=verify-full sslrootcert=@server.crt", /does not match/],
  ["postgres", "sslrootcert=system", /self-signed/],
  ["postgres", "sslrootcert=system SSL_CERT_FILE=@server.crt", "tls"],
  ["postgres", "sslrootcert=system sslmode=require", /invalid.*verify-full/],
  [
    "postgres",
    "sslmode=verify-full sslrootcert=@gone.crt",
    /invalid.*sslrootcert, .*gone.crt, does not exist/,
  ],
  ["postgres", "sslmode=verify-ca PGSSLROOTCERT=@gone.crt", /PGSSLROOTCERT, .*gone.crt, does not exist/],
  ["postgres", "sslmode=verify-ca sslrootcert=@pg_hba.conf", /holds no certificate/],
  ["postgres", "sslmode=required", /invalid.*must be one of/],
  ["holder", "sslmode=require sslcert=@holder.crt PGSSLKEY=@holder.key", "tls"],
  ["holder", "sslmode=require sslcert=@holder.crt sslkey=@server.key", /invalid.*Check sslcert/],
  ["guarded", "sslmode=require channel_binding=require", "tls"],
  ["guarded", "sslmode=disable channel_binding=require", /channel binding/],
  ["postgres", "sslmode=require channel_binding=require", /channel binding/],
])("%s with %j gives %s, as with psql", async (user, settings, expected) => {
  const url = urlFor(user, settings);
  expect(await outcomeAt(url)).toMatch(typeof expected === "string" ? new RegExp(`^${expected}$`) : expected);
  expect(outcomeOfPsql(url)).toBe(typeof expected === "string" ? expected : "refused");
});

test.each([
  ["sslmode=verify-full NODE_EXTRA_CA_CERTS=@server.crt", /^tls$/],
  ["sslmode=no-verify", /^tls$/],
  ["ssl=true", /self-signed/],
  ["sslrootcert=@holder.crt", /self-signed/],
  ["sslmode=require sslrootcert=@gone.crt", /does not exist/],
])("%j gives %s, unlike with psql", async (settings, expected) => {
  expect(await outcomeAt(urlFor("postgres", settings))).toMatch(expected);
});

test("the connection that watches a lock needs channel binding too", async () => {
  const pool = createPool(readDatabaseUrl(urlFor("postgres", "sslmode=require channel_binding=require")));
  const client = clientBeside(pool).on("error", () => {});
  await expect(client.connect()).rejects.toThrow(/channel binding/);
  await pool.end();
});

test("the user's root.crt is the default authority", async () => {
  mkdirSync(join(home, ".postgresql"));
  copyFileSync(join(server.folder, "server.crt"), join(home, ".postgresql", "root.crt"));
  expect(await outcomeAt(urlFor("postgres", "sslmode=verify-full"))).toBe("tls");
});

test("a server without TLS does for prefer, and not for require", async () => {
  expect(await outcomeAt(`${inject("postgresUrl")}?sslmode=prefer`)).toBe("plain");
  expect(await outcomeAt(`${inject("postgresUrl")}?sslmode=require`)).toContain("does not support SSL");
});

test.each(["sslmode=require", "PGSSLROOTCERT=system SSL_CERT_FILE=@server.crt"])(
  "a store that opens with %j is backed up",
  async (settings) => {
    const store = await openAt(urlFor("postgres", settings));
    await write(store, PNPM);
    expect(await store.backup(home)).toMatchObject({ memories: 1, notices: [] });
  },
);
