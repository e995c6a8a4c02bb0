import type { PoolClient } from "pg";
import type { PostgresAddress } from "../database-url.js";
import { explainFailure } from "./failures.js";
import { survey } from "./migrations.js";
import { createPool, withClient } from "./pool.js";

/** A connection of its own, for work on a whole store in any state. It migrates nothing and has no time limit. */
export async function withSession<Result>(
  address: PostgresAddress,
  use: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const pool = createPool(address, { isPatient: true });
  try {
    return await withClient(pool, use);
  } catch (error) {
    throw explainFailure(error, address.location);
  } finally {
    await pool.end();
  }
}

export const surveyAt = (address: PostgresAddress) =>
  withSession(address, (client) => survey(client, address));
