import { StilltrueError } from "../../model/errors.js";
import { retryingIfStale, type Slots } from "../slots.js";
import { type Command, ROOT } from "./commands.js";
import { entryOf, filesIn, textOf } from "./file.js";
import { noSuchPath, numbered } from "./view.js";

const SNIPPET_MARGIN = 2;

/** If another process edits the file meanwhile, the change is made anew to what it wrote. */
function edit(
  slots: Slots,
  path: string,
  change: (text: string) => { text: string; answer: string },
): Promise<string> {
  return retryingIfStale(async () => {
    const file = await slots.get(path);
    if (!file) {
      if (path !== ROOT && (await filesIn(slots, path)).length === 0) throw noSuchPath(path);
      throw new StilltrueError(
        "invalid",
        `The path ${path} is a directory. Please provide the path of a file.`,
      );
    }
    const before = textOf(file);
    const { text, answer } = change(before);
    if (text !== before)
      await slots.replace(file, { ...entryOf(path, text), expires: file.expiresAt ?? undefined });
    return answer;
  });
}

const breaksIn = (text: string) => text.split("\n").length - 1;

/** The number of the line on which each occurrence starts, given the pieces between them. */
function linesOfOccurrences(pieces: string[], sought: string): number[] {
  const step = breaksIn(sought);
  let line = 1 - step;
  return pieces.slice(0, -1).map((piece) => {
    line += step + breaksIn(piece);
    return line;
  });
}

export function replaceText(
  slots: Slots,
  { path, old_str, new_str }: Command<"str_replace">,
): Promise<string> {
  const refusal = (why: string) => new StilltrueError("invalid", `No replacement was performed${why}`);
  return edit(slots, path, (before) => {
    if (old_str === "" && before !== "") throw refusal(", old_str is empty. Use insert to add text.");
    const pieces = old_str === "" ? ["", ""] : before.split(old_str);
    const lines = linesOfOccurrences(pieces, old_str);
    const [line] = lines;
    if (line === undefined) throw refusal(`, old_str \`${old_str}\` did not appear verbatim in ${path}.`);
    if (lines.length > 1) {
      const where = [...new Set(lines)].join(", ");
      throw refusal(
        `. Multiple occurrences of old_str \`${old_str}\` in lines: ${where}. Please ensure it is unique`,
      );
    }
    const text = pieces.join(new_str);
    const start = Math.max(0, line - 1 - SNIPPET_MARGIN);
    const snippet = numbered(text.split("\n").slice(start, line + SNIPPET_MARGIN), start).join("\n");
    return {
      text,
      answer: `The memory file has been edited. Here is the snippet showing the change (with line numbers):\n${snippet}`,
    };
  });
}

export function insert(slots: Slots, { path, insert_line, insert_text }: Command<"insert">): Promise<string> {
  return edit(slots, path, (before) => {
    const lines = before.split("\n");
    if (insert_line < 0 || insert_line > lines.length) {
      throw new StilltrueError(
        "invalid",
        `Invalid \`insert_line\` parameter: ${insert_line}. It should be within the range of lines of the file: [0, ${lines.length}]`,
      );
    }
    return {
      text: lines.toSpliced(insert_line, 0, insert_text.replace(/\n$/, "")).join("\n"),
      answer: `The file ${path} has been edited.`,
    };
  });
}
