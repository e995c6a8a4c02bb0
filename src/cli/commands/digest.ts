import type { Command } from "commander";

export function addDigestCommand(_program: Command): void {}
