import type { Command, Option } from "commander";

export interface Candidate {
  word: string;
  description: string;
}

const plain = (words: readonly string[] = []) => words.map((word) => ({ word, description: "" }));

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

function following(program: Command, before: readonly string[], current: string): Candidate[] {
  let command = program;
  let awaitsValue: Option | undefined;
  // Bash makes three words of --kind=fact.
  for (const word of before.filter((one) => one !== "=")) {
    if (awaitsValue) awaitsValue = undefined;
    else {
      awaitsValue = optionsOf(command).find((one) => one.required && [one.long, one.short].includes(word));
      command = command.commands.find((one) => one.name() === word) ?? command;
    }
  }
  if (awaitsValue) return plain(awaitsValue.argChoices);
  if (current.startsWith("-"))
    return optionsOf(command).flatMap(({ long, description }) => (long ? [{ word: long, description }] : []));
  const commands = command.createHelp().visibleCommands(command);
  return [
    ...commands.map((one) => ({ word: one.name(), description: one.description() })),
    ...plain(command.registeredArguments[0]?.argChoices),
  ];
}

/** What the last of `words` may become. With none, the shell offers files. */
export function candidatesFor(program: Command, words: readonly string[]): Candidate[] {
  const current = words.at(-1) ?? "";
  return following(program, words.slice(0, -1), current).filter(({ word }) => word.startsWith(current));
}
