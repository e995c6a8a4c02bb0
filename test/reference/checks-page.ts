import type { Type } from "typescript/sync";
import { READERS } from "../../src/checks/manifests/index.js";
import type { ManifestReader } from "../../src/checks/manifests/manifest.js";
import { NOUNS, SCRIPTS } from "../../src/checks/probes/script.js";
import { CHECK_TYPES, RUNNERS } from "../../src/model/check.js";
import {
  asOneLine,
  COMMENT,
  checker,
  type Declared,
  declared,
  docOf,
  membersOf,
  nodeOf,
  publicType,
  typeOf,
} from "./declarations.js";
import { fileNamesOf } from "./file-names.js";
import { code, codes, fenced, page, table } from "./markdown.js";
import { nameOf, TypeWriter } from "./type-writer.js";

const USES = {
  files: "",
  folder: "It runs in the project's folder, only at `verify`, and only after a person allows it.",
  network: "It uses the network, only at `verify`, and only after a person allows it.",
};

/** The member of `Check` that has this `type`, and the comment above it. */
function memberFor(word: string): { member: Type; about: string } {
  for (const member of membersOf(typeOf(publicType("Check")))) {
    const tag = member.getProperty("type");
    const value = tag && checker.getTypeOfSymbol(tag);
    if (!tag || !value?.isStringLiteralType() || value.value !== word) continue;
    const source = nodeOf(tag)?.getSourceFile().text ?? "";
    const [, comment = ""] = new RegExp(String.raw`${COMMENT}\{\s*type: "${word}"`).exec(source) ?? [];
    return { member, about: asOneLine(comment) || docOf(nameOf(member) ?? tag) };
  }
  throw new Error(`Check has no member of the type ${word}.`);
}

const filesOf = (readers: ManifestReader[]) => codes(readers.flatMap(({ matches }) => fileNamesOf(matches)));

function runners(): string {
  const rows = RUNNERS.map((runner) => [
    code(runner),
    NOUNS[runner],
    filesOf(READERS.filter(({ runners }) => runners?.includes(runner))),
  ]);
  return table(["Runner", "`name` is a", "Defined in"], rows);
}

function manifests(): string[] {
  const listing = (wanted: string | undefined) => filesOf(READERS.filter(({ lists }) => lists === wanted));
  const kinds = new Set(READERS.flatMap(({ lists }) => (lists && lists !== "other" ? lists : [])));
  return [
    "These list a project's dependencies, so a `dependency` check can fail for a name that they lack.",
    table(
      ["For", "Files"],
      [...kinds].map((kind) => [kind, listing(kind)]),
    ),
    `These add versions, runtimes, package managers or scripts: ${listing(undefined)}.`,
    `These are recognised but not read, so a name that they might list is \`unknown\`: ${listing("other")}.`,
  ];
}

export function checksPage(): string {
  const runner = declared("Runner", publicType("Check"));
  const link = (name: Declared): string =>
    name.id === runner.id ? "a [runner](#runners)" : types.spell(typeOf(name));
  const types = new TypeWriter([runner], link);
  const sections = CHECK_TYPES.flatMap(({ type, example, uses }) => {
    const { member, about } = memberFor(type);
    const rows = types.rows(member, { isInput: true }).filter(([name]) => name !== "**`type`**");
    return [
      `### ${code(type)}`,
      `${about} ${USES[uses]}`.trim(),
      fenced("sh", `--check "${type} ${example}"`),
      table(["Field", "Type", "Meaning"], rows),
    ];
  });
  return page(
    "Types of check",
    "[Checks](../checks.md) explains how they work. A check is an object with a `type` and that type's fields, of which the required ones are bold. In a `--check` form, square brackets mark what may be left out.",
    "## Types",
    ...sections,
    "## Runners",
    docOf(runner),
    runners(),
    `A \`script\` check without a runner looks at ${codes(SCRIPTS)}.`,
    "## Manifests",
    ...manifests(),
  );
}
