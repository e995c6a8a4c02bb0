import { posix } from "node:path";
import type { Runner } from "../../model/check.js";
import { pattern, setOf } from "../../text/patterns.js";
import { isPackageManager, isRuntime, isService, isSystemTool, rivalToolsOf } from "../../text/tool-names.js";
import { isManifest } from "../manifests/index.js";
import { type Claim, placed, type Vocabulary } from "./claim.js";
import { isDistinctive, isPlaceholder, moduleClaim, pathClaim, symbolClaim } from "./code.js";
import { dependencyClaim } from "./dependencies.js";

interface Word {
  text: string;
  offset: number;
}

const BUILT_IN = setOf(
  `add approve-builds audit bin build-from-source cache ci config create dedupe deploy dlx doctor env exec explain fetch global
   help i import info init install licenses link list login logout ls node outdated pack patch patch-commit pm prune publish
   rebuild remove rm root self-update set setup store uninstall unlink up update upgrade upgrade-interactive version view why
   workspaces x`,
);
const TAKES_A_VALUE =
  /^(?:-[CFfw]|--(?:filter|prefix|cwd|dir|workspace|directory|file|justfile|taskfile)|workspace)$/;
const NAMES_A_PACKAGE = /^(?:-[CFw]|--(?:filter|prefix|cwd|dir|workspace)|workspace)$/;
const SCRIPT_NAME = /^[A-Za-z][\w:.-]*(?<![:.-])$/;

/** The words after a program that are not its options. */
function operands([program, ...words]: readonly Word[]): Word[] {
  const takesValue = (word?: Word) =>
    word !== undefined && TAKES_A_VALUE.test(word.text) && !(program?.text === "pnpm" && word.text === "-w");
  return words.filter(
    (word, at) => !/^-|=/.test(word.text) && !takesValue(word) && !takesValue(words[at - 1]),
  );
}

function scriptClaim(word: Word | undefined, runner: Runner, sure: boolean): Claim[] {
  if (!word || !SCRIPT_NAME.test(word.text) || /\.[cm]?[jt]sx?$/.test(word.text)) return [];
  const mood = isPlaceholder(word.text) ? "tentative" : "asserted";
  return [
    {
      check: { type: "script", name: word.text, runner },
      token: word.text,
      offset: word.offset,
      form: "command",
      mood,
      mayBeProgram: !sure,
    },
  ];
}

function packageScript(program: string, [first, second]: Word[]): Claim[] {
  // pnpm, Yarn and Bun also run a dependency's program by name, and no program has a colon in its name.
  const isSurelyScript = (word?: Word) => program === "npm" || (word?.text.includes(":") ?? false);
  if (first?.text === "run") return scriptClaim(second, "npm", program === "pnpm" || isSurelyScript(second));
  if (program === "npm") return first?.text === "test" ? scriptClaim(first, "npm", true) : [];
  const isBuiltIn =
    BUILT_IN.has(first?.text ?? "") || (program === "bun" && /^(?:test|build)$/.test(first?.text ?? ""));
  return isBuiltIn ? [] : scriptClaim(first, "npm", isSurelyScript(first));
}

const programClaim = ({ text, offset }: Word) =>
  dependencyClaim(text, undefined, { token: text, offset, form: "command" });

/** Installing a project's own dependencies says which package manager it has. */
function packageManager(words: readonly Word[], [verb, ...packages]: Word[]): Claim[] {
  const [program] = words;
  const installs = /^(?:install|i|ci|sync)$/.test(verb?.text ?? "") && packages.length === 0;
  if (!program || !installs || words.some(({ text }) => /^(?:-g|--global)$/.test(text))) return [];
  return [programClaim(program)];
}

/** Running a well-known tool says that the project has it. */
function toolClaim(program: Word | undefined): Claim[] {
  if (
    !program ||
    rivalToolsOf(program.text).length === 0 ||
    isPackageManager(program.text) ||
    isService(program.text)
  )
    return [];
  return [programClaim(program)];
}

/** A word that claims nothing unless the project has, or had, such a thing. */
function knownClaim(word: Word | undefined, runner: Runner, isKnown: Vocabulary): Claim[] {
  return word && isKnown(word.text, runner) ? scriptClaim(word, runner, false) : [];
}

function partsOf({ text, offset }: Word, part: RegExp): Word[] {
  return [...text.matchAll(part)].map((found) => ({ text: found[0], offset: offset + found.index }));
}

/** What follows a verb, less the switches. It ends at any other option, which may take the next word as its value. */
function plainOperands(words: readonly Word[], switches: RegExp): Word[] {
  const rest = words.filter(({ text }) => !switches.test(text) && !/^--[\w-]+=/.test(text));
  const end = rest.findIndex(({ text }) => !SCRIPT_NAME.test(text));
  return end === -1 ? rest : rest.slice(0, end);
}

const CARGO_BUILDS = setOf("b bench build c check clippy doc nextest r run t test");
const CARGO_OPTIONS = new Map<string, Runner>([
  ["-p", "package"],
  ["--package", "package"],
  ["--bin", "program"],
  ["-F", "cargo-feature"],
  ["--features", "cargo-feature"],
  ["--example", "cargo-example"],
  ["--test", "cargo-test"],
  ["--bench", "cargo-bench"],
]);

/** The options of `cargo add` and `cargo install` are about other crates, and those after `--` are a program's. */
function cargoClaims(words: readonly Word[], isKnown: Vocabulary): Claim[] {
  const [verb, ...rest] = words.filter(({ text }) => !text.startsWith("+"));
  if (!CARGO_BUILDS.has(verb?.text ?? "")) return knownClaim(verb, "cargo", isKnown);
  const end = rest.findIndex(({ text }) => text === "--");
  const options = rest.slice(0, end === -1 ? undefined : end).flatMap((word) => partsOf(word, /[^=]+/g));
  return options.flatMap(({ text }, at) => {
    const [runner, value] = [CARGO_OPTIONS.get(text), options[at + 1]];
    if (!runner || !value || /[<{$[]/.test(value.text)) return [];
    return partsOf(value, /[^\s,"']+/g).flatMap((name) => scriptClaim(name, runner, true));
  });
}

const COMPOSE_OPTION = /^(?:-[fp]|--(?:file|project-name|profile|env-file))$/;
const COMPOSE_SWITCH =
  /^(?:-[dfiT]+|-it|--(?:detach|follow|rm|build|wait|no-deps|no-cache|force-recreate|remove-orphans|service-ports))$/;

function composeClaims(words: readonly Word[]): Claim[] {
  let at = 0;
  for (; COMPOSE_OPTION.test(words[at]?.text ?? ""); at += 2) {
    const isFile = /^-+f/.test(words[at]?.text ?? "");
    if (isFile && !isManifest(words[at + 1]?.text ?? "")) return [];
  }
  const verb = words[at]?.text ?? "";
  const most = /^(?:exec|run)$/.test(verb)
    ? 1
    : /^(?:up|logs|build|pull|(?:re)?start|stop)$/.test(verb)
      ? undefined
      : 0;
  return plainOperands(words.slice(at + 1), COMPOSE_SWITCH)
    .slice(0, most)
    .filter(({ text }) => !/^(?:service|container)(?:[-_]?name)?$/i.test(text))
    .flatMap((service) => scriptClaim(service, "compose", true));
}

/** Plugins bring most tasks, so a task counts only if a script registers it. The projects are all in the settings. */
function gradleClaims(words: readonly Word[], isKnown: Vocabulary): Claim[] {
  const end = words.findIndex(({ text }) => text.startsWith("-"));
  return words.slice(0, end === -1 ? undefined : end).flatMap((word) => {
    const parts = /^[\w:.-]+$/.test(word.text) ? partsOf(word, /[^:]+/g) : [];
    return [
      ...parts.slice(0, -1).flatMap((project) => knownClaim(project, "gradle-project", isKnown)),
      ...knownClaim(parts.at(-1), "gradle", isKnown),
    ];
  });
}

const COMPOSER_COMMANDS =
  setOf(`archive audit bump config create-project diagnose dump-autoload exec global help i init
  install licenses list outdated reinstall remove require search self-update show status u update validate why`);
const STARTS_A_PROGRAM = /^(?:(?:uv|poetry|pdm|pipenv|hatch|swift) run|(?:bundle|pnpm) exec)$/;

/** The claims of commands whose words only a project's own names give a meaning to. */
function namesInCommand(words: readonly Word[], isKnown: Vocabulary): Claim[] {
  const [program, verb] = words;
  const start = `${program?.text} ${verb?.text}`;
  const [rest, [operand]] = [words.slice(1), plainOperands(words.slice(2), /^(?:-q|--quiet)$/)];
  if (start === "docker compose" || start === "podman compose") return composeClaims(words.slice(2));
  if (start === "deno task") return scriptClaim(operand, "deno", true);
  if (start === "mise run") return scriptClaim(operand, "mise", true);
  // Pixi also runs any program of its environment.
  if (start === "pixi run") return knownClaim(operand, "pixi", isKnown);
  if (/^composer run(?:-script)?$/.test(start)) return scriptClaim(operand, "composer", true);
  if (STARTS_A_PROGRAM.test(start)) return knownClaim(operand, "program", isKnown);
  switch (program?.text.replace(/^\.[/\\](?=gradlew)|\.bat$/g, "")) {
    case "docker-compose":
      return composeClaims(rest);
    case "cargo":
      return cargoClaims(rest, isKnown);
    case "gradle":
    case "gradlew":
      return gradleClaims(rest, isKnown);
    case "composer":
      // A plugin may bring a command of any name.
      return COMPOSER_COMMANDS.has(verb?.text ?? "") ? [] : knownClaim(verb, "composer", isKnown);
    case "npx":
    case "bunx":
    case "uvx":
      return knownClaim(verb, "program", isKnown);
    default:
      return isToolOfTheMachine(program?.text ?? "") ? [] : knownClaim(program, "program", isKnown);
  }
}

function isToolOfTheMachine(name: string): boolean {
  return name === "cd" || isRuntime(name) || isPackageManager(name) || isSystemTool(name);
}

const OWN_NAME = pattern(
  "dgim",
)`^[\W\d]{0,9}(?:(?:npm|pypi|project) )?(?:package|crate|gem|module|project|(?=name))(?: ?name)?
  \**(?: {0,40}\||:)\** {0,40}\x60?(?<name>@?\w[\w./-]{0,100}(?<!\.))(?=\x60|[ .]{0,40}(?:$|[|(,]))`;

/** The project's own programs, where a code span is just such a name, and its own name under a label. */
export function ownNamesIn(text: string, isKnown: Vocabulary): Claim[] {
  const packages = [...text.matchAll(OWN_NAME)].flatMap(
    ({ groups: { name = "" } = {}, indices }): Claim[] => {
      const offset = indices?.groups?.name?.[0] ?? 0;
      const check = { type: "script", name, runner: "package" } as const;
      return isKnown(name, "package")
        ? [{ check, token: name, offset, form: "prose", mood: "asserted", mayBeProgram: true }]
        : [];
    },
  );
  // A name that a package has too may well mean the package.
  const programs = [...text.matchAll(/(?<=(?<![\w`])`)[\w-]{2,80}(?=`)/g)]
    .flatMap(({ 0: name, index }) => knownClaim({ text: name, offset: index }, "program", isKnown))
    .filter(({ token }) => !isKnown(token, "loosely"))
    .map((claim): Claim => ({ ...claim, form: "span", mood: "tentative" }));
  return [...packages, ...programs];
}

/** The script or target that one command runs, and the package manager that it relies on. */
function scriptsInCommand(words: readonly Word[]): Claim[] {
  const program = words[0]?.text ?? "";
  const rest = operands(words);
  if (program === "make" || program === "just" || program === "task")
    return scriptClaim(rest[0], program, true);
  if (program === "poetry" || program === "uv") return packageManager(words, rest);
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(program)) return toolClaim(words[0]);
  const flag = words.findIndex(
    ({ text }) => NAMES_A_PACKAGE.test(text) && !(program === "pnpm" && text === "-w"),
  );
  const folder = flag === -1 ? undefined : words[flag + 1]?.text;
  return [
    ...packageScript(program, rest).map((claim) => ({ ...claim, folder })),
    ...packageManager(words, rest),
  ];
}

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
  // A package of Go's is a folder.
  const folder = program === "go" && /^(\.\/[\w/-]*\w)(?:\/(?:\.\.\.)?)?$/.exec(text)?.[1];
  if (folder && !previous.startsWith("-cover")) return pathClaim(`${folder}/`, offset, "command");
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
export function claimsInCommands(script: string, isKnown: Vocabulary = () => false): Claim[] {
  let folder: string | undefined;
  return commandsOf(script).flatMap((words) => {
    const program = words[0]?.text ?? "";
    if (NAMES_OTHER_THINGS.test(program)) return [];
    const claims = [
      ...scriptsInCommand(words),
      ...namesInCommand(words, isKnown),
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
