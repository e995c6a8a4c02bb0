import { resolve } from "node:path";
import { API, type Symbol as Declared, SymbolFlags, type Type } from "typescript/sync";
import { ENTRIES } from "./sources.js";

export type { Declared };

const api = new API();
const [project] = api.createSnapshot({ openProjects: [resolve("tsconfig.build.json")] }).getProjects();
if (!project) throw new Error("The compiler did not open tsconfig.build.json.");
const { program } = project;
export const { checker } = project;

export const closeCompiler = () => api.close();

function found<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new Error(`The reference needs ${name}, which is not declared.`);
  return value;
}

const fileAt = (path: string) => found(program.getSourceFile(resolve(path)), path);
const original = (symbol: Declared) =>
  symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

export const nodeOf = (symbol: Declared) => symbol.declarations[0]?.resolve();

/** The source of its declaration. */
export const textOf = (symbol: Declared) => nodeOf(symbol)?.getText() ?? "";

export const isOurs = ({ declarations: [first] }: Declared) =>
  first !== undefined && /\/src\//.test(first.path) && !/node_modules/.test(first.path);

/** By the names under which they are exported. */
export function exportsOf(path: string): Map<string, Declared> {
  const exported = checker.getExportsOfModule(found(checker.getSymbolAtLocation(fileAt(path)), path));
  const sorted = exported.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  return new Map(sorted.map((symbol) => [symbol.name, original(symbol)]));
}

/** All that the package exports, from any path. */
export const PUBLIC = ENTRIES.flatMap(({ source }) => [...exportsOf(source).values()]);

export const publicType = (name: string) =>
  found(
    PUBLIC.find((one) => one.name === name),
    name,
  );

const ANY_NAME = SymbolFlags.Type | SymbolFlags.Value | SymbolFlags.Alias;

/** What a name means in a file, or where something else is declared. */
export function declared(name: string, place: string | Declared): Declared {
  const node = typeof place === "string" ? fileAt(place) : nodeOf(place);
  return original(found(checker.resolveName(name, ANY_NAME, node), name));
}

export const typeOf = (symbol: Declared) =>
  symbol.flags & SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);

export const membersOf = (type: Type) => (type.isUnionType() ? type.getTypes() : [type]);

export const asOneLine = (comment: string) => comment.replace(/\s*\n\s*(?:\* )?/g, " ").trim();

export const docOf = (symbol: Declared) => asOneLine(checker.getDocumentationCommentOfSymbol(symbol));

export const tagOf = (symbol: Declared, tag: string) =>
  checker.getJsDocTagsOfSymbol(symbol).find(({ name }) => name === tag)?.text;

/** Those that a user of the package can reach. */
export function fieldsOf(type: Type): Declared[] {
  const isHidden = (field: Declared) =>
    /^(?:#|__)/.test(field.name) ||
    checker.getJsDocTagsOfSymbol(field).some(({ name }) => name === "internal");
  return type.getProperties().filter((field) => !isHidden(field));
}

/** The doc comment of each field that has one. */
export function docsOf(type: Type): Map<string, string> {
  return new Map(fieldsOf(type).flatMap((field) => (docOf(field) ? [[field.name, docOf(field)]] : [])));
}

/** The compiler keeps no comment for a member of a union or a list, so it is read from the source. */
export const COMMENT = String.raw`/\*\*((?:(?!\*/)[^])*)\*/\s*\|?\s*`;

/** The words of a union, or of the list that it is made from, each with its doc comment. */
export function wordsOf(union: Declared): [word: string, meaning: string][] {
  const list = /typeof (\w+)/.exec(textOf(union))?.[1];
  if (list) return wordsOf(declared(list, union));
  const words = textOf(union).matchAll(new RegExp(`(?:${COMMENT})?"([\\w-]+)"`, "g"));
  return [...words].map(([, comment = "", word = ""]) => [word, asOneLine(comment)]);
}

/** The named types that a union is made of, or that an interface extends. */
export function partsOf(whole: Declared): Declared[] {
  const [, ...names] = textOf(whole).match(/\b[A-Z]\w+/g) ?? [];
  return names.map((name) => declared(name, whole));
}
