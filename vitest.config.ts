import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { PROGRAMS } from "./test/storage/postgres/server.js";

// Many tests start real processes, which is slow on a small, busy machine.
const testTimeout = 60_000;

// These leave nothing behind in their process, so their files share one, and the source is loaded once.
const RULES = "test/behaviour/**/!(checks-active).test.ts";
const rulesOn = <Project extends { name: string; exclude: string[] }>(project: Project) => ({
  ...project,
  name: `${project.name}-rules`,
  include: [RULES],
  exclude: project.exclude.filter((pattern) => pattern !== RULES),
  isolate: false,
});

const sqlite = {
  name: "sqlite",
  include: ["test/**/*.test.ts"],
  exclude: [RULES, "test/{storage/postgres,fuzz,package}/**"],
  testTimeout,
};

const fuzz = {
  name: "fuzz",
  include: ["test/fuzz/*.test.ts"],
  execArgv: ["--max-old-space-size=384"],
  testTimeout: testTimeout * Math.max(1, Number(process.env.PROPERTY_RUNS ?? 0) / 10),
};

// These are slow, run on SQLite too, and are mostly about what lies above the database. CI has no time for them twice.
const ONLY_ON_REQUEST = [
  "test/behaviour/{checks,checks-active,citations,digest,following,import,import-again,learning,remember-many,repair,reported-failures,screen,time-questions}.test.ts",
  "test/{http/walk,operations/meaning/small-judge,operations/transfer/load}.test.ts",
];

const postgres = {
  name: "postgres",
  include: [
    "test/{behaviour,storage/postgres}/**/*.test.ts",
    "test/operations/meaning/{vectors,judge,small-judge}.test.ts",
    "test/operations/upkeep/reindex.test.ts",
    "test/http/walk.test.ts",
    "test/release/stores.test.ts",
    "test/operations/transfer/{round-trip,load}.test.ts",
  ],
  // A run of a property takes five times as long here as on SQLite.
  env: { TEST_DATABASE: "postgres", PROPERTY_RUNS: process.env.PROPERTY_RUNS ?? "6" },
  globalSetup: "test/storage/postgres/setup.ts",
  exclude: [RULES, ...(process.env.TEST_ALL_ON_POSTGRES ? [] : ONLY_ON_REQUEST)],
  testTimeout,
};

if (!PROGRAMS) {
  const absent = "No PostgreSQL with pgvector is on PATH";
  if (process.env.REQUIRE_POSTGRES) throw new Error(`${absent}, and REQUIRE_POSTGRES is set.`);
  process.stderr.write(`${absent}, so the tests on PostgreSQL are skipped.\n`);
}

const DATABASES = PROGRAMS ? [sqlite, postgres] : [sqlite];

export default defineConfig({
  // Many tests wait for a lock or a time limit, so one more than the cores keeps them all busy.
  test: {
    maxWorkers: availableParallelism() + 1,
    projects: [...DATABASES, ...DATABASES.map(rulesOn), fuzz].map((test) => ({ test })),
  },
});
