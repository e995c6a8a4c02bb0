import type { Command } from "commander";
import { addCommand, flagsOf, printResult } from "../define.js";
import { FINDINGS } from "../exit-status.js";

async function run(this: Command, from: string, to: string): Promise<void> {
  const [{ copyStore }, { expandPath, readConfig }, { showCopy, showCopying }, { withProgress }] =
    await Promise.all([
      import("../../store/copy.js"),
      import("../config.js"),
      import("../output/copy.js"),
      import("../output/progress.js"),
    ]);
  const options = { lockTimeout: readConfig().lockTimeout, onProgress: showCopying };
  const result = await withProgress(copyStore(expandPath(from, "."), expandPath(to, "."), options));
  printResult(flagsOf(this), result, showCopy);
  if (result.notices.length > 0) process.exitCode = FINDINGS;
}

export function addCopyCommand(program: Command): void {
  addCommand(
    program,
    "copy <from> <to>",
    "Copy a whole store into an empty one, in SQLite or PostgreSQL, and verify it.",
    "copy memory.db postgres://stilltrue@db.example.com/memory",
    "copy postgres://stilltrue@db.example.com/memory memory.db",
  ).action(run);
}
