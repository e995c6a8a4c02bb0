import type { Verdict } from "../../model/check.js";
import { UNREAD_CHARACTER } from "../../util/encoding.js";
import { absentSubmodules, type Files, isWithin, normalPath, safeExcerpt, type Unread } from "../files.js";
import { isIncidental, type Manifest, manifestsIn, readManifest } from "../manifests/index.js";
import { isPartial } from "../working-tree.js";

/** Only a check that held before may be told of as a change. */
interface Wording {
  says: string;
  /** `lacks("list")` is "does not list" or "no longer lists". */
  lacks(verb: "list" | "contain" | "have" | "define" | "exist"): string;
}

export const PLAIN: Wording = { says: "says", lacks: (verb) => `does not ${verb}` };
export const CHANGED: Wording = {
  says: "now says",
  lacks: (verb) => `no longer ${verb === "have" ? "has" : `${verb}s`}`,
};

export interface Probing {
  files: Files;
  hint?: string;
  wording: Wording;
}

export function upheld(evidence: string, foundIn: string): Verdict {
  return { result: "holds", evidence, foundIn };
}

export function refuted(evidence: string, foundIn?: string): Verdict {
  return foundIn === undefined ? { result: "fails", evidence } : { result: "fails", evidence, foundIn };
}

export function unknown(evidence: string): Verdict {
  return { result: "unknown", evidence };
}

/** For a path that gave no text. */
export function unread(path: string, reason: Unread, { files, wording }: Probing): Verdict {
  const shown = safeExcerpt(path);
  if (reason.problem === "unreadable") return unknown(`${shown} cannot be read: ${reason.why}`);
  if (absentSubmodules(files).some((submodule) => isWithin(submodule, normalPath(path))))
    return unknown(`${shown} is in a submodule that is not checked out`);
  if (files.exists(path) === undefined) return unknown(`${shown} is not checked out`);
  return refuted(`${shown} ${wording.lacks("exist")}`);
}

/** The verdict on a path that is not known to exist. */
export function unlessPresent(path: string, probing: Probing): Verdict | undefined {
  if (probing.files.exists(path)) return undefined;
  const text = probing.files.read(path);
  return typeof text === "string" ? undefined : unread(path, text, probing);
}

/** A search refutes nothing unless it saw every file. */
export function ifSearchWasWhole(verdict: Verdict, files: Files): Verdict {
  return verdict.result === "fails" && isPartial(files.list())
    ? unknown("not all of the project's files could be listed")
    : verdict;
}

/** A file in a legacy encoding keeps its ASCII, and may well have the other letters that are sought. */
export function ifMisread(path: string, text: string, sought: string): Verdict | undefined {
  const mayBe = text.includes(UNREAD_CHARACTER) && /\P{ASCII}/u.test(sought);
  return mayBe
    ? unknown(`${safeExcerpt(path)} has characters that could not be read, so its text cannot be compared`)
    : undefined;
}

interface Question {
  judge(manifests: Manifest[]): Verdict;
  /** Whether a manifest in which the check holds settles it, whatever the others say. */
  isSettledBy?(manifest: Manifest): boolean;
}

/** What a refutation ends in, when the file has something else. */
export function butItHas(names: readonly string[]): string {
  return names.length > 0 ? `; it has ${safeExcerpt(names.join(", "))}` : "";
}

export function unknownFrom({ file, gap }: Manifest): Verdict {
  return unknown(`${safeExcerpt(file)} ${gap}`);
}

/** Puts a question to the manifests at or under a path, or to the hinted one alone if that is enough. */
export function askManifests(question: Question, path: string | undefined, probing: Probing): Verdict {
  const { files, hint } = probing;
  const place = normalPath(path);
  const absent = unlessPresent(place, probing);
  if (absent) return absent;
  const named = readManifest(files, place);
  if (named) return question.judge([named]);

  // An example's manifest speaks for the example, when that is what the check is about.
  const isOwn = (file: string) => !isIncidental(file.slice(place.length));
  const hinted = hint !== undefined && isWithin(place, hint) && isOwn(hint) && readManifest(files, hint);
  if (hinted && (question.isSettledBy?.(hinted) ?? true)) {
    const verdict = question.judge([hinted]);
    if (verdict.result === "holds") return verdict;
  }

  const manifests = manifestsIn(files).filter(({ file }) => isWithin(place, file));
  const verdict = question.judge(manifests.filter(({ file }) => isOwn(file)));
  if (verdict.result !== "fails") return verdict;
  const elsewhere = question.judge(manifests.filter(({ file }) => !isOwn(file)));
  return elsewhere.result === "holds"
    ? unknown(`${verdict.evidence}, but ${elsewhere.evidence}`)
    : ifSearchWasWhole(verdict, files);
}
