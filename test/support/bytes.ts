import { execFileSync } from "node:child_process";

// Another process reads them, since closing a database's file here would drop this process's locks on it.
const SEARCH = `
const [folder, text] = process.argv.slice(1);
for (const name of fs.readdirSync(folder, { recursive: true }).sort()) {
  const file = path.join(folder, name);
  if (!fs.statSync(file).isFile()) continue;
  const bytes = fs.readFileSync(file).toString("latin1").toLowerCase();
  if (bytes.includes(Buffer.from(text).toString("latin1").toLowerCase())) console.log(name);
}`;

/** The files under a folder whose bytes hold this text, in any case. */
export function filesHolding(folder: string, text: string): string[] {
  return execFileSync(process.execPath, ["-e", SEARCH, folder, text], { encoding: "utf8" })
    .split("\n")
    .filter(Boolean);
}
