import { Client } from "pg";
import type { TestProject } from "vitest/node";
import { PostgresServer } from "./server.js";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

/** One server for all tests that do not stop it. */
export async function setup(project: TestProject): Promise<() => Promise<void>> {
  // Its tables last for one test, so nothing need survive a crash or be tidied.
  const unneeded = ["fsync", "full_page_writes", "synchronous_commit", "autovacuum", "jit"];
  const server = await PostgresServer.create(...unneeded.map((setting) => `${setting}=off`));
  const client = new Client(server.url);
  await client.connect();
  await client.query("CREATE ROLE guarded").finally(() => client.end());
  project.provide("postgresUrl", server.url);
  return () => server.dispose();
}
