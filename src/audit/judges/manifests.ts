import { canonicalName, isPackageManager, rivalsOf } from "../../checks/names.js";
import { probe } from "../../checks/probe.js";
import { surveyOf } from "../../checks/survey.js";
import type { FileCheck } from "../../model/check.js";
import type { Judgement, Remark } from "../finding.js";
import { cite, memoised } from "../history/log.js";
import type { Dropped } from "../history/manifest-past.js";
import type { Statement } from "../markdown/claims.js";
import { literal } from "../patterns.js";
import { isNamedInCode, type Project, remarkOn, writtenAt } from "./case.js";

type Declared = Statement<"script" | "dependency">;

/** Judges claims on scripts, dependencies and versions, against manifests as they are and as they were. */
class ManifestJudge {
  constructor(private readonly project: Project) {}

  readonly #probeNow = memoised((check: string) => probe(JSON.parse(check), this.project.files));

  readonly #fileAt = memoised((place: string) =>
    this.project.history.trees.fileAt(...(JSON.parse(place) as [string, string])),
  );

  #verdict(check: FileCheck) {
    return this.#probeNow(JSON.stringify(check));
  }

  async #held(check: FileCheck, commit: string, file: string): Promise<boolean> {
    return probe(check, await this.#fileAt(JSON.stringify([commit, file]))).result === "holds";
  }

  async #heldWhenWritten(statement: Declared, file: string): Promise<boolean> {
    const commits = await writtenAt(this.project, statement);
    return (await Promise.all(commits.map(({ id }) => this.#held(statement.check, id, file)))).includes(true);
  }

  async #dropOf(check: Declared["check"]): Promise<Dropped | undefined> {
    for (const lead of this.project.history.dropped.get(canonicalName(check.name)) ?? []) {
      if (await this.#held(check, `${lead.commit.id}^`, lead.file)) return lead;
    }
    return undefined;
  }

  async #script(statement: Statement<"script">, evidence: string): Promise<Judgement | undefined> {
    const { check, mood } = statement;
    // pnpm and Yarn run a dependency's program by its name.
    if (mood !== "asserted" && surveyOf(this.project.files).declared.has(canonicalName(check.name)))
      return undefined;
    const drop = await this.#dropOf(check);
    if (drop && (mood === "asserted" || (await this.#heldWhenWritten(statement, drop.file)))) {
      return { level: "stale", evidence: `removed from ${drop.file} in ${cite(drop.commit)}` };
    }
    return mood === "asserted" ? { level: "suspect", evidence } : undefined;
  }

  async #version(statement: Statement<"dependency">): Promise<Judgement | undefined> {
    const { check, mood } = statement;
    const { evidence, foundIn } = this.#verdict(check);
    if (mood !== "asserted" && !(foundIn && (await this.#heldWhenWritten(statement, foundIn))))
      return undefined;
    // A release that has only had fixes since misleads nobody.
    const minor = check.version?.replace(/^[\^~=]*(\d+\.\d+)\.\d+$/, "$1");
    const isPatch = this.#verdict({ ...check, version: minor }).result === "holds";
    return { level: isPatch ? "suspect" : "stale", evidence };
  }

  async #dependency(statement: Statement<"dependency">, evidence: string): Promise<Judgement | undefined> {
    const name = canonicalName(statement.check.name);
    const { declared } = surveyOf(this.project.files);
    const isManager = isPackageManager(name);
    const rival = rivalsOf(name).find((other) => declared.has(canonicalName(other)));
    const line = statement.document.lines[statement.line - 1]?.slice(0, 2000).toLowerCase() ?? "";
    if (statement.mood !== "asserted" || (rival && line.includes(rival))) return undefined;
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
      const removal = `${isManager ? `${drop.file} was deleted` : `removed from ${drop.file}`} in ${cite(drop.commit)}`;
      return { level: "stale", evidence: rival ? `${removal}; the project has ${rival}` : removal };
    }
    return rival && (drop || !isManager || statement.form === "command")
      ? { level: "suspect", evidence }
      : undefined;
  }

  /** A tool that is run without being declared, or comes in through another package, is still in use. */
  readonly #isStillInUse = memoised((name: string) => {
    const { files } = this.project;
    const locks = files.list().filter((file) => /(?:-lock\.\w+|\.lock)$/.test(file));
    const isLocked = new RegExp(
      `node_modules/${literal(name)}"|^ *"?${literal(name)}@|^name = "${literal(name)}"`,
      "m",
    );
    return (
      isNamedInCode(this.project, name) ||
      locks.map(files.read).some((text) => typeof text === "string" && isLocked.test(text))
    );
  });

  async judge(statement: Declared): Promise<Remark[]> {
    const { check } = statement;
    const { result, evidence } = this.#verdict(check);
    if (result !== "fails") return [];
    if (check.type === "script")
      return remarkOn(statement, "script", await this.#script({ ...statement, check }, evidence));
    const dependency = { ...statement, check };
    return this.#verdict({ type: "dependency", name: check.name }).result === "holds"
      ? remarkOn(statement, "version", await this.#version(dependency))
      : remarkOn(statement, "dependency", await this.#dependency(dependency, evidence));
  }
}

export async function judgeManifests(statements: readonly Declared[], project: Project): Promise<Remark[]> {
  const judge = new ManifestJudge(project);
  return (await Promise.all(statements.map((statement) => judge.judge(statement)))).flat();
}
