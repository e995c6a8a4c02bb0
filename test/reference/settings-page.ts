import { readFileSync } from "node:fs";
import type { Option } from "commander";
import * as z from "zod";
import { configInput } from "../../src/cli/config.js";
import { createProgram } from "../../src/cli/program.js";
import { POSTGRES_VARIABLES } from "../../src/storage/location.js";
import { type Declared, declared, docOf, fieldsOf, publicType, tagOf, typeOf } from "./declarations.js";
import { code, codes, defaultInWords, page, type Schema, table } from "./markdown.js";

const program = createProgram();

/** The option that a `@flag` tag names, such as `hook --learn`. */
function flagIn(tag: string): string {
  const [name, flag] = tag.split(" ");
  const command = program.commands.find((one) => one.name() === name);
  if (!command?.options.some(({ long }) => long === flag)) throw new Error(`There is no flag ${tag}.`);
  return tag;
}

/** A key that the library shares is explained in `StoreOptions`, unless the config file has its own comment. */
function commentOn(key: string): Declared {
  const places = [declared("Config", "src/cli/config.ts"), publicType("StoreOptions")];
  const field = places.flatMap((place) => typeOf(place).getProperty(key) ?? []).find(docOf);
  if (!field) throw new Error(`The setting ${key} has no doc comment.`);
  return field;
}

function settingRow([key, schema]: [string, Schema]): string[] {
  const field = commentOn(key);
  const option = program.options.find((one) => one.attributeName() === key);
  const tag = tagOf(field, "flag");
  const flag = tag ? flagIn(tag) : option?.long;
  const variable = option?.envVar ?? tagOf(field, "variable");
  const initial = defaultInWords(schema.default, tagOf(field, "default")) || "none";
  return [code(key), flag ? code(flag) : "", variable ? code(variable) : "", initial, docOf(field)];
}

const variableRow = ({ envVar, long, description }: Option) => [code(envVar), code(long), description];

/** The groups of documented variables. */
export function variableGroups(): Declared[] {
  const names = readFileSync("src/util/environment.d.ts", "utf8").match(/(?<=^interface )\w+/gm) ?? [];
  return names.map((name) => declared(name, "src/index.ts"));
}

export function settingsPage(): string {
  const { properties = {} } = z.toJSONSchema(configInput, { io: "input" }) as Schema;
  const keyless = program.options.filter((one) => one.envVar && !(one.attributeName() in properties));
  return page(
    "Settings",
    "A flag wins over a variable, and a variable over the config file. [The command line](../cli.md) says where that file is, and what only it can set.",
    "## The config file",
    table(
      ["Key", "Flag", "Variable", "Default", "Meaning"],
      Object.entries(properties)
        .sort(([a], [b]) => a.localeCompare(b, "en"))
        .map(settingRow),
    ),
    "## Other variables",
    table(["Variable", "Flag", "Meaning"], keyless.map(variableRow)),
    ...variableGroups().flatMap((group) => [
      docOf(group),
      table(
        ["Variable", "Meaning"],
        fieldsOf(typeOf(group)).map((field) => [code(field.name), docOf(field)]),
      ),
    ]),
    `A [store on PostgreSQL](../teams.md) also reads ${codes([...POSTGRES_VARIABLES.settings, ...POSTGRES_VARIABLES.paths])}.`,
  );
}
