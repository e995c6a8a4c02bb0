import { Client, type ClientConfig, Pool, type PoolClient, types } from "pg";
import type { PostgresAddress } from "../location.js";
import { DriverFailure, fromDriver } from "./failures.js";
import { TlsSettings } from "./tls.js";

/** In milliseconds. The driver gives up a little after the server should have. */
export const STATEMENT_TIMEOUT = 30_000;
const CONNECT_TIMEOUT = 5000;

/** Rows are read as SQLite gives them: numbers, and times as UTC text. */
const PARSERS: Record<number, (text: string) => unknown> = {
  [types.builtins.INT8]: Number,
  [types.builtins.NUMERIC]: Number,
  [types.builtins.TIMESTAMPTZ]: (text) => text.slice(0, -"+00".length),
};

const BINDING = "SCRAM-SHA-256-PLUS";

/** For `channel_binding=require`. The driver binds if it can, but would also log in without. */
class BoundClient extends Client {
  constructor(config?: ClientConfig) {
    super({ ...config, enableChannelBinding: true } as ClientConfig);
    const { connection } = this;
    let isBound = false;
    const refuse = () => {
      // The driver's own listeners would send the password, or take the login for done.
      connection.stream.destroy();
      connection.emit(
        "error",
        new Error("it offers no SASL channel binding, which channel_binding requires"),
      );
    };
    connection
      .on("authenticationCleartextPassword", refuse)
      .on("authenticationMD5Password", refuse)
      .on("authenticationSASL", ({ mechanisms }) => (this.ssl && mechanisms.includes(BINDING)) || refuse())
      .on("authenticationSASLFinal", () => (isBound = true))
      .on("authenticationOk", () => isBound || refuse());
  }
}

const tlsOf = new WeakMap<Pool, TlsSettings>();

export function createPool(
  { connectionString, connections }: PostgresAddress,
  { isPatient = false } = {},
): Pool {
  const tls = new TlsSettings(connectionString);
  const pool = new Pool({
    connectionString: tls.connectionString,
    ssl: tls.ways()[0],
    sslnegotiation: tls.negotiation,
    ...(tls.needsChannelBinding && { Client: BoundClient }),
    max: connections,
    fallback_application_name: "stilltrue",
    connectionTimeoutMillis: CONNECT_TIMEOUT,
    query_timeout: isPatient ? undefined : STATEMENT_TIMEOUT + CONNECT_TIMEOUT,
    keepAlive: true,
    allowExitOnIdle: true,
    types: { getTypeParser: (type: number) => PARSERS[type] ?? types.getTypeParser(type) },
  });
  // A dropped connection fails its next query too, and an unheard event would end the process.
  const ignore = () => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  tlsOf.set(pool, tls);
  return pool;
}

/** A connection outside the pool, which trusts the server and logs in just as the pool's do. */
export function clientBeside(pool: Pool): Client {
  return new (tlsOf.get(pool)?.needsChannelBinding ? BoundClient : Client)(pool.options);
}

/**
 * A server that refuses one way to connect is tried in the other that `sslmode` allows, which the pool then keeps to.
 * Where there is no other, the second try has the certificates as they are now.
 */
async function connect(pool: Pool): Promise<PoolClient> {
  const wasSecure = Boolean(pool.options.ssl);
  try {
    return await fromDriver(pool.connect());
  } catch (first) {
    if (!(first instanceof DriverFailure && first.mayBeAboutTls)) throw first;
    const ways = tlsOf.get(pool)?.ways() ?? [];
    pool.options.ssl = ways.find((way) => Boolean(way) !== wasSecure) ?? ways[0];
    return fromDriver(pool.connect()).catch((second: DriverFailure) => {
      // A server with no TLS has said all that there is to say in plain text.
      if (first.lacksTls) throw second;
      pool.options.ssl = ways[0];
      throw second.mayBeAboutTls ? first : second;
    });
  }
}

/** A statement whose time grows with the store, which the driver must not give up on. */
export const unhurried = (text: string) => ({ text, query_timeout: 2 ** 31 - 1 });

/** Lends a connection. After a failure it is rolled back, or thrown away. */
export async function withClient<Result>(
  pool: Pool,
  use: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await connect(pool);
  let isBroken = false;
  try {
    return await use(client);
  } catch (error) {
    isBroken = error instanceof DriverFailure && error.isOutage;
    if (!isBroken) await client.query("ROLLBACK").catch(() => (isBroken = true));
    throw error;
  } finally {
    client.release(isBroken);
  }
}
