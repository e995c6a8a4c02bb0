interface Message {
  role: string;
  content: string | readonly { type: string; text?: unknown }[];
}

/** Files are left out: their text is not the user's. */
export function textOf({ content }: Message): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");
}
