import { Argument, type Command } from "commander";
import { candidatesFor } from "../completion/candidates.js";
import { SCRIPTS } from "../completion/scripts.js";
import { addCommand, flagsOf, print, printResult } from "../define.js";

export function addCompletionCommand(program: Command): void {
  addCommand(
    program,
    "completion",
    "Print a script that completes commands and flags at Tab.",
    "completion bash >> ~/.bashrc",
    "completion zsh >> ~/.zshrc",
    "completion fish > ~/.config/fish/completions/stilltrue.fish",
  )
    .addArgument(new Argument("<shell>", "whose script").choices(Object.keys(SCRIPTS)))
    .action(function (this: Command, shell: keyof typeof SCRIPTS) {
      printResult(flagsOf(this), { script: SCRIPTS[shell] }, ({ script }) => script);
    });

  program.command("__complete [words...]", { hidden: true }).action((words: string[]) => {
    for (const { word, description } of candidatesFor(program, words))
      print(description ? `${word}\t${description}` : word);
  });
}
