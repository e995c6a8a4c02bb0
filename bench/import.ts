import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ImportFromResult } from "../src/files/import/index.js";
import { SOURCES } from "./speed/jobs/import-sources.js";
import { inOwnProcess } from "./speed/processes.js";
import { BUILD } from "./speed/systems/stilltrue.js";
import { printTable } from "./speed/table.js";

// Time and memory of an import by the size of its file. Run it with `npx tsx bench/import.ts LOCOMO [SIZES...]`.

const MEGABYTE = 1024 * 1024;

interface Figures extends ImportFromResult {
  seconds: number;
  halfway: NodeJS.ResourceUsage;
  atEnd: NodeJS.ResourceUsage;
  /** After a garbage collection at the last record, while the reader is still open. */
  alive: NodeJS.MemoryUsage;
}

/** Plain Node runs this on the build, so that no compiler or harness counts towards its memory. */
const IMPORTER = `
  import { openStore } from "${new URL("index.js", BUILD)}";
  import { importFrom } from "${new URL("files/import/index.js", BUILD)}";
  const [db, path, size] = process.argv.slice(1);
  const store = await openStore({ db, scope: { project: "bench" }, embedder: false });
  let halfway, alive;
  const result = await importFrom(store, path, {
    onProgress({ read }) {
      if (read >= size / 2) halfway ??= process.resourceUsage();
      if (alive || read < size - 500) return;
      // The second collection waits for the first to free its buffers.
      gc();
      gc();
      alive = process.memoryUsage();
    },
  });
  await store.close();
  console.log(JSON.stringify({ ...result, seconds: process.uptime(), halfway, alive, atEnd: process.resourceUsage() }));`;

function measure(path: string, size: number) {
  const args = ["--expose-gc", "--input-type=module", "-e", IMPORTER, `${path}.store`, path, String(size)];
  const figures: Figures = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
  const { read, stored, dead, seconds, halfway, atEnd, alive } = figures;
  if (read !== size) throw new Error(`${path} gave ${read} records of ${size}.`);
  return {
    Records: size,
    "File, MB": statSync(path).size / MEGABYTE,
    Stored: stored + dead,
    Seconds: seconds,
    "CPU seconds": (atEnd.userCPUTime + atEnd.systemCPUTime) / 1e6,
    "Peak halfway, MB": halfway.maxRSS / 1024,
    "Peak, MB": atEnd.maxRSS / 1024,
    "Live heap, MB": alive.heapUsed / MEGABYTE,
    "Live buffers, MB": alive.arrayBuffers / MEGABYTE,
  };
}

const [locomo, ...given] = process.argv.slice(2);
if (!locomo) throw new Error("Give the path of a LoCoMo file.");

const rows = [];
for (const size of given.length > 0 ? given.map(Number) : [10_000, 100_000]) {
  const folder = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));
  try {
    // A child's peak starts at its parent's, so the corpus must stay out of this process.
    await inOwnProcess("writeImportSources", { locomo, folder, size });
    for (const [format, name] of Object.entries(SOURCES)) {
      const row = { Format: format, ...measure(join(folder, name), size) };
      console.error(JSON.stringify(row));
      rows.push(row);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
printTable(Object.keys(rows[0] ?? {}), rows.map(Object.values));
