import { Command } from "commander";
import { expect, it } from "vitest";
import { addCommand } from "../../src/cli/define.js";

it("a command's help has whole paragraphs, and the list of commands only its summary", () => {
  const program = new Command("stilltrue");
  const command = addCommand(program, "verify", {
    summary: "Run the checks.",
    details: `It reads
      the files.

      It changes none.`,
    exits: "Exits 1 if one fails.",
    examples: ["verify"],
  });
  expect(command.description()).toBe(
    "Run the checks.\n\nIt reads the files.\n\nIt changes none.\n\nExits 1 if one fails.",
  );
  expect(program.helpInformation()).toMatch(/verify +Run the checks\.\n +help /);
});
