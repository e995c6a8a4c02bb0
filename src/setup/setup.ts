import { rmSync } from "node:fs";
import type { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { PRIVATE, replaceFile } from "../util/replace-file.js";
import { adviceFor } from "./advice.js";
import type { Draft } from "./draft.js";
import { type Part, Plan, problemOf, type SetupRequest, type Step } from "./plan.js";
import { Receipts } from "./receipts.js";
import { diffOf } from "./text/diff.js";

export interface FileResult {
  host: string;
  part: Part;
  path: string;
  outcome: "created" | "changed" | "deleted" | "unchanged" | "skipped";
  /** Lines that start with `+`, `-` or a space. */
  diff: string[];
  /** Why the file was skipped. */
  error?: StilltrueError;
}

export interface SetupResult {
  dryRun: boolean;
  undo: boolean;
  files: FileResult[];
  notices: Notice[];
}

function outcomeOf({ before, text, real, path }: Draft, receipts: Receipts): FileResult["outcome"] {
  if (text === before) return "unchanged";
  if (before === undefined) return "created";
  if (text !== "") return "changed";
  // With no receipt, an empty file is taken for setup's own, unless a link would be left dangling.
  return (receipts.of(real)?.existed ?? real !== path) ? "changed" : "deleted";
}

function describe({ host, part, path, file, error }: Step, receipts: Receipts): FileResult {
  const named = { host: host.name, part, path };
  if (!file) return { ...named, outcome: "skipped", diff: [], error };
  return { ...named, outcome: outcomeOf(file, receipts), diff: diffOf(file.before ?? "", file.text) };
}

function carryOut(step: Step, { undo, project }: SetupRequest, receipts: Receipts): FileResult {
  const result = describe(step, receipts);
  const { file } = step;
  if (!file || result.outcome === "unchanged") return result;
  try {
    if (!undo) receipts.record(file);
    if (result.outcome === "deleted") rmSync(file.real);
    else replaceFile(file.real, file.bom + file.text, project === undefined ? { mode: PRIVATE } : {});
    if (undo) receipts.close(file.real);
    return result;
  } catch (error) {
    return { ...result, outcome: "skipped", diff: [], error: problemOf(error, "written") };
  }
}

/** Reads the files afresh each time: a running host may have rewritten one while the person read the preview. */
export function setUp(request: SetupRequest, { dryRun }: { dryRun: boolean }): SetupResult {
  const receipts = new Receipts();
  const { steps, notices } = new Plan(request, receipts);
  const files = steps.map((step) => (dryRun ? describe(step, receipts) : carryOut(step, request, receipts)));
  const undo = request.undo ?? false;
  return { dryRun, undo, files, notices: undo ? [] : [...notices, ...adviceFor(request, receipts)] };
}
