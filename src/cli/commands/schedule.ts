import type { Command } from "commander";

export function addScheduleCommand(_program: Command): void {}
