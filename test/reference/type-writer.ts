import { type Signature, SymbolFlags, type Type, TypeFlags } from "typescript/sync";
import {
  checker,
  type Declared,
  docOf,
  fieldsOf,
  isOurs,
  membersOf,
  PUBLIC,
  tagOf,
  textOf,
  typeOf,
} from "./declarations.js";
import { code, defaultInWords, fieldName, type Schema } from "./markdown.js";

const PLAIN =
  TypeFlags.String | TypeFlags.Number | TypeFlags.Null | TypeFlags.Unknown | TypeFlags.Any | TypeFlags.Void;

const definedIn = (type: Type) => membersOf(type).filter(({ flags }) => !(flags & TypeFlags.Undefined));

/** Not of the language itself, whose `Omit` and `Record` only shape our own fields. */
const isOfAPackage = (symbol: Declared) =>
  !isOurs(symbol) && !/\/lib\.[\w.]+$/.test(symbol.declarations[0]?.path ?? "");

/** The compiler forgets a name that is only another one for a type, as for the input of a schema. */
const PUBLIC_NAMES = new Map(
  PUBLIC.filter(({ flags }) => flags & SymbolFlags.TypeAlias).map((alias) => [typeOf(alias).id, alias]),
);

/** A name that is neither exported nor explained says less than the words or the function that it stands for. */
const isWorthALink = (name: Declared) =>
  isOurs(name) &&
  (PUBLIC.some(({ id }) => id === name.id) || docOf(name) !== "" || hasOurFields(typeOf(name)));

/** The declaration that names a type, unless it is generic. */
export function nameOf(type: Type): Declared | undefined {
  if (type.isObjectType() && PUBLIC_NAMES.has(type.id)) return PUBLIC_NAMES.get(type.id);
  if (type.getAliasTypeArguments().length > 0) return undefined;
  return type.getAliasSymbol() ?? (type.isClassOrInterface() ? type.getSymbol() : undefined);
}

/** The one type that is left of an optional one. */
export function soleMemberOf(type: Type): Type | undefined {
  const [first, ...others] = definedIn(type);
  return others.length === 0 ? first : undefined;
}

/** Whether it is an object that consists of fields that we declare. */
export function hasOurFields(type: Type): boolean {
  const isObject = (one: Type) => one.isObjectType() || one.isIntersectionType();
  return membersOf(type).every(isObject) && type.getProperties().some(isOurs);
}

export const isOptional = (parameter: Declared) => /^\w+\?|[^=]= /.test(textOf(parameter));

/** A schema that is not exported can only be read from its source. */
function schemaInSourceOf(field: Declared): Schema {
  const [, description] =
    /\.describe\(\s*(?:"(.*)"|'(.*)'),?\s*\)$/.exec(textOf(field))?.filter(Boolean) ?? [];
  const [, initial] = /\.default\(("[^"]*"|true|false|\d+)\)[^}]*$/.exec(textOf(field)) ?? [];
  return { description, default: initial && JSON.parse(initial) };
}

function rangeOf({ minimum, maximum = Number.MAX_SAFE_INTEGER }: Schema): string {
  return minimum === undefined || maximum === Number.MAX_SAFE_INTEGER ? "" : ` from ${minimum} to ${maximum}`;
}

/** Puts types into words for a table's cell, with a link for each that has a name. */
export class TypeWriter {
  readonly #unions: { union: Declared; ids: number[] }[];

  /** `known` are the named unions to look for, since the compiler flattens one that is optional. */
  constructor(
    known: Declared[],
    private readonly link: (name: Declared) => string,
  ) {
    this.#unions = known
      .filter((union) => union.flags & SymbolFlags.TypeAlias && typeOf(union).isUnionType())
      .map((union) => ({ union, ids: membersOf(typeOf(union)).map(({ id }) => id) }))
      .sort((a, b) => b.ids.length - a.ids.length);
  }

  /** `source` is the declaration that has the type, which settles between two unions of the same words. */
  write(type: Type, source = ""): string {
    const name = nameOf(type) ?? nameOf(type.getNonNullableType());
    if (!name || !isWorthALink(name)) return this.spell(type, source);
    const isNullable = !nameOf(type) && membersOf(type).some(({ flags }) => flags & TypeFlags.Null);
    return this.link(name) + (isNullable ? " or null" : "");
  }

  /** The same, but never by its own name. */
  spell(type: Type, source = ""): string {
    const alias = type.getAliasSymbol();
    if (alias && isOfAPackage(alias)) return code(alias.name);
    if (type.isUnionType()) return this.#union(type, source);
    if (type.isStringLiteralType()) return code(JSON.stringify(type.value));
    if (type.flags & PLAIN) return checker.typeToString(type);
    if (type.isIntersectionType() && type.getTypes().some(({ flags }) => flags & TypeFlags.String))
      return "any other string";
    if (!type.isObjectType() && !type.isIntersectionType()) return code(checker.typeToString(type));
    const [signature] = type.getCallSignatures();
    if (signature) return this.signature(signature);
    const [whole, keys] = alias?.name === "Omit" ? type.getAliasTypeArguments() : [];
    if (whole && keys && nameOf(whole)) return `${this.write(whole)} without ${this.write(keys)}`;
    if (hasOurFields(type) || type.isMappedType()) return this.#object(type);
    const inner = type.isTypeReference() ? checker.getTypeArguments(type)[0] : undefined;
    const name = (type.getAliasSymbol() ?? type.getSymbol())?.name ?? "";
    if (inner && /^(?:(?:Readonly)?Array|Promise|\w*Iterable)$/.test(name)) {
      const items = this.write(inner, source);
      const kind = name.endsWith("Array") ? "list" : code(name);
      return `${kind} of ${/^[^{].* or /.test(items) ? `(${items})` : items}`;
    }
    return /^[A-Z]/.test(name) ? code(name) : this.#object(type);
  }

  signature(signature: Signature): string {
    const parameters = signature
      .getParameters()
      .map((one) => `${one.name}${isOptional(one) ? "?" : ""}: ${this.#typeOf(one)}`);
    return `(${parameters.join(", ")}) → ${this.write(signature.getReturnType())}`;
  }

  #typeOf(field: Declared): string {
    return this.write(checker.getTypeOfSymbol(field), textOf(field));
  }

  #union(type: Type, source: string): string {
    let left = definedIn(type);
    const names: string[] = [];
    for (const { union, ids } of this.#unions) {
      if (union.id === nameOf(type)?.id || !ids.every((id) => left.some((one) => one.id === id))) continue;
      const hasTwin = this.#unions.some((other) => other.union !== union && `${other.ids}` === `${ids}`);
      if (hasTwin && !source.includes(union.name)) continue;
      names.push(this.link(union));
      left = left.filter(({ id }) => !ids.includes(id));
    }
    const isBoolean = left.filter((one) => one.isBooleanLiteralType()).length === 2;
    const others = left.map((one) =>
      isBoolean && one.isBooleanLiteralType() ? "boolean" : this.write(one, source),
    );
    const bracketed = others.map((one) =>
      one.startsWith("(") && names.length + others.length > 1 ? `(${one})` : one,
    );
    const all = [...new Set([...names, ...bracketed])].sort(
      (a, b) => Number(a === "null") - Number(b === "null"),
    );
    return all.length > 2 ? `${all.slice(0, -1).join(", ")} or ${all.at(-1)}` : all.join(" or ");
  }

  #object(type: Type): string {
    const values = type.getStringIndexType();
    if (values)
      return values.flags & TypeFlags.Unknown ? "object" : `object with values of ${this.write(values)}`;
    const fields = fieldsOf(type)
      .filter((field) => definedIn(checker.getTypeOfSymbol(field)).length > 0)
      .map((field) => ({
        name: code(field.name + (field.flags & SymbolFlags.Optional ? "?" : "")),
        type: this.#typeOf(field),
      }));
    const [sole, ...others] = new Set(fields.map(({ type }) => type));
    return fields.length > 2 && others.length === 0
      ? `{ ${fields.map(({ name }) => name).join(", ")} } (each ${sole})`
      : `{ ${fields.map(({ name, type }) => `${name}: ${type}`).join(", ")} }`;
  }

  /** The name, type and meaning of one field or parameter. `schema` is what the product checks it with. */
  row(field: Declared, name: string, schema = schemaInSourceOf(field)): string[] {
    const initial = defaultInWords(schema.default, tagOf(field, "default"));
    const type = this.#typeOf(field) + rangeOf(schema);
    return [
      name,
      initial ? `${type}; default: ${initial}` : type,
      docOf(field) || (schema.description ?? ""),
    ];
  }

  /** A row for each field. An unnamed object within gets rows of its own, if its fields are explained. */
  rows(type: Type, { isInput = false, schema = {} as Schema, prefix = "" } = {}): string[][] {
    return fieldsOf(type).flatMap((field) => {
      const path = prefix + field.name;
      const isRequired = !(field.flags & SymbolFlags.Optional);
      const name = isInput ? fieldName(path, isRequired) : code(isRequired ? path : `${path}?`);
      const own = soleMemberOf(checker.getTypeOfSymbol(field));
      const isList = own?.isTypeReference() && checker.isArrayType(own);
      const inner = isList ? checker.getTypeArguments(own)[0] : own;
      if (
        !inner ||
        nameOf(inner) ||
        !hasOurFields(inner) ||
        inner.isUnionType() ||
        !fieldsOf(inner).some(docOf)
      )
        return [this.row(field, name, schema.properties?.[field.name])];
      return [
        [
          name,
          isList ? "list of objects" : "object",
          docOf(field) || (schema.properties?.[field.name]?.description ?? ""),
        ],
        ...this.rows(inner, { isInput, prefix: `${path}${isList ? "[]" : ""}.` }),
      ];
    });
  }
}
