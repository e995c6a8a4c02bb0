/** As much of JSON Schema as the pages show. */
export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  format?: string;
  minimum?: number;
  maximum?: number;
  default?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

export const code = (text: unknown) => `\`${text}\``;

export const codes = (texts: readonly string[]) => [...new Set(texts)].map(code).join(", ");

export const fenced = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\``;

export const fieldName = (name: string, isRequired: boolean) =>
  isRequired ? `**${code(name)}**` : code(name);

/** As GitHub makes it. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
}

/** A schema's default, or else the `@default` of a doc comment, which is a value or a few words. */
export function defaultInWords(value: unknown, tag = ""): string {
  const text = value === undefined ? tag : JSON.stringify(value);
  return value !== undefined || /^(?:".*"|\d+|true|false)$/.test(text) ? code(text) : text;
}

/** A column that is empty in every row is left out. */
export function table(header: string[], rows: string[][]): string {
  const isUsed = (_: string, column: number) => rows.some((row) => row[column]);
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => cells.filter(isUsed));
  const cell = (text: string) => text.replaceAll("|", "\\|");
  return rows.length > 0 ? lines.map((cells) => `| ${cells.map(cell).join(" | ")} |`).join("\n") : "";
}

export function page(title: string, ...blocks: string[]): string {
  const notice = "<!-- Generated from the code by `npm run reference`. -->";
  return `${[notice, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

export function typeOf(schema: Schema): string {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map(code).join(", ");
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return [...new Set(alternatives.map(typeOf))].join(" or ");
  if (schema.type === "array") return `list (${typeOf(schema.items ?? {})})`;
  return [schema.type ?? "any"].flat().join(" or ");
}

/** One row for each field, with the required ones in bold. */
export function fieldRows({ properties = {}, required = [] }: Schema): string[][] {
  return Object.entries(properties).map(([name, field]) => [
    fieldName(name, required.includes(name)),
    typeOf(field) +
      (field.default === undefined ? "" : `; ${code(JSON.stringify(field.default))} by default`),
    field.description ?? "",
  ]);
}
