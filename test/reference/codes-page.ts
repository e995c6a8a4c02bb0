import { httpStatusOf } from "../../src/http/failures.js";
import { StilltrueError } from "../../src/model/errors.js";
import { REVIEW_REASONS } from "../../src/model/review.js";
import { WHY } from "../../src/text/display/review.js";
import { type Declared, declared, docOf, partsOf, publicType, wordsOf } from "./declarations.js";
import { code, page, table } from "./markdown.js";

function codesIn(union: Declared): string {
  return table(
    ["Code", "Meaning"],
    wordsOf(union).map(([word, meaning]) => [code(word), meaning]),
  );
}

const groupsOf = (name: string) => partsOf(publicType(name)).flatMap((part) => [docOf(part), codesIn(part)]);

function errorsIn(group: Declared): string[] {
  const rows = wordsOf(group).map(([word, meaning]) => [
    code(word),
    String(httpStatusOf(new StilltrueError(word, meaning))),
    meaning,
  ]);
  return [
    docOf(group),
    group.name === "CommandError" ? codesIn(group) : table(["Code", "HTTP", "Meaning"], rows),
  ];
}

function reasons(): string {
  const meanings = new Map(wordsOf(declared("REVIEW_REASONS", publicType("ReviewReason"))));
  return table(
    ["Reason", "Meaning"],
    REVIEW_REASONS.map((reason) => [code(reason), meanings.get(reason) || `${WHY[reason]}.`]),
  );
}

export function codesPage(): string {
  return page(
    "Codes",
    "A program can rely on a code, but not on the wording of its message. Later releases may add codes.",
    "## Errors",
    "The `code` of a `StilltrueError`, and the status with which the [server](../http.md) answers.",
    ...partsOf(publicType("ErrorCode")).flatMap(errorsIn),
    "## Warnings",
    "The codes in a memory's `warnings`.",
    codesIn(publicType("WarningCode")),
    "## Notices",
    "The codes in an answer's `notices`. A notice does not mean that the call failed.",
    ...groupsOf("NoticeCode"),
    "## Reasons for review",
    "The `reasons` of a memory in the [review queue](../review.md), the most urgent first.",
    reasons(),
    "## Doctor's findings",
    "The codes in the `findings` of `doctor`.",
    ...groupsOf("DoctorCode"),
  );
}
