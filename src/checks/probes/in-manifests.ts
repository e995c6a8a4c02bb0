import type { Verdict } from "../../model/check.js";
import { safeExcerpt } from "../evidence.js";
import { isIncidental, type Manifest, manifestsIn, readManifest } from "../manifests/index.js";
import { isWithin, normalPath } from "../paths.js";
import { ifSearchWasWhole, type Probing, unknown, unlessPresent } from "./verdicts.js";

export interface Question {
  judge(manifests: Manifest[]): Verdict;
  /** Whether a manifest in which the check holds settles it, whatever the others say. */
  isSettledBy?(manifest: Manifest): boolean;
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
