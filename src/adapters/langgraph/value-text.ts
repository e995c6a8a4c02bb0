import { parse } from "yaml";
import { attempt } from "../../util/errors.js";

const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

const leafText = (value: unknown) =>
  typeof value === "string" && value.trim() !== "" ? value : JSON.stringify(value);

function linesOf(branch: object, indent: string): string[] {
  return Object.entries(branch).flatMap(([name, value]) => {
    const lead = indent + (Array.isArray(branch) ? "-" : `${name}:`);
    return isBranch(value) ? [lead, ...linesOf(value, `${indent}  `)] : [`${lead} ${leafText(value)}`];
  });
}

/**
 * A value for a person to read, as `name: text` lines. Unlike in JSON or YAML, no string is escaped or indented,
 * so that search, the screen and redaction all meet it as it was written.
 */
export function textOf(value: unknown): string {
  return (isBranch(value) ? linesOf(value, "").join("\n") : leafText(value)).replaceAll("\0", "\ufffd");
}

function readYaml(text: string): unknown {
  // A sentence need not be YAML.
  return attempt(() => parse(text, { logLevel: "error" }));
}

/** The value that a person means by a correction: JSON, `name: text` lines, or a plain sentence. */
export function valueInText(text: string, corrected: unknown): Record<string, unknown> {
  const parsed = readYaml(text);
  if (isBranch(parsed) && !Array.isArray(parsed)) return { ...parsed };
  const fields = isBranch(corrected) ? Object.entries(corrected) : [];
  const [sole, other] = fields.filter(([, value]) => typeof value === "string");
  return sole && !other ? { ...Object.fromEntries(fields), [sole[0]]: text } : { text };
}
