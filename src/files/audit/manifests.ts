import { isPlaceholder } from "../../checks/claims/code.js";
import { versionSwaps, withSwaps } from "../../checks/evidence/suggest.js";
import { surveyOf } from "../../checks/locate.js";
import { declaredIn, relativesOf } from "../../checks/manifests/index.js";
import { majorOf, THIS_PROJECT } from "../../checks/manifests/manifest.js";
import { placesOfTarget } from "../../checks/manifests/rust.js";
import { probe } from "../../checks/probe.js";
import type { CheckOf, FileCheck } from "../../model/check.js";
import { PLAYBOOK } from "../../text/memory-file.js";
import { literal, setOf } from "../../text/patterns.js";
import { prescribes } from "../../text/prescription.js";
import { canonicalName, isPackageManager, rivalToolsOf } from "../../text/tool-names.js";
import { memoised } from "../../util/collections.js";
import type { Assertion } from "./claims.js";
import type { Judgement, Remark } from "./finding.js";
import type { Dropped } from "./history.js";
import { whenIn } from "./history.js";
import { homeOf } from "./paths.js";
import {
  absenceProves,
  borneOut,
  isNamedInCode,
  leadOf,
  lineStating,
  type Project,
  remarkOn,
  writtenAt,
} from "./project.js";

type Declared = Assertion<"script" | "dependency">;

const MOST_ASKED = 5;
/** In major versions. */
const NEAR = 2;
/** Their scripts are those of the folder in which they run. */
const RUNS_IN_A_FOLDER = setOf("npm make just task composer deno");

/** A release that has only had fixes since misleads nobody. */
function withoutPatch(check: CheckOf<"dependency">): CheckOf<"dependency"> {
  return { ...check, version: check.version?.replace(/^[\^~=]*(\d+\.\d+)\.\d+$/, "$1") };
}

/** Judges claims on scripts, dependencies and versions, against manifests as they are and as they were. */
class ManifestJudge {
  constructor(
    private readonly project: Project,
    private readonly statements: readonly Declared[],
  ) {}

  /** The memory files whose commands for a runner are mostly this project's. */
  readonly #describing = memoised((runner: string | undefined) =>
    borneOut(
      this.statements.filter(
        ({ check, mood }) => check.type === "script" && check.runner === runner && mood === "asserted",
      ),
      ({ check }) => this.#verdict(check).result === "holds",
    ),
  );

  /** Whether a script that history never had is false: it is run here, by a runner that has only what it lists. */
  #isSurelyAbsent(statement: Assertion<"script">): boolean {
    const { check, document, folder = ".", form } = statement;
    return (
      form === "command" &&
      RUNS_IN_A_FOLDER.has(check.runner ?? "") &&
      absenceProves(statement, this.project) &&
      !isPlaceholder(check.name) &&
      (folder === "." || homeOf(statement, this.project) !== undefined) &&
      this.#describing(check.runner).has(document) &&
      // A template or a generator may write it into another project.
      !isNamedInCode(this.project, `"${check.name}":`)
    );
  }

  readonly #probeNow = memoised((check: string) => probe(JSON.parse(check), this.project.files));

  readonly #fileAt = memoised((place: string) =>
    this.project.history.trees.fileAt(...(JSON.parse(place) as [string, string])),
  );

  #verdict(check: FileCheck) {
    return this.#probeNow(JSON.stringify(check));
  }

  async #held(check: FileCheck, commit: string, file: string): Promise<boolean> {
    return (
      probe({ ...check, path: undefined } as FileCheck, await this.#fileAt(JSON.stringify([commit, file])))
        .result === "holds"
    );
  }

  async #heldWhenWritten(statement: Declared, file: string): Promise<boolean> {
    const commits = await writtenAt(this.project, statement);
    return (await Promise.all(commits.map(({ id }) => this.#held(statement.check, id, file)))).includes(true);
  }

  async #dropOf(check: Declared["check"]): Promise<Dropped | undefined> {
    const leads = this.project.history.dropped.get(canonicalName(check.name)) ?? [];
    for (const lead of leads.filter(
      ({ file }) => check.path === undefined || file.startsWith(`${check.path}/`),
    )) {
      if (await this.#held(check, lead.commit ? `${lead.commit.id}^` : "HEAD", lead.file)) return lead;
    }
    return undefined;
  }

  async #script(statement: Assertion<"script">, evidence: string): Promise<Judgement | undefined> {
    const { check, mood, mayBeProgram, form } = statement;
    const { declared, paths } = surveyOf(this.project.files);
    // pnpm and Yarn run a dependency's program by its name.
    if (mayBeProgram && check.runner === "npm" && declared.has(canonicalName(check.name))) return undefined;
    // A name alone may live on as that of a module, a subcommand or a setting.
    if (form === "span" && (paths.hasName(check.name) || this.#isStillInUse(check.name))) return undefined;
    const { removals } = this.project.history;
    const [file] = placesOfTarget(check.name, check.runner).flatMap((place) =>
      removals.paths.endingIn(place),
    );
    if (file && mood === "asserted")
      return { level: "stale", evidence: `${file} was removed ${whenIn(removals.commitOf(file))}` };
    const drop = await this.#dropOf(check);
    if (drop && (mood === "asserted" || (await this.#heldWhenWritten(statement, drop.file)))) {
      return { level: "stale", evidence: `removed from ${drop.file} ${whenIn(drop.commit)}` };
    }
    return mood === "asserted" && (!mayBeProgram || check.name.includes(":")) && check.path === undefined
      ? { level: this.#isSurelyAbsent(statement) ? "stale" : "suspect", evidence }
      : undefined;
  }

  async #version(statement: Assertion<"dependency">): Promise<Judgement | undefined> {
    const { check, mood } = statement;
    const { evidence, foundIn, instead = "" } = this.#verdict(check);
    // What a tool targets, or something else is built against, need not be what the project declares.
    if (/\b(?:against|target[- ]version)\b[^.;]{0,20}$/i.test(leadOf(statement)))
      return mood === "asserted" ? { level: "suspect", evidence } : undefined;
    // A loose name with a number far from the package's may be that of a server or a standard.
    const distance = Math.abs(majorOf(instead) - majorOf(check.version));
    const isExact = surveyOf(this.project.files).declared.has(canonicalName(check.name));
    const isSure =
      mood === "asserted" &&
      !PLAYBOOK.test(statement.document.file) &&
      check.name !== THIS_PROJECT &&
      (isExact || distance <= NEAR);
    if (!isSure && !(foundIn && (await this.#heldWhenWritten(statement, foundIn))))
      return mood === "asserted" ? { level: "suspect", evidence } : undefined;
    if (check.name !== THIS_PROJECT && this.#verdict(withoutPatch(check)).result === "holds")
      return { level: "suspect", evidence };
    // A bare number could stand elsewhere on its line.
    const isMendable = /^\D|\./.test(statement.token) && !prescribes(lineStating(statement));
    const swaps = isMendable ? versionSwaps(statement.token, check, this.#verdict(check)) : [];
    return {
      level: "stale",
      evidence,
      ...(swaps.length > 0 && { replacement: withSwaps(statement.token, swaps) }),
    };
  }

  /** A family's version refutes a loose name only where it once bore that name out. */
  async #versionOfFamily(statement: Assertion<"dependency">): Promise<Judgement | undefined> {
    const { check } = statement;
    const { files } = this.project;
    const { family } = relativesOf(check.name, declaredIn(files).manifests);
    for (const file of [...new Set(family.map((one) => one.file))].slice(0, MOST_ASKED)) {
      const { result, evidence } = probe(check, files, file);
      if (result !== "fails" || !(await this.#heldWhenWritten(statement, file))) continue;
      const isPatch = probe(withoutPatch(check), files).result === "holds";
      return { level: isPatch ? "suspect" : "stale", evidence };
    }
    return undefined;
  }

  async #dependency(statement: Assertion<"dependency">, evidence: string): Promise<Judgement | undefined> {
    const name = canonicalName(statement.check.name);
    const { declared } = surveyOf(this.project.files);
    const isManager = isPackageManager(name);
    const rival = rivalToolsOf(name).find((other) => declared.has(canonicalName(other)));
    const line = lineStating(statement).toLowerCase();
    if (statement.mood !== "asserted" || (rival && line.includes(rival))) return undefined;
    // In "Product (package)" the package is the claim, and a product keeps its name when its package does not.
    const [, named = ""] =
      /^\W{0,4}\(`?([@\w./-]+)/.exec(line.slice(leadOf(statement).length + statement.token.length)) ?? [];
    if (declared.has(canonicalName(named))) return undefined;
    // npm is also the name of the registry.
    if (
      isManager &&
      (!rival ||
        (name === "npm" &&
          statement.form !== "command" &&
          !/package manager|\bus(?:e|es|ing) \W?npm/.test(line)))
    )
      return undefined;
    const drop = await this.#dropOf({ type: "dependency", name });
    if (!drop && !rival) return undefined;
    if (!isManager && this.#isStillInUse(name)) return undefined;
    if (drop && (await this.#heldWhenWritten(statement, drop.file))) {
      const removal = `${isManager ? `${drop.file} was deleted` : `removed from ${drop.file}`} ${whenIn(drop.commit)}`;
      return { level: "stale", evidence: rival ? `${removal}; the project has ${rival}` : removal };
    }
    const isDisplaced =
      rival !== undefined && (drop !== undefined || !isManager || statement.form === "command");
    const isSaidToBeUsed = drop !== undefined && /\bus(?:e|es|ing)\b/.test(line);
    return isDisplaced || isSaidToBeUsed ? { level: "suspect", evidence } : undefined;
  }

  /** A tool that is run without being declared, or comes in through another package, is still in use. */
  readonly #isStillInUse = memoised((name: string) => {
    const { files } = this.project;
    const locks = files.list().filter((file) => /(?:-lock\.\w+|\.lock)$/.test(file));
    const isLocked = new RegExp(
      `node_modules/${literal(name)}"|^ *"?${literal(name)}@|^name = "${literal(name)}"|^ {4}${literal(name)} \\(|"name": "${literal(name)}"`,
      "m",
    );
    return (
      isNamedInCode(this.project, name) ||
      locks.map(files.read).some((text) => typeof text === "string" && isLocked.test(text))
    );
  });

  /** In a monorepo a package's own manifest speaks for it, so that a sibling's cannot hide its drift. */
  #narrowed(statement: Declared): Declared["check"] {
    const { check } = statement;
    const path = homeOf(statement, this.project);
    if (check.name === THIS_PROJECT) return { ...check, path };
    if (check.type === "script" && !RUNS_IN_A_FOLDER.has(check.runner ?? "npm")) return check;
    if (path === undefined || this.#verdict(check).result !== "holds") return check;
    const isOwn =
      check.type === "script"
        ? statement.folder !== undefined || this.#verdict(check).foundIn?.includes("/")
        : check.version !== undefined &&
          this.#verdict({ type: "dependency", name: check.name, path }).result === "holds";
    return isOwn ? { ...check, path } : check;
  }

  async judge(statement: Declared): Promise<Remark[]> {
    const check = this.#narrowed(statement);
    const { result, evidence } = this.#verdict(check);
    if (result === "unknown" && / cannot be (?:read|parsed)/.test(evidence))
      this.project.failures.add(`Scripts and dependencies were not all checked: ${evidence}.`);
    if (result === "unknown" && check.type === "dependency" && check.version)
      return remarkOn(statement, "version", await this.#versionOfFamily({ ...statement, check }));
    if (result !== "fails") return [];
    if (
      check.type === "dependency" &&
      (check.name === THIS_PROJECT ||
        this.#verdict({ type: "dependency", name: check.name }).result === "holds")
    )
      return remarkOn(statement, "version", await this.#version({ ...statement, check }));
    this.project.needsHistory ||= statement.mood === "asserted";
    return check.type === "script"
      ? remarkOn(statement, "script", await this.#script({ ...statement, check }, evidence))
      : remarkOn(statement, "dependency", await this.#dependency({ ...statement, check }, evidence));
  }
}

export async function judgeManifests(statements: readonly Declared[], project: Project): Promise<Remark[]> {
  const judge = new ManifestJudge(project, statements);
  return (await Promise.all(statements.map((statement) => judge.judge(statement)))).flat();
}
