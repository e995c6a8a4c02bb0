import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { EXPORT_FORMATS } from "../../operations/transfer/export-lines.js";
import { oneLine } from "../../text/display/values.js";
import { codeOf, isSystemError } from "../../util/errors.js";
import { expandPath } from "../config.js";
import { addCommand, printResult, requireNamedStore, withStore } from "../define.js";
import { choice } from "../options.js";
import { exitOnSignals } from "../terminal.js";

/** A link is followed, since a rename would replace the link and leave its file as it was. */
function targetOf(output: string, db: string): string {
  const named = expandPath(output, ".");
  const path = existsSync(named) ? realpathSync(named) : named;
  const refuse = (why: string) => new StilltrueError("invalid", `${named} ${why}. Name another file.`);
  if (existsSync(path) && !statSync(path).isFile()) throw refuse("is a folder, a pipe or a device");
  if (!existsSync(dirname(path))) throw refuse("is in a folder that does not exist");
  const store = existsSync(db) ? realpathSync(db) : db;
  if (["", "-wal", "-shm"].some((ending) => path === store + ending)) throw refuse("is the store itself");
  return path;
}

/** Whatever happens, the name has either the whole export or what it had before. */
async function saveExport(
  text: AsyncIterable<string>,
  output: string,
  db: string,
): Promise<{ path: string; bytes: number }> {
  const path = targetOf(output, db);
  const partial = join(dirname(path), `.${basename(path).slice(0, 50)}.${randomUUID()}.partial`);
  const removePartial = () => rmSync(partial, { force: true });
  exitOnSignals();
  process.once("exit", removePartial);
  try {
    const file = createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(Readable.from(text), file);
    renameSync(partial, path);
    return { path, bytes: file.bytesWritten };
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const cause = error.message.replace(/, \w+(?: '.*)?$/s, "");
    throw new StilltrueError("storage", `${path} cannot be written: ${cause}.`, { cause: error });
  }
}

type Format = (typeof EXPORT_FORMATS)[number];

function formatOf(path = ""): Format {
  if (/\.csv$/i.test(path)) return "csv";
  return /\.(?:md|markdown)$/i.test(path) ? "markdown" : "jsonl";
}

async function toStandardOutput(text: AsyncIterable<string>): Promise<void> {
  try {
    await pipeline(Readable.from(text), process.stdout, { end: false });
  } catch (error) {
    if (codeOf(error) !== "EPIPE") throw error;
  }
}

const exportMemories = withStore<{ format?: Format; output?: string }>(
  async ({ store, db, flags, options }) => {
    const { output, format = formatOf(output) } = options;
    const text = store.export({ format });
    if (output === undefined || output === "-") return toStandardOutput(text);
    const saved = await saveExport(text, output, db);
    printResult(flags, { ...saved, format }, ({ path }) => `Exported to ${oneLine(path)}.`);
  },
);

export function addExportCommand(program: Command): void {
  addCommand(program, "export", {
    summary: "Export the memories as JSON Lines, Markdown or CSV.",
    details: `JSON Lines includes the history, and "stilltrue import" reads it back. Add --all for every
      scope.`,
    examples: [
      "export --all --output memory.jsonl",
      "export --format markdown",
      "export --output memory.csv",
    ],
  })
    .addOption(
      choice(
        "--format <format>",
        "the format, which by default follows the ending of --output, or is jsonl",
        EXPORT_FORMATS,
      ),
    )
    .option("-o, --output <file>", "write to this file, which only you can read, instead of standard output")
    .hook("preAction", requireNamedStore)
    .action(exportMemories);
}
