import type { Command } from "commander";

export function addMaintainCommand(_program: Command): void {}
