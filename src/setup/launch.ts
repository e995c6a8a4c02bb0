/** A program with its arguments, as a host starts it. */
export interface Launch {
  command: string;
  args: string[];
}

/** For the files that a team commits, where no path of this machine may stand. */
export const ON_THE_PATH: Launch = { command: "stilltrue", args: [] };

/** In both forms: `--db x` and `--db=x`. */
export function withoutOption(args: readonly string[], ...names: string[]): string[] {
  return args.filter((arg, at) => !names.some((name) => arg.split("=")[0] === name || args[at - 1] === name));
}

/** What the server and the hooks must agree on. What is left out stays as it is registered. */
export interface Settings {
  db?: string | undefined;
  agentWrites?: "allow" | "hold" | undefined;
}

function withOption(args: readonly string[], name: string, value: string): string[] {
  const isThere = args.some(
    (arg, at) => arg === `${name}=${value}` || (arg === name && args[at + 1] === value),
  );
  return isThere ? [...args] : [...withoutOption(args, name), name, value];
}

export function withSettings(registered: readonly string[], { db, agentWrites }: Settings): string[] {
  const args = db === undefined ? [...registered] : withOption(registered, "--db", db);
  if (agentWrites === "hold") return withOption(args, "--agent-writes", "hold");
  return agentWrites === "allow" ? withoutOption(args, "--agent-writes") : args;
}
