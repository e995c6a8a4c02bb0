import { FRONT_MATTER } from "../../../notes/markup.js";

const FIELD = /^( *)([\w-][\w -]{0,40}):(?!\S)(.*)$/;

function unquoted(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/, "$2");
}

/**
 * The fields by their names in lower case and without separators, those under `metadata:` too.
 * It is read by lines, since hosts accept what YAML does not: `globs: *.ts`, or a colon in a description.
 */
export function splitFrontMatter(text: string): { fields: Map<string, string>; body: string } {
  const matter = FRONT_MATTER.exec(text)?.[0] ?? "";
  const fields = new Map<string, string>();
  let [parent, name] = ["", ""];
  for (const line of matter.trimEnd().split("\n").slice(1, -1)) {
    const [, indent, key, value = ""] = FIELD.exec(line) ?? [];
    if (key !== undefined && (indent === "" || parent === "metadata")) {
      name = key.toLowerCase().replace(/[ _-]/g, "");
      if (indent === "") parent = name;
      fields.set(name, unquoted(value).replace(/^(?:[>|][+-]?|null|\[\])$/, ""));
    } else if (/^[ -]/.test(line)) {
      const item = /^ *- (.*)/.exec(line)?.[1];
      const parts = [fields.get(name), unquoted(item ?? line)].filter(Boolean);
      fields.set(name, parts.join(item === undefined ? " " : ", "));
    }
  }
  return { fields, body: matter.replace(/[^\n]/g, "") + text.slice(matter.length) };
}
