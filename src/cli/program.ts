import type { Command } from "commander";
import { createBareProgram } from "./bare-program.js";
import { addAuditCommand } from "./commands/audit.js";
import { addBackupCommand } from "./commands/backup.js";
import { addCaptureCommand } from "./commands/capture.js";
import { addDecidingCommands } from "./commands/deciding.js";
import { addDigestCommand } from "./commands/digest.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addErasingCommands } from "./commands/erasing.js";
import { addHookCommand } from "./commands/hook.js";
import { addImportCommand } from "./commands/import.js";
import { addMaintainCommand } from "./commands/maintain.js";
import { addMcpCommand } from "./commands/mcp.js";
import { addReadingCommands } from "./commands/reading.js";
import { addScheduleCommand } from "./commands/schedule.js";
import { addSetupCommand } from "./commands/setup.js";
import { addUpkeepCommands } from "./commands/upkeep.js";
import { addWritingCommands } from "./commands/writing.js";

export function createProgram(): Command {
  const program = createBareProgram();
  addAuditCommand(program.commandsGroup("Memory files:"));
  addImportCommand(program);
  addWritingCommands(program.commandsGroup("Write:"));
  addCaptureCommand(program);
  addReadingCommands(program.commandsGroup("Read:"));
  addDecidingCommands(program.commandsGroup("Review:"));
  addUpkeepCommands(program.commandsGroup("Upkeep:"));
  addMaintainCommand(program);
  addScheduleCommand(program);
  addDigestCommand(program);
  addDoctorCommand(program);
  addBackupCommand(program);
  addErasingCommands(program.commandsGroup("Erase for good:"));
  addSetupCommand(program.commandsGroup("Agents:"));
  addMcpCommand(program);
  addHookCommand(program);
  return program;
}
