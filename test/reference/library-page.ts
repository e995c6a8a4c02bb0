import { type Signature, SymbolFlags, type Type } from "typescript/sync";
import * as z from "zod";
import { loadOperation, VERBS } from "../../src/operations/registry.js";
import {
  checker,
  type Declared,
  docOf,
  exportsOf,
  fieldsOf,
  isOurs,
  PUBLIC,
  publicType,
  tagOf,
  textOf,
  typeOf,
  wordsOf,
} from "./declarations.js";
import { anchorOf, code, fenced, fieldName, page, type Schema, table } from "./markdown.js";
import { ENTRIES } from "./sources.js";
import { hasOurFields, isOptional, nameOf, soleMemberOf, TypeWriter } from "./type-writer.js";

/** Types that have a page of their own. */
const ELSEWHERE: Record<string, string> = {
  Check: "checks.md",
  CheckInput: "checks.md",
  ErrorCode: "codes.md#errors",
  WarningCode: "codes.md#warnings",
  NoticeCode: "codes.md#notices",
  ReviewReason: "codes.md#reasons-for-review",
  DoctorCode: "codes.md#doctors-findings",
};

/** Such a type belongs to a call, and is shown with the first call that has it. */
const OF_A_CALL = /(?:Options|Input|Result)$/;

const ABOUT = `All that the package exports. [The library](../library.md) shows how to use it.
A required input is bold, and a field that may be absent has a \`?\`. Later releases may add fields to answers.`;

async function inputSchemas(): Promise<Map<string, Schema>> {
  const schemas = VERBS.map(async (verb) => {
    const { input } = await loadOperation(verb);
    return [verb, z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as Schema] as const;
  });
  return new Map(await Promise.all(schemas));
}

function exampleOf(symbol: Declared): string {
  const example = tagOf(symbol, "example");
  return example ? fenced("ts", example.trim()) : "";
}

/** One that is taken apart has no name. */
const parameterName = ({ name }: Declared) => (name.startsWith("__") ? "options" : name);

function callOf(name: string, signature: Signature): string {
  const parameters = signature
    .getParameters()
    .map((one) => parameterName(one) + (isOptional(one) ? "?" : ""));
  return code(`${name}(${parameters.join(", ")})`);
}

class LibraryPage {
  /** The heading under which a type is shown, by the id of its symbol. */
  readonly #homes = new Map<number, string>();
  /** The types that the page names. It grows while it is written. */
  readonly #named = new Map(
    PUBLIC.filter(({ flags }) => flags & SymbolFlags.Type).map((symbol) => [symbol.id, symbol]),
  );
  readonly #types = new TypeWriter(PUBLIC, (symbol) => this.#link(symbol));

  constructor(private readonly schemas: Map<string, Schema>) {}

  #link(symbol: Declared): string {
    this.#named.set(symbol.id, symbol);
    return `[${code(symbol.name)}](${ELSEWHERE[symbol.name] ?? `@${symbol.id}`})`;
  }

  /** Whether the fields of this type are to be shown under this heading. If so, that becomes its home. */
  #claims(type: Type, heading: string): boolean {
    const name = nameOf(type);
    if (!hasOurFields(type) || type.isUnionType()) return false;
    if (!name) return true;
    if (!OF_A_CALL.test(name.name) || this.#homes.has(name.id)) return false;
    this.#homes.set(name.id, heading);
    return true;
  }

  #inputs(signature: Signature, heading: string, schema?: Schema): string {
    let header = "Input";
    const rows = signature.getParameters().flatMap((parameter) => {
      const type = soleMemberOf(checker.getTypeOfSymbol(parameter));
      const name = parameterName(parameter);
      if (type && this.#claims(type, heading)) {
        const typeName = nameOf(type)?.name;
        if (typeName) header = `Input: ${code(typeName)}`;
        return this.#types.rows(type, { isInput: true, schema, prefix: `${name}.` });
      }
      if (name === "id") return [];
      return [
        this.#types.row(parameter, fieldName(name, !isOptional(parameter)), schema?.properties?.[name] ?? {}),
      ];
    });
    return table([header, "Type", "Meaning"], rows);
  }

  #answer(signature: Signature, heading: string): string[] {
    const returned = signature.getReturnType();
    const type = checker.getAwaitedType(returned) ?? returned;
    const verb = type.id === returned.id ? "Returns" : "Resolves to";
    const name = nameOf(type);
    if (!this.#claims(type, heading)) {
      const written = this.#types.write(type);
      return written === "void" ? [] : [`${verb} ${written}.`];
    }
    if (!name && fieldsOf(type).length <= 2) return [`${verb} ${this.#types.spell(type)}.`];
    const base = type.getBaseTypes()?.find((one) => this.#homes.has(nameOf(one)?.id ?? -1));
    const inherited = base ? this.#types.rows(base).map(String) : [];
    const more = base ? `, which adds these fields to ${this.#types.write(base)}` : "";
    return [
      `${verb} ${name ? code(name.name) : "an object"}${more}. ${name ? docOf(name) : ""}`.trim(),
      table(
        ["Answer", "Type", "Meaning"],
        this.#types.rows(type).filter((row) => !inherited.includes(String(row))),
      ),
    ];
  }

  /** A function, a method or a value. */
  #member(name: string, symbol: Declared): { heading: string; blocks: string[] } {
    const type = checker.getTypeOfSymbol(symbol);
    const [signature] = type.getCallSignatures();
    const heading = signature ? callOf(name, signature) : code(name);
    const verb = /#run\("(\w+)"/.exec(textOf(symbol))?.[1] ?? "";
    const details = signature
      ? [this.#inputs(signature, heading, this.schemas.get(verb)), ...this.#answer(signature, heading)]
      : [`Its type is ${type.isStringLiteralType() ? "string" : this.#types.write(type)}.`];
    return { heading, blocks: [`### ${heading}`, docOf(symbol), exampleOf(symbol), ...details] };
  }

  #class(symbol: Declared): string[] {
    const [signature] = checker.getTypeOfSymbol(symbol).getConstructSignatures();
    const heading = signature ? callOf(`new ${symbol.name}`, signature) : code(symbol.name);
    const [base] = typeOf(symbol).getBaseTypes() ?? [];
    const own = fieldsOf(typeOf(symbol)).filter((field) => isOurs(field) && docOf(field));
    this.#homes.set(symbol.id, heading);
    return [
      `### ${heading}`,
      `${docOf(symbol)}${base ? ` It extends ${this.#types.write(base)}.` : ""}`,
      exampleOf(symbol),
      signature ? this.#inputs(signature, heading) : "",
      table(
        ["Member", "Type", "Meaning"],
        own.map((field) => this.#types.row(field, code(field.name))),
      ),
    ];
  }

  #store(store: Declared): string[] {
    this.#homes.set(store.id, "`Store`");
    const members = fieldsOf(typeOf(store)).map((member) => ({
      name: member.name,
      ...this.#member(`store.${member.name}`, member),
    }));
    const index = members
      .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
      .map(({ name, heading }) => `[${code(name)}](#${anchorOf(heading)})`);
    return ["## `Store`", docOf(store), index.join(" · "), ...members.flatMap(({ blocks }) => blocks)];
  }

  #type(symbol: Declared): string[] {
    const type = typeOf(symbol);
    const heading = code(symbol.name);
    this.#homes.set(symbol.id, heading);
    const start = [`### ${heading}`, docOf(symbol), exampleOf(symbol)];
    const words = type.isUnionType() && !hasOurFields(type) ? wordsOf(symbol) : [];
    if (words.some(([, meaning]) => meaning))
      return [
        ...start,
        table(
          ["Value", "Meaning"],
          words.map(([word, meaning]) => [code(word), meaning]),
        ),
      ];
    const isExtended = /= \(?\w+ & /.test(textOf(symbol));
    if (!hasOurFields(type) || (type.isUnionType() && !isExtended))
      return [...start, `Its type is ${this.#types.spell(type, textOf(symbol))}.`];
    return [...start, table(["Field", "Type", "Meaning"], this.#types.rows(type))];
  }

  /** Writing one type can name others, which the loop then reaches too. */
  #otherTypes(): string[] {
    const sections: { name: string; blocks: string[] }[] = [];
    for (const symbol of this.#named.values()) {
      const { id, name } = symbol;
      if (this.#homes.has(id)) continue;
      const place = ELSEWHERE[name];
      if (!place) sections.push({ name, blocks: this.#type(symbol) });
      else if (PUBLIC.some((one) => one.id === id))
        sections.push({ name, blocks: [`### ${code(name)}`, `${docOf(symbol)} See [the list](${place}).`] });
    }
    return sections.sort((a, b) => a.name.localeCompare(b.name, "en")).flatMap(({ blocks }) => blocks);
  }

  write(): string {
    const store = publicType("Store");
    const methods = this.#store(store);
    const [main = [], ...others] = ENTRIES.map(({ path, source }) => [
      `## ${code(path)}`,
      ...[...exportsOf(source)]
        .filter(([, { id, flags }]) => flags & SymbolFlags.Value && id !== store.id)
        .sort(([a], [b]) => Number(b === "openStore") - Number(a === "openStore"))
        .flatMap(([name, one]) =>
          one.flags & SymbolFlags.Class ? this.#class(one) : this.#member(name, one).blocks,
        ),
    ]);
    const blocks = [...main, ...methods, ...others.flat(), "## Types", ...this.#otherTypes()];
    const contents = blocks
      .filter((block) => block.startsWith("## "))
      .map((heading) => `- [${heading.slice(3)}](#${anchorOf(heading.slice(3))})`);
    return page("Library", ABOUT, contents.join("\n"), ...blocks).replace(
      /\]\(@(\d+)\)/g,
      (_, id) => `](#${anchorOf(this.#homes.get(Number(id)) ?? "")})`,
    );
  }
}

export async function libraryPage(): Promise<string> {
  return new LibraryPage(await inputSchemas()).write();
}
