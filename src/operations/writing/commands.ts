import type { NewRecord } from "../../model/record.js";
import { fieldTexts } from "../../screen/field-texts.js";
import { isInstructionLike } from "../../screen/instructions.js";

type Shown = Pick<NewRecord, "fact" | "source" | "subject" | "key" | "recheckOn" | "checks">;

/** All of a memory that can reach a prompt. */
export function promptTextsOf({ fact, source, subject, key, recheckOn, checks }: Shown): string[] {
  const checked = checks.map(({ check }) => check);
  const texts = [
    fact,
    source,
    subject,
    key,
    ...recheckOn,
    ...fieldTexts("checks", checked).map(({ text }) => text),
  ];
  return texts.filter((text) => text !== null);
}

/** A file with one such line, which a person has approved, can be edited elsewhere without being held each time. */
export function addsCommand(write: NewRecord, replaced: readonly NewRecord[]): boolean {
  if (!write.instructionLike || !write.verbatim) return write.instructionLike;
  const served = replaced.filter(({ state, instructionLike }) => state === "live" && instructionLike);
  const approved = new Set(served.flatMap(({ fact }) => fact.split("\n").filter(isInstructionLike)));
  const fact = write.fact
    .split("\n")
    .filter((line) => !approved.has(line))
    .join("\n");
  return promptTextsOf({ ...write, fact }).some(isInstructionLike);
}
