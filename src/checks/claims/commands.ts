import { posix } from "node:path";
import { type Claim, placed } from "./claim.js";
import { moduleClaim, pathClaim } from "./paths.js";
import { scriptsInCommand, type Word } from "./scripts.js";
import { isDistinctive, symbolClaim } from "./symbols.js";

const PIECE = /(?<comment>(?<!\S)#[^\n]*)|(?<end>&&|\|\|?|;|(?<!\\)\n)|"[^"\n]*"|'[^'\n]*'|[^\s;|&]+/g;
const BEFORE_THE_PROGRAM = /^(?:[$>%(]|sudo|time|\w+=.*)$/;
/** Their arguments are made, destroyed, or lie in another place than the project's files. */
const NAMES_OTHER_THINGS = /^(?:git|gh|mkdir|touch|rm|mv|curl|wget|echo|ssh|scp|kubectl|brew|tar|ln|ollama)$/;
const LEADS_TO_OUTPUT = /^(?:-o|-t|--out(?:put|dir|file)?|\d?>>?)$/;

function commandsOf(script: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const { 0: text, index, groups } of script.matchAll(PIECE)) {
    const current = commands.at(-1) ?? [];
    if (groups?.end) commands.push([]);
    else if (!groups?.comment && (current.length > 0 || !BEFORE_THE_PROGRAM.test(text)))
      current.push({ text, offset: index });
  }
  return commands;
}

function claimsOfWord({ text, offset }: Word, previous: string, program: string): Claim[] {
  if (LEADS_TO_OUTPUT.test(previous)) return [];
  if (previous === "-run" && /^\w+$/.test(text) && isDistinctive(text)) {
    return placed([symbolClaim(text, offset, "command")], 0, "tentative");
  }
  if (previous === "-m" && /^python/.test(program)) return moduleClaim(text, offset, "command");
  const isCopy = program === "cp" && previous !== "cp" && !previous.startsWith("-");
  return isCopy
    ? []
    : pathClaim(
        program === "cd" && previous === "cd" ? text.replace(/(?<=\w)$/, "/") : text,
        offset,
        "command",
      );
}

/** The claims of shell commands, one or many. */
export function claimsInCommands(script: string): Claim[] {
  let folder: string | undefined;
  return commandsOf(script).flatMap((words) => {
    const program = words[0]?.text ?? "";
    if (NAMES_OTHER_THINGS.test(program)) return [];
    const claims = [
      ...scriptsInCommand(words),
      ...words.flatMap((word, at) => claimsOfWord(word, words[at - 1]?.text ?? "", program)),
    ].map((claim) => ({
      ...claim,
      folder: claim.folder ?? folder,
      token: script.startsWith(claim.token, claim.offset) ? claim.token : claim.token.slice(0, -1),
    }));
    if (program === "cd") folder = posix.join((folder ?? ".").slice(0, 300), words[1]?.text ?? ".");
    return claims;
  });
}
