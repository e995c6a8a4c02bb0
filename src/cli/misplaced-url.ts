import type { Command } from "commander";
import { StilltrueError } from "../model/errors.js";

const PLACE = /[<[](?:path|file|folder)/;

/** Taken for a path, a store's URL would put its password in a message or in a folder's name. */
export function refuseMisplacedUrl(program: Command, action: Command): void {
  const given = [
    ...action.registeredArguments.map((one, at) => [`<${one.name()}>`, action.processedArgs[at]]),
    ...[program, action].flatMap((command) =>
      command.options.map((option) => [option.flags, command.getOptionValue(option.attributeName())]),
    ),
  ];
  const values = given.flatMap(([usage, value]) => (PLACE.test(usage) ? value : []));
  if (values.some((value) => /^postgres(?:ql)?:/i.test(value)))
    throw new StilltrueError("invalid", "A store's URL stands where a path belongs. Give it with --db.");
}
