import { defineConfig } from "vitest/config";

export default defineConfig({
  // Many tests start real processes, which is slow on a small, busy machine.
  test: { include: ["test/**/*.test.ts"], testTimeout: 60_000 },
});
