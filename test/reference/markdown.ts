/** As much of JSON Schema as the pages show. */
export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  default?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

export const code = (text: unknown) => `\`${text}\``;

export function table(header: string[], rows: string[][]): string {
  const lines = [header, header.map(() => "---"), ...rows];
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
    required.includes(name) ? `**${code(name)}**` : code(name),
    typeOf(field) +
      (field.default === undefined ? "" : `; ${code(JSON.stringify(field.default))} by default`),
    field.description ?? "",
  ]);
}
