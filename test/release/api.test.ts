import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import * as z from "zod";
import { ROUTES } from "../../src/http/handler.js";
import { loadOperation, VERBS } from "../../src/operations/registry.js";
import { fieldRows, type Schema } from "../reference/markdown.js";
import { allIn, ENTRIES, foundIn } from "../reference/sources.js";

const read = (path: string) => readFileSync(path, "utf8");
const withoutComments = (path: string) => read(path).replace(/^ *\/\*\*.*?\*\/\n/gms, "");

function namesIn(types: string): string[] {
  const exported = /^export (?:type )?\{([^}]*)\}|^export (?:declare )?\w+ (\w+)/gm;
  return [...read(types).matchAll(exported)]
    .flatMap(([, list, name = ""]) => list?.split(",") ?? [name])
    .flatMap((one) => /\w+(?=\s*$)/.exec(one) ?? [])
    .sort();
}

const methods =
  withoutComments("dist/store.d.ts").match(/(?<=export declare class Store).*?^}\n/ms)?.[0] ?? "";

const manual = allIn("docs", /\.md$/);
const errorCodes = foundIn(allIn("src", /\.ts$/), /new StilltrueError\(\s*"([\w-]+)"/g);

async function inputsOf(verb: (typeof VERBS)[number]): Promise<string[]> {
  const { input, access } = await loadOperation(verb);
  const schema = z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as Schema;
  const fields = fieldRows(schema).map(([name, type]) => `  ${name}: ${type}`.replaceAll("`", ""));
  return [`${verb}, for ${access}`, ...fields];
}

/** Released names are a promise: lines may be added to the snapshot, but none may go. */
it("the public API is as it was", async () => {
  const lines = [
    ...ENTRIES.flatMap(({ path, types }) => [path, ...namesIn(types).map((name) => `  ${name}`)]),
    `Store${methods}`,
    ...(await Promise.all(VERBS.map(inputsOf))).flat(),
    "",
    ...[...ROUTES].map(([path, method]) => `${method} ${path}`),
    "",
    ...errorCodes,
  ];
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("api.txt");
});

it.each(ENTRIES)("the manual names all that $path exports to run", async ({ code }) => {
  const names = Object.keys(await import(resolve(code)));
  expect(names).not.toEqual([]);
  expect(names.filter((name) => !new RegExp(`\\b${name}\\b`).test(manual))).toEqual([]);
});

it("the manual names every method, route and error code", () => {
  const calls = [...methods.matchAll(/^ {4}(\w+\()/gm)].map(([, call = ""]) => call);
  const routes = [...ROUTES].filter(([path]) => !/\.(?:js|css|svg)$/.test(path));
  const names = [
    ...calls,
    ...routes.map(([path, method]) => `\`${method} ${path}\``),
    ...errorCodes.map((code) => `\`${code}\``),
  ];
  expect(calls).toContain("remember(");
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});
