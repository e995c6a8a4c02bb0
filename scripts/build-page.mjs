import { appendFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const { metafile } = await build({
  entryPoints: [
    { in: "src/http/page/main.tsx", out: "app" },
    { in: "src/http/page/styles/index.css", out: "app" },
    "src/http/page/index.html",
    "src/http/page/icon.svg",
  ],
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".html": "copy", ".svg": "copy" },
  metafile: true,
});
appendFileSync("dist/page/app.js", `/*! ${licencesOf(metafile)}*/\n`);
