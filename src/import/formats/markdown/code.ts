import type { Code, Lines } from "./blocks.js";

const SHELL = /^(?:sh|bash|zsh|shell|console|fish|powershell|pwsh|ps1|cmd|bat)$/;
const OF_COMMANDS =
  /\b(?:commands?|scripts|build(?:ing)?|test(?:s|ing)?|run(?:ning)?|setup|install\w*)\b|コマンド|命令/i;
/** Lines that depend on one another. */
const SCRIPT = /^\s*(?:cd \S+\s*(?:#.*)?$|(?:export|source|if|for|while)\b|# *(?:step )?\d)|<</im;
const TRAILING_COMMENT = /(?<=\S)\s+# +([^"]*)$/;

export function quoted(code: string, language = ""): string {
  if (!/[\n`]/.test(code)) return `\`${code.trim()}\``;
  const fence = code.includes("```") ? "~~~~" : "```";
  return `${fence}${language}\n${code}\n${fence}`;
}

export function holdsCommands({ language, text }: Code, heading: string): boolean {
  return SHELL.test(language) || (language === "" && OF_COMMANDS.test(heading) && !/[│├└{]/.test(text));
}

export type Command = Lines & { text: string; comment?: string };

/** Each command with the comment that explains it. Commands with none of their own stay together, as a script does. */
export function commandsIn(code: Code): Command[] {
  if (SCRIPT.test(code.text.replace(/^\s+/gm, "")))
    return [{ ...code, text: quoted(code.text, code.language) }];
  const groups: (Lines & { lines: string[]; comments: string[]; remark?: string })[] = [];
  let comments: string[] = [];
  let isOpen = false;
  code.text.split("\n").forEach((text, at) => {
    const line = code.line + 1 + at;
    const last = groups.at(-1);
    const words = text.trim().replace(/^\$ /, "");
    if (words === "" || words.startsWith("#")) {
      if (words === "" || last?.end === line - 1) comments = [];
      if (/^#+ .*[\p{L}\p{N}]/u.test(words)) comments.push(words.replace(/^#+ /, ""));
      isOpen = false;
      return;
    }
    const remark = TRAILING_COMMENT.exec(words);
    const continues = last?.lines.at(-1)?.endsWith("\\");
    if (last && isOpen && (continues || !remark)) {
      last.lines.push(continues ? text : words);
      last.end = line;
      return;
    }
    groups.push({ line, end: line, lines: [words.slice(0, remark?.index)], comments, remark: remark?.[1] });
    isOpen = !remark;
  });
  return groups.map(({ line, end, lines, comments, remark }) => {
    const comment = [comments.slice(-3).join(" "), remark].filter(Boolean).join(": ");
    return { line, end, comment, text: quoted(lines.join("\n"), code.language) };
  });
}
