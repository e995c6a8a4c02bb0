import { posix } from "node:path";
import type { CheckOf, Runner, Verdict } from "../../model/check.js";
import type { Files } from "../files.js";
import { safeExcerpt } from "../files.js";
import type { Manifest } from "../manifests/index.js";
import { declarationsOf } from "../manifests/index.js";
import { placesOfTarget } from "../manifests/rust.js";
import { hasWord } from "../symbols.js";
import { askManifests, butItHas, type Probing, refuted, unknown, upheld } from "./verdicts.js";

export const NOUNS: Record<Runner, string> = {
  npm: "script",
  make: "target",
  just: "recipe",
  task: "task",
  composer: "script",
  deno: "task",
  mise: "task",
  pixi: "task",
  gradle: "task",
  "gradle-project": "project",
  compose: "service",
  cargo: "alias",
  "cargo-feature": "feature",
  "cargo-example": "example",
  "cargo-test": "test",
  "cargo-bench": "benchmark",
  program: "program",
  package: "package",
};
/** What a check with no runner may mean. */
export const SCRIPTS: Runner[] = [
  "npm",
  "make",
  "just",
  "task",
  "composer",
  "deno",
  "mise",
  "gradle",
  "cargo",
  "program",
  "pixi",
];
const MISE_TASK = /(?:^|\/)\.?mise[-/]tasks\/(.+?)(?:\.\w+)?$/;
const MAX_SUGGESTED = 3;

/** Scripts that share a word with the missing one, as `test:unit` does with `test`. */
function similarTo(name: string, others: string[]): string[] {
  const words = new Set(name.split(/[-_:./]/));
  const similar = others.filter((other) => other.split(/[-_:./]/).some((word) => words.has(word)));
  return [...new Set(similar)].slice(0, MAX_SUGGESTED);
}

/** Cargo and mise also take a file in the right folder for a target or a task. */
function fileFor(
  { name, runner }: CheckOf<"script">,
  manifests: Manifest[],
  files: Files,
): string | undefined {
  if (runner === "mise")
    return files
      .list()
      .find((path) => MISE_TASK.exec(path)?.[1]?.replace("/_default", "").replaceAll("/", ":") === name);
  return manifests
    .filter(({ lists }) => lists === "rust")
    .flatMap(({ file }) =>
      placesOfTarget(name, runner).map((place) => posix.join(posix.dirname(file), place)),
    )
    .find((path) => files.exists(path));
}

/** A file that may supply the name in a way that is not read. */
function otherSourceOf(
  { name, runner }: CheckOf<"script">,
  manifests: Manifest[],
  files: Files,
): string | undefined {
  const namesIt = (file: string) => {
    const text = files.read(file);
    return typeof text === "string" && hasWord(text, name);
  };
  if (runner === undefined)
    return manifests.find(({ file, lists }) => (lists === "python" || lists === "other") && namesIt(file))
      ?.file;
  if (runner === "mise") return files.list().find((path) => MISE_TASK.test(path) && namesIt(path));
  if (runner !== "program" && runner !== "package") return undefined;
  // A dependency brings its programs along, and Cargo builds any package that is depended on.
  const user = manifests.find((one) => one.own?.name !== name && declarationsOf(name, [one]).length > 0);
  return (
    user?.file ??
    (runner === "program" ? [`bin/${name}`, `cmd/${name}`].find((path) => files.exists(path)) : undefined)
  );
}

export function probeScript(check: CheckOf<"script">, probing: Probing): Verdict {
  const { name, runner, path } = check;
  const shown = safeExcerpt(name);
  // Deno also runs the scripts of package.json.
  const runners: Runner[] = runner === "deno" ? [runner, "npm"] : runner ? [runner] : SCRIPTS;
  const scriptsOf = ({ scripts }: Manifest) => scripts.filter((script) => runners.includes(script.runner));
  const runnerOf = (manifest: Manifest) => runners.find((one) => manifest.runners.includes(one));

  function judge(all: Manifest[]): Verdict {
    const manifests = all.filter(runnerOf);
    const scripts = manifests.flatMap(scriptsOf);
    const found = scripts.find((script) => script.name === name);
    if (found)
      return upheld(`${safeExcerpt(found.file)} has the ${NOUNS[found.runner]} ${shown}`, found.file);
    const file = fileFor(check, manifests, probing.files);
    if (file) return upheld(`${safeExcerpt(file)} exists`, file);
    const open = manifests.find(({ scriptGap }) => scriptGap);
    if (open) return unknown(`${safeExcerpt(open.file)} ${open.scriptGap}`);
    const other = otherSourceOf(check, all, probing.files);
    if (other) return unknown(`${safeExcerpt(other)} may define ${shown} in another way`);
    const hinted = manifests.find(({ file }) => file === probing.hint);
    const nearest = hinted ?? manifests.find((one) => scriptsOf(one).length > 0) ?? manifests[0];
    const { hint, files } = probing;
    if (!nearest && hint !== undefined && files.exists(hint) === false)
      return refuted(`${safeExcerpt(hint)} no longer exists`);
    if (!nearest) return unknown(`no file was found that defines ${runner ? `${runner} ` : ""}scripts`);
    const names = scriptsOf(nearest).map((script) => script.name);
    const lacks = `${safeExcerpt(nearest.file)} ${probing.wording.lacks("have")} the ${NOUNS[runnerOf(nearest) ?? "npm"]} ${shown}`;
    const [instead] = runner === "package" && (hinted || scripts.length === 1) ? names : [];
    const verdict = refuted(lacks + butItHas(instead ? [instead] : similarTo(name, names)), nearest.file);
    return instead && safeExcerpt(instead) === instead ? { ...verdict, instead } : verdict;
  }

  return askManifests({ judge }, path, probing);
}
