import { randomBytes } from "node:crypto";
import { inject, onTestFinished } from "vitest";
import { psql, scratchSchema } from "./scratch.js";

/** A place for one store, which goes when the test ends. */
export function testSchema() {
  const schema = scratchSchema();
  onTestFinished(async () => void (await schema.drop()));
  return schema;
}

/** A new database whose owner is no superuser, and so cannot install pgvector. */
export async function plainDatabase(): Promise<{ url: string; superuserUrl: string }> {
  const name = `d${randomBytes(6).toString("hex")}`;
  await psql(`CREATE ROLE ${name} LOGIN`);
  await psql(`CREATE DATABASE ${name} OWNER ${name}`);
  onTestFinished(async () => void (await psql(`DROP DATABASE ${name} WITH (FORCE)`)));
  const superuserUrl = inject("postgresUrl").replace(/postgres$/, name);
  return { superuserUrl, url: superuserUrl.replace("postgres@", `${name}@`) };
}
