import { join } from "node:path";
import type { Command } from "commander";
import { afterAll, expect, it } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { describeApi } from "../../src/http/openapi.js";
import { connectMcp } from "../support/mcp-client.js";
import { Sandbox } from "../support/sandbox.js";
import { agentsPage } from "./agents-page.js";
import { checksPage } from "./checks-page.js";
import { codesPage } from "./codes-page.js";
import { closeCompiler } from "./declarations.js";
import { formatsPage } from "./formats-page.js";
import { libraryPage } from "./library-page.js";
import { anchorOf, code, fieldRows, page, type Schema, table } from "./markdown.js";
import { settingsPage } from "./settings-page.js";

afterAll(closeCompiler);

const matchesPage = (name: string, text: string) =>
  expect(text).toMatchFileSnapshot(`../../docs/reference/${name}.md`);

function flagsOf(command: Command): string {
  const help = command.createHelp();
  return table(
    ["Flag", "Meaning"],
    command.options.map((option) => [code(option.flags), help.optionDescription(option)]),
  );
}

function sectionsOf(command: Command): string[] {
  const help = command.createHelp();
  let shown = "";
  command.configureOutput({ writeOut: (text) => (shown += text) }).outputHelp();
  const examples = /^Example:\n((?: {2}stilltrue .*\n)+)/m.exec(shown)?.[1]?.replace(/^ {2}/gm, "");
  expect(examples, `the example of ${command.name()}`).toContain(` ${command.name()}`);
  expect(command.description()).toMatch(/\.$/);
  const usage = help.commandUsage(command).replace(/^stilltrue | \[options\]/g, "");
  return [
    `${command.parent?.parent ? "###" : "##"} ${code(usage)}`,
    command.description(),
    command.commands.length > 0 ? "" : `\`\`\`sh\n${examples}\`\`\``,
    flagsOf(command),
    ...command.commands.flatMap(sectionsOf),
  ];
}

it("the page of commands is current", async () => {
  const program = createProgram();
  const commands = program.commands.filter((one) =>
    program.createHelp().visibleCommands(program).includes(one),
  );
  const about =
    "[The command line](../cli.md) explains projects, settings and exit codes. Every command takes:";
  await matchesPage("commands", page("Commands", about, flagsOf(program), ...commands.flatMap(sectionsOf)));
});

it("the page of tools is current", async () => {
  const { client } = await connectMcp(new Sandbox());
  const sections = (await client.listTools()).tools.flatMap(({ name, description = "", inputSchema }) => [
    `## ${code(name)}`,
    description,
    table(["Field", "Type", "Meaning"], fieldRows(inputSchema as Schema)),
  ]);
  const about = "What the [MCP server](../hook.md) tells a model. Required fields are bold.";
  await matchesPage("tools", page("Tools", about, ...sections));
});

interface Route {
  summary: string;
  description?: string;
  requestBody?: { content: { "application/json": { schema: Schema } } };
}

it("the page of routes is current", async () => {
  const { paths } = (await describeApi()) as { paths: Record<string, Record<string, Route>> };
  const rows = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, description = "", requestBody }]) => [
      code(`${method.toUpperCase()} ${path}`),
      summary,
      description.replace(/^Needs a token that |(?<=Any) token may call it|\.$/g, ""),
      fieldRows(requestBody?.content["application/json"].schema ?? {})
        .map(([name]) => name)
        .join(", "),
    ]),
  );
  const about =
    "The [server's](../http.md) verbs take the [library's](../library.md) fields, and required ones are bold. `/openapi.json` has their types.";
  await matchesPage(
    "routes",
    page("Routes", about, table(["Route", "What it does", "Token", "Fields"], rows)),
  );
});

it.each(
  Object.entries({
    library: libraryPage,
    settings: settingsPage,
    codes: codesPage,
    checks: checksPage,
    agents: agentsPage,
    formats: () => formatsPage(join(new Sandbox().home, "memory.db")),
  }),
)("the page %s.md is current", async (name, write) => {
  const text = await write();
  // A link would lead to the first of two headings that are alike.
  const anchors = (text.match(/(?<=^#+ ).*/gm) ?? []).map(anchorOf);
  expect(anchors.filter((anchor, at) => anchors.indexOf(anchor) !== at)).toEqual([]);
  await matchesPage(name, text);
});
