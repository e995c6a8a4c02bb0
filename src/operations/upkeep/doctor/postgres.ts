import { StilltrueError } from "../../../model/errors.js";
import type { PostgresAddress } from "../../../storage/location.js";
import { versionOf } from "../../../storage/postgres/dumps.js";
import { inspectPostgres, type ServerFacts } from "../../../storage/postgres/inspection.js";
import { diagnoseFailure, type Examination, examine, noStore } from "./examine.js";
import type { ExamineOptions } from "./finding.js";
import { advice, type Diagnosis, problem } from "./finding.js";

/** For failures whose own message tells the cause. */
const UNOPENED: Record<string, [code: string, remedy: string]> = {
  unavailable: ["unreachable", "Check the URL's host and port, and that the server runs."],
  forbidden: ["no-access", "Check the user and the password, and the server's pg_hba.conf."],
  "read-only": ["no-access", "Connect as the owner of the store's schema."],
  "not-a-store": ["not-a-store", "Name the store with --db."],
};

function* diagnoseServer(server: ServerFacts): Generator<Diagnosis> {
  const { isReadOnly, closedTables, unsafeSettings, loggingSettings } = server;
  if (isReadOnly)
    yield problem("read-only", "The database is read-only, as a replica is.", "Connect to the primary.");
  else if (closedTables.length > 0) {
    const message = `You cannot write to the tables ${closedTables.join(", ")}.`;
    yield problem("read-only", message, "Connect as their owner, or have the owner grant you that.");
  } else if (!server.hasTemporaryTables) {
    yield advice(
      "no-temporary-tables",
      "You may not make temporary tables, so the schema was not examined, and you cannot restore a backup.",
      "Have the database's owner run GRANT TEMPORARY ON DATABASE for you.",
    );
  }
  if (!server.hasVectors) {
    yield advice(
      "no-pgvector",
      "The store has no vectors, so it is searched by keywords only.",
      'Install pgvector, have a superuser run CREATE EXTENSION vector, and run "stilltrue embed --all".',
    );
  }
  if (unsafeSettings.length > 0) {
    const message = `A crash of the server can lose acknowledged writes, since it has ${unsafeSettings.join(" and ")} off.`;
    yield advice("unsafe-settings", message, "Switch that on in postgresql.conf.");
  }
  if (loggingSettings.length > 0) {
    const message = `Because of ${loggingSettings.join(" and ")}, the text of memories can end up in the server's log, where it cannot be erased.`;
    yield advice("values-logged", message, "Set log_parameter_max_length to 0.");
  }
}

async function diagnoseTools({ version }: ServerFacts): Promise<Diagnosis[]> {
  const oldest = Math.min((await versionOf("pg_dump")) ?? 0, (await versionOf("pg_restore")) ?? 0);
  if (oldest >= version) return [];
  const fault = oldest === 0 ? "is not on PATH" : `is of version ${oldest}, and the server of ${version}`;
  const message = `This machine cannot back the store up: pg_dump or pg_restore ${fault}.`;
  const remedy = `Put the client programs of PostgreSQL ${version} or later first on PATH.`;
  return [advice("missing-tool", message, remedy)];
}

/** All that can be learned from a server about the store in it. */
export async function examinePostgres(
  address: PostgresAddress,
  options: ExamineOptions & { lockTimeout: number },
): Promise<Examination> {
  try {
    const examination = await inspectPostgres(address, options.lockTimeout, async (inspection, server) => {
      const { diagnoses, contents } = await examine(inspection, options);
      const around = [...diagnoseServer(server), ...(await diagnoseTools(server))];
      return { diagnoses: [...diagnoses, ...around], contents, bytes: server.bytes };
    });
    return examination ?? { diagnoses: [noStore(true)] };
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    const [code, remedy] = UNOPENED[error.code] ?? [];
    return { diagnoses: [code && remedy ? problem(code, error.message, remedy) : diagnoseFailure(error)] };
  }
}
