import type { Document } from "./document.js";

const MARK = /(?:<!--|#|\/\/) *stilltrue-ignore\b/;
const FENCE = /^\s*(?:```|~~~)/;

/** A comment silences its own line. Alone on a line it silences the next, or all of a fenced block that follows. */
export function silencedLines({ lines }: Document): Set<number> {
  const silenced = new Set<number>();
  let covers: "nothing" | "next" | "block" = "nothing";
  lines.forEach((text, at) => {
    const mark = MARK.exec(text);
    if (mark || covers !== "nothing") silenced.add(at + 1);
    if (covers === "block") covers = FENCE.test(text) ? "nothing" : "block";
    else if (mark && text.slice(0, mark.index).trim() === "") covers = "next";
    else if (covers === "next" && text.trim() !== "") covers = FENCE.test(text) ? "block" : "nothing";
  });
  return silenced;
}
