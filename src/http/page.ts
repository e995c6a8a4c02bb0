import { readFile } from "node:fs/promises";

export const CONTENT_SECURITY_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/** By route. No other file is ever read for a request. */
export const PAGE_FILES = {
  "/": { file: "index.html", type: "text/html" },
  "/app.js": { file: "app.js", type: "text/javascript" },
  "/app.css": { file: "app.css", type: "text/css" },
  "/icon.svg": { file: "icon.svg", type: "image/svg+xml" },
};

/** The same folder from src/http, dist/http and dist/cli. */
export const readPageFile = (file: string) =>
  readFile(new URL(`../../dist/page/${file}`, import.meta.url), "utf8");
