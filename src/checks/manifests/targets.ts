import { at, entriesAt, textsAt } from "../documents.js";
import { type Contents, implied, type Reader, type Source, structured } from "./manifest.js";

const MORE_ELSEWHERE = "includes other files or computes its targets";

function contents(tool: string, scripts: string[], isOpen: boolean): Contents {
  return { scripts, dependencies: [implied(tool)], gap: isOpen ? MORE_ELSEWHERE : undefined };
}

function readMakefile({ text }: Source): Contents {
  const lines = text
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => !line.startsWith("\t"))
    .map((line) => (line.split("#", 1)[0] ?? "").trim());
  const targets = lines.flatMap((line) => /^([^:=]+):(?!:*=)/.exec(line)?.[1]?.match(/[^\s&]+/g) ?? []);
  const isComputed = (target: string) => /[%$]|^\.DEFAULT$/.test(target);
  const expands = (line: string) => /^(?:[-s]?include\s|\$[({](?:eval|foreach|call)\s)/.test(line);
  const scripts = targets.filter((target) => !isComputed(target) && !/^\.[A-Z_]+$/.test(target));
  return contents("make", scripts, targets.some(isComputed) || lines.some(expands));
}

function readJustfile({ text }: Source): Contents {
  const lines = text.replaceAll("\\\n", " ").split("\n");
  const scripts = lines.flatMap((line) => {
    const [, alias] = /^alias +([\w-]+) *:=/.exec(line) ?? [];
    const [, recipe] = /^(?:\[[^\]]*\] *)?@?([a-z_][\w-]*)(?: [^:]*)?:/i.exec(line) ?? [];
    const isAssignment = /^(?:[a-z]+ +)?[\w-]+ *:=/.test(line);
    return alias ?? (isAssignment ? undefined : recipe) ?? [];
  });
  return contents("just", scripts, /^(?:(?:import|mod)\?? |set fallback)/m.test(text));
}

const readTaskfile = structured("YAML", (document) => {
  const names = entriesAt(document, "tasks").flatMap(([name, task]) => [name, ...textsAt(task, "aliases")]);
  const scripts = names.filter((name) => !name.includes("*"));
  return contents("task", scripts, scripts.length < names.length || at(document, "includes") !== undefined);
});

export const TARGET_READERS: Reader[] = [
  { matches: /\/(?:GNUmakefile|[Mm]akefile)$|\.mk$/, runner: "make", read: readMakefile },
  { matches: /\/\.?justfile$|\.just$/i, runner: "just", read: readJustfile },
  { matches: /\/[Tt]askfile(?:\.dist)?\.ya?ml$/, runner: "task", read: readTaskfile },
];
