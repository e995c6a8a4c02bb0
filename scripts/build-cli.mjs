import { hash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

// Node takes longer to find and link many small modules than to run most commands, so they are joined in one script,
// with the packages that most starts need. Each part of it is still run only on first use.
const JOINED = [
  "@exodus/bytes",
  "commander",
  "env-paths",
  "jsonc-parser",
  "luxon",
  "semver",
  "stemmer",
  "zod",
];

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const common = { bundle: true, platform: "node", target: "node20.19" };

/** zod would set up its messages in some fifty languages at each start. */
const englishOnly = {
  name: "english-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export {};" })),
};

rmSync("dist/cli", { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  entryPoints: ["src/cli/entries.ts"],
  outfile: "dist/cli/program.cjs",
  format: "cjs",
  external: Object.keys(dependencies).filter((name) => !JOINED.includes(name)),
  define: { "import.meta.url": "programUrl" },
  // A script from V8's cache cannot import, and a raw template cannot be written in ASCII.
  supported: { "dynamic-import": false, "template-literal": false },
  mainFields: ["module", "main"],
  plugins: [englishOnly],
  minifyWhitespace: true,
  legalComments: "none",
  metafile: true,
});
// One character beyond ASCII would have the whole script decoded at each start. Only regular expressions still have any.
const asEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const program = readFileSync("dist/cli/program.cjs", "utf8").replace(/[\u0080-\uffff]/g, asEscape);
writeFileSync("dist/cli/program.cjs", program);

await build({
  ...common,
  entryPoints: ["src/cli/main.ts", "src/cli/worker.ts"],
  outdir: "dist/cli",
  format: "esm",
  define: { PROGRAM_DIGEST: JSON.stringify(hash("sha256", program)) },
});
chmodSync("dist/cli/main.js", 0o755);

writeFileSync("dist/cli/LICENCES.txt", licencesOf(metafile));
