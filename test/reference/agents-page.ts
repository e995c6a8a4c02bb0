import { onTestFinished, vi } from "vitest";
import { DIALECTS, HOOK_HOSTS } from "../../src/agents/setup/dialects.js";
import { allHosts, type Host, ON_THE_PATH, type Places } from "../../src/agents/setup/hosts.js";
import { adviceFor } from "../../src/agents/setup/setup.js";
import { fieldsOf, typeOf } from "./declarations.js";
import { code, codes, page, table } from "./markdown.js";
import { variableGroups } from "./settings-page.js";

const HOME = "/home/you";

const yesOrNo = (value: unknown) => (value ? "Yes" : "No");

function abilitiesOf(host: Host): string[] {
  const name = HOOK_HOSTS.find((one) => one === host.name);
  const { events = {}, marksTyped = false } = name ? DIALECTS[name] : {};
  const advice = adviceFor({ hosts: [host], program: ON_THE_PATH, learn: true });
  const learns = !advice.some(({ code }) => code === "no-hooks");
  return [
    host.title,
    code(host.name),
    ...[events.SessionStart, events.UserPromptSubmit, events.SessionEnd, marksTyped].map(yesOrNo),
    learns && !marksTyped ? "Yes, as pending" : yesOrNo(learns),
  ];
}

function filesIn(places: Places | undefined): string[] {
  const { server, otherServer, hooks, instructions = [] } = places ?? {};
  return [[otherServer, server], [hooks], instructions].map(
    (paths) => paths.flatMap((path) => (path ? code(path.replace(HOME, "~")) : [])).join(" or ") || "none",
  );
}

/** The variables that move an agent's files, found by setting each. */
function moversOf({ name, user }: Host, variables: string[]): string[] {
  return variables.filter((variable) => {
    vi.stubEnv(variable, "/elsewhere");
    const moved = allHosts().find((host) => host.name === name)?.user;
    vi.stubEnv(variable, undefined);
    return JSON.stringify(moved) !== JSON.stringify(user);
  });
}

export function agentsPage(): string {
  // The page must be the same wherever it is generated.
  const variables = variableGroups()
    .flatMap((group) => fieldsOf(typeOf(group)).map(({ name }) => name))
    .filter((name) => name !== "PATH");
  for (const variable of variables) vi.stubEnv(variable, undefined);
  vi.stubEnv("HOME", HOME);
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("linux");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    platform.mockRestore();
  });

  const hosts = allHosts();
  const files = hosts.flatMap((host) => {
    const [user, project] = [filesIn(host.user), filesIn(host.project)];
    const parts = ["Server", "Hooks", "Instructions"].map((part, at) => [
      part,
      user[at] ?? "",
      project[at] ?? "",
    ]);
    const movers = moversOf(host, variables);
    return [
      `### ${host.title}`,
      table(["Part", "For you", "With `--this-project`"], parts),
      movers.length > 0 ? `Variables that move your own files: ${codes(movers)}.` : "",
    ];
  });
  return page(
    "Coding agents",
    "The agents that [`stilltrue setup`](../setup.md) knows. Each gets the [tools](tools.md), and the other columns need the [hook](../hook.md).",
    "## What works where",
    table(
      [
        "Agent",
        "Name for `setup`",
        "Memories at the start",
        "Memories at each prompt",
        "Working notes expire at the end",
        "Attests quotes",
        "`--learn` and `--capture`",
      ],
      hosts.map(abilitiesOf),
    ),
    "## The files that `setup` writes",
    "The paths are those on Linux. Where there is a choice, `setup` takes the first file that is in use, or else creates the last.",
    ...files,
  );
}
