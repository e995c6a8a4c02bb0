// Makes the small repository of docs/tutorial.md: a shop whose CLAUDE.md has fallen behind its code.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2] ?? "shop";
const git = (...args) => execFileSync("git", args, { cwd: folder });

function commit(message, files) {
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  git("add", "--all");
  git("commit", "--quiet", "--message", message);
}

const manifest = (runner, version) =>
  `${JSON.stringify({ name: "shop", scripts: { test: runner }, devDependencies: { [runner]: version } }, null, 2)}\n`;
const services = (image) => `services:\n  db:\n    image: ${image}\n`;

// Fails if the folder exists, so that nothing of yours is overwritten.
mkdirSync(folder);
mkdirSync(join(folder, "src"));
git("init", "--quiet", "--initial-branch", "main");
git("config", "user.name", "Tutorial");
git("config", "user.email", "tutorial@example.com");
git("config", "commit.gpgSign", "false");

commit("Open the shop", {
  "CLAUDE.md": `# Shop

- Orders are parsed in \`src/orders.ts\`.
- Tests use Jest.
- The database is Postgres 15.
`,
  "package.json": manifest("jest", "^29.7.0"),
  "compose.yaml": services("postgres:15"),
  "src/orders.ts": "export function parseOrder(text: string) {\n  return JSON.parse(text);\n}\n",
  "src/db.ts": "export const POOL_SIZE = 10;\n",
  "src/refunds.ts": `export function refund(order: Order) {
  return sendRefundThroughStripe(order.payment);
}
`,
});
git("mv", "src/orders.ts", "src/checkout.ts");
commit("Rename orders to checkout", {});
commit("Test with Vitest", { "package.json": manifest("vitest", "^4.0.0") });
commit("Upgrade Postgres", { "compose.yaml": services("postgres:17") });
