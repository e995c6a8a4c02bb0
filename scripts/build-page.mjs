import { readFileSync } from "node:fs";
import { build } from "esbuild";

const licence = readFileSync("node_modules/preact/LICENSE", "utf8");

await build({
  entryPoints: [
    { in: "src/page/main.tsx", out: "app" },
    { in: "src/page/styles/index.css", out: "app" },
    "src/page/index.html",
    "src/page/icon.svg",
  ],
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: `/*! Includes Preact.\n\n${licence}*/` },
});
