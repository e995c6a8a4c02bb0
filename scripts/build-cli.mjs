import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

// Node takes longer to find and link our many small modules than to run most commands, so they are joined.
// All parts lie in one folder, where the program looks for main.js and worker.js.
rmSync("dist/cli", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/main.ts", "src/cli/hook/worker.ts"],
  entryNames: "[name]",
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20.19",
});
chmodSync("dist/cli/main.js", 0o755);
