import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { addCommand, flagsOf, printResult } from "../define.js";

async function run(this: Command): Promise<void> {
  const flags = flagsOf(this);
  if (flags.actor === "agent")
    throw new StilltrueError("forbidden", "Only a person may run doctor, since it sees every scope.");
  const { readConfig } = await import("../config.js");
  const { storePathOf } = await import("../open.js");
  const { doctor } = await import("../../store/doctor.js");
  const { showDoctor } = await import("../output/doctor.js");
  const config = readConfig();
  const result = await doctor({
    db: storePathOf(flags, config),
    fix: this.opts<{ fix?: boolean }>().fix,
    allowContactDetails: flags.allowContactDetails ?? config.allowContactDetails,
    lockTimeout: config.lockTimeout,
    backupFolder: config.backupFolder,
  });
  printResult(flags, result, showDoctor);
  if (!result.healthy) process.exitCode = 1;
}

export function addDoctorCommand(program: Command): void {
  addCommand(
    program,
    "doctor",
    "Examine the whole store, and name a remedy for each fault.",
    "doctor",
    "doctor --fix",
  )
    .option("--fix", "mend what is safe to mend; it deletes no memory")
    .action(run);
}
