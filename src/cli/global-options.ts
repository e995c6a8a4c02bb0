import { Command, Option } from "commander";
import { StilltrueError } from "../model/errors.js";
import { ACTORS, type Actor } from "../model/memory.js";
import { VERSION } from "../util/version.js";

/** What every command accepts. */
export interface GlobalOptions {
  db?: string;
  root?: string;
  project?: string | false;
  user?: string;
  agent?: string;
  session?: string;
  all?: boolean;
  actor?: Actor;
  timeZone?: string;
  embedder?: string;
  agentWrites?: "allow" | "hold";
  allowContactDetails?: boolean;
  json?: boolean;
  yes?: boolean;
}

/** Last, because that is the part of a long help which stays on the screen. */
const FOOTER = `
A command works on the current project: this git repository, or else this folder.
An id may be shortened to its first three characters. A flag overrides a
variable, which overrides the config file. "stilltrue doctor" shows its path.

Exit status: 0 if done, 1 if something needs your attention, 2 if refused or
failed. A failure is one line on standard error, which ends with its code.

Start with these, and add --help to any command to learn more:
  stilltrue audit                            find stale lines in CLAUDE.md
  stilltrue setup                            connect your coding agents
  stilltrue remember "We install with pnpm"  store a fact
  stilltrue recall "how do we install?"      find it again
  stilltrue review                           settle what needs your decision`;

const PLACE = /[<[](?:path|file|folder)/;

/** Taken for a path, a store's URL would put its password in a message or in a folder's name. */
function refuseMisplacedUrl(program: Command, action: Command): void {
  const given = [
    ...action.registeredArguments.map((one, at) => [`<${one.name()}>`, action.processedArgs[at]]),
    ...[program, action].flatMap((command) =>
      command.options.map((option) => [option.flags, command.getOptionValue(option.attributeName())]),
    ),
  ];
  const values = given.flatMap(([usage, value]) => (PLACE.test(usage) ? value : []));
  if (values.some((value) => /^postgres(?:ql)?:/i.test(value)))
    throw new StilltrueError(
      "invalid",
      "A store's URL was given where a path is expected. Give it with --db.",
    );
}

/** With the options that every command takes, and no command yet. */
export function createBareProgram(): Command {
  return (
    new Command("stilltrue")
      .description("Memory for AI agents that stays true. The commands to start with are at the end.")
      .version(VERSION)
      .exitOverride()
      .hook("preAction", refuseMisplacedUrl)
      // Usage errors quote what was typed, so they are screened and printed with all other errors.
      .configureOutput({ outputError: () => {} })
      .configureHelp({
        subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
      })
      .addHelpText("after", FOOTER)
      .option("--json", "print the result or the error as JSON, and never ask a question")
      .option("-y, --yes", "agree to every question; without a terminal, a command that would ask needs this")
      .addOption(
        new Option(
          "--db <store>",
          "the store: a SQLite file or a postgres:// URL; by default, memory.db in your data folder",
        ).env("STILLTRUE_DB"),
      )
      .option("-C, --root <folder>", "act as if started in this folder")
      .addOption(
        new Option("--project <id>", "use this project instead of this folder's").env("STILLTRUE_PROJECT"),
      )
      .option("--no-project", "leave the project out of the scope")
      .addOption(new Option("--user <id>", "narrow the scope to this user").env("STILLTRUE_USER"))
      .option("--agent <id>", "narrow the scope to this agent")
      .option("--session <id>", "narrow the scope to this session")
      .option("--all", "work on every scope: all projects, users and agents")
      .addOption(
        new Option("--actor <who>", "act with the rights of a person (the default) or of an agent").choices(
          ACTORS,
        ),
      )
      .addOption(
        new Option(
          "--embedder <which>",
          "the embedding model: local (the default), multilingual, off, a folder or an endpoint's URL",
        ).env("STILLTRUE_EMBEDDER"),
      )
      .addOption(
        new Option(
          "--time-zone <zone>",
          "the time zone for dates, such as Europe/Paris; by default, the system's",
        ).env("STILLTRUE_TIME_ZONE"),
      )
      .addOption(
        new Option(
          "--agent-writes <rule>",
          "with hold, all that agents write is pending until you approve it",
        )
          .choices(["allow", "hold"])
          .env("STILLTRUE_AGENT_WRITES"),
      )
      .option("--allow-contact-details", "allow e-mail addresses and phone numbers in memories")
  );
}
