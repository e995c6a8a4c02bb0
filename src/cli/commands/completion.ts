import { Argument, type Command, type Option } from "commander";
import { addCommand, flagsOf, print, printResult } from "../define.js";

/** Each asks the installed command at every Tab, so a saved script stays right after an upgrade. */
const SCRIPTS = {
  bash: `_stilltrue() {
  COMPREPLY=($(stilltrue __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _stilltrue stilltrue`,

  zsh: `_stilltrue() {
  local -a found
  found=(\${(f)"$(stilltrue __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null | tr '\\t' :)"})
  _describe stilltrue found || _files
}
compdef _stilltrue stilltrue`,

  fish: `function __stilltrue
  set -l current (commandline -ct)
  set -l found (stilltrue __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  string join \\n -- $found; test -n "$found"; or __fish_complete_path "$current"
end
complete -c stilltrue -f -a '(__stilltrue)'`,
};

interface Completion {
  word: string;
  description: string;
}

const plain = (words: readonly string[] = []) => words.map((word) => ({ word, description: "" }));

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

function following(program: Command, before: readonly string[], current: string): Completion[] {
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
    ...commands.map((one) => ({ word: one.name(), description: one.summary() || one.description() })),
    ...plain(command.registeredArguments[0]?.argChoices),
  ];
}

/** What the last of `words` may become. With none, the shell offers files. */
export function completionsFor(program: Command, words: readonly string[]): Completion[] {
  const current = words.at(-1) ?? "";
  return following(program, words.slice(0, -1), current).filter(({ word }) => word.startsWith(current));
}

export function addCompletionCommand(program: Command): void {
  addCommand(program, "completion", {
    summary: "Print a shell script that completes commands and flags when you press Tab.",
    details: "In zsh, it must come after compinit.",
    examples: [
      "completion bash >> ~/.bashrc",
      "completion zsh >> ~/.zshrc",
      "completion fish > ~/.config/fish/completions/stilltrue.fish",
    ],
  })
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .action(function (this: Command, shell: keyof typeof SCRIPTS) {
      printResult(flagsOf(this), { script: SCRIPTS[shell] }, ({ script }) => script);
    });

  program.command("__complete [words...]", { hidden: true }).action((words: string[]) => {
    for (const { word, description } of completionsFor(program, words))
      print(description ? `${word}\t${description}` : word);
  });
}
