import { diffWordsWithSpace } from "diff";
import type { Party, ReviewItem } from "../../model/review.js";
import type { RepairResult } from "../../operations/repair/outcome.js";
import { oneLine } from "../../text/display/values.js";
import { hasWarning } from "./memory.js";
import { paint, showNotices } from "./text.js";

/** A fact with what is new in it marked. */
export function showRewording(before: string, after: string): string {
  return diffWordsWithSpace(oneLine(before), oneLine(after))
    .map(({ value, added, removed }) => (removed ? "" : added ? paint("green", paint("bold", value)) : value))
    .join("");
}

export function showAdvice({ memory, suggestion, narrow, commit }: ReviewItem): string[] {
  return [
    ...(commit ? [`  ${paint("dim", "since".padEnd(9))} commit ${commit.slice(0, 7)}`] : []),
    ...(suggestion
      ? [`  ${paint("green", "suggested")} ${showRewording(memory.fact, suggestion.fact)}`]
      : []),
    ...(narrow ? [paint("dim", `${" ".repeat(12)}stilltrue repair would apply this`)] : []),
  ];
}

const WHY_A_PERSON =
  "A rule, a decision, a pinned or wider fact, and words that are not plainly English are never corrected from the code.";

export function showRepair({ corrected, confirmed, left, notices }: RepairResult, dryRun: boolean): string {
  const id = (text: string | null) => paint("cyan", oneLine(text ?? "").padEnd(11));
  const detail = (text: string) => `${" ".repeat(12)}${paint("dim", oneLine(text))}`;
  const cards = [
    ...corrected.map(({ fact, replaces, evidence, ...made }) => [
      `${id(made.id ?? replaces.id)} ${showRewording(replaces.fact, fact)}`,
      detail(`was: ${replaces.fact}`),
      detail(evidence),
      ...(dryRun ? [] : [detail(`To undo: stilltrue restore ${replaces.id}`)]),
    ]),
    ...confirmed.map((one) => [
      `${id(one.id)} ${oneLine(one.fact)}`,
      ...one.citations.map(({ path, text }) => detail(`still true, as shown in ${path}: ${text}`)),
    ]),
  ];
  const counts = [
    `${dryRun ? "Would correct" : "Corrected"} ${corrected.length}`,
    ...(confirmed.length > 0 ? [`${dryRun ? "confirm" : "confirmed"} ${confirmed.length}`] : []),
  ];
  const leftFor = (party: Party) => left.filter((item) => item.for.includes(party)).length;
  const failing = left.filter(({ memory }) => hasWarning(memory, "check-failed")).length;
  const rest = [
    ...(failing > 0 ? [`${failing} no longer true`] : []),
    ...(left.length > failing ? [`${left.length - failing} in doubt`] : []),
  ];
  const footer = [
    `${counts.join(", ")}. ${rest.length === 0 ? "Nothing is left to settle" : `Left: ${rest.join(", ")}`}.`,
    ...(leftFor("agent") > 0
      ? [
          `An agent can settle ${leftFor("agent")}: run its MCP prompt "repair", or see stilltrue review --for agent`,
        ]
      : []),
    ...(leftFor("person") > 0
      ? [`You must settle ${leftFor("person")}: stilltrue review`, paint("dim", WHY_A_PERSON)]
      : []),
    ...showNotices(notices),
  ];
  return [...cards, footer].map((lines) => lines.join("\n")).join("\n\n");
}
