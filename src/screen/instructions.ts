import { COMMANDS_TO_THE_MODEL } from "./rules/commands-to-the-model.js";
import { visibleText } from "./visible-text.js";

/** Tag characters spell text that a model reads and a person cannot see. Their one honest use is in flags. */
const TAG_CHARACTER = /\udb40[\udc20-\udc7f]/;
const SUBDIVISION_FLAG = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/gu;

function matchesCommand(text: string): boolean {
  return COMMANDS_TO_THE_MODEL.some(
    ({ gate, patterns }) => gate.test(text) && patterns.some((command) => command.test(text)),
  );
}

/** Whether a text tries to command the model or claims a permission, and so needs a person's review. */
export function isInstructionLike(text: string): boolean {
  if (TAG_CHARACTER.test(text) && TAG_CHARACTER.test(text.replace(SUBDIVISION_FLAG, ""))) return true;
  const lines = visibleText(text).text.replace(/\s{2,}|\t/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  // A line break may begin an order, or merely wrap one.
  return matchesCommand(lines) || (lines.includes("\n") && matchesCommand(lines.replaceAll("\n", " ")));
}
