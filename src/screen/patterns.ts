/** A regular expression from a raw template, whose line breaks and indentation are only layout. */
export function pattern(flags = "") {
  return (template: TemplateStringsArray, ...parts: string[]) =>
    new RegExp(String.raw(template, ...parts).replace(/\n\s*/g, ""), flags);
}

/** A group that matches any of the space-separated alternatives. A `~` in one stands for a space. */
export function anyOf(alternatives: string): string {
  return `(?:${alternatives.trim().split(/\s+/).join("|").replaceAll("~", " ")})`;
}

const QUOTED = String.raw`\\?(?<quote>["'\x60])(?<quoted>(?:(?!\\?\k<quote>).){1,512})\\?\k<quote>`;
const TEMPLATE = String.raw`\$?\{\{[^{}\n]{0,80}\}\}|<[\w -]{1,80}>`;
const NEXT_SETTING = String.raw`[&;,][\w ]{1,30}=`;
const UNQUOTED = String.raw`(?:(?!${NEXT_SETTING})[^\s"'\x60\u3000-\u9fff\uac00-\ud7af])`;
const BARE = String.raw`(?![.,;:)}\]*\\])${UNQUOTED}+(?<![.,;:)}\]*\\])`;

/** A value in quotes, or a bare one without the punctuation that ends its sentence. */
export const VALUE = String.raw`(?:${QUOTED}|["'\x60]?(?<value>${TEMPLATE}|${BARE}))`;
