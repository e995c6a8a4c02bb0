import { defineConfig } from "vitest/config";

// On Node 20, installing compiles SQLite unless its prebuilt file can be fetched.
export default defineConfig({
  test: { include: ["test/package/*.test.ts"], hookTimeout: 600_000, testTimeout: 120_000 },
});
