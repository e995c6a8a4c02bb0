import type { CheckOf, Verdict } from "../../model/check.js";
import { normalPath, safeExcerpt } from "../files.js";
import { fixedFolderOf, hasTooManyWildcards, MOST_WILDCARDS, surveyOf } from "../locate.js";
import type { Probing } from "./verdicts.js";
import { ifSearchWasWhole, refuted, unknown, unlessPresent, upheld } from "./verdicts.js";

export function probePath({ path }: CheckOf<"path">, probing: Probing): Verdict {
  const { files, hint } = probing;
  const absent = unlessPresent(path, probing);
  if (!absent || !path.includes("*")) return absent ?? upheld(`${safeExcerpt(path)} exists`, path);
  const { paths } = surveyOf(files);
  const match = hint !== undefined && files.exists(hint) ? hint : paths.matching(path)[0];
  if (match !== undefined) return upheld(`${safeExcerpt(match)} exists`, match);
  if (hasTooManyWildcards(path))
    return unknown(`${safeExcerpt(path)} has more than ${MOST_WILDCARDS} wildcards, which is the limit`);
  // A pattern is matched only with the listed files. If one of those matched before, their absence is a change.
  const folder = normalPath(fixedFolderOf(path));
  if (hint === undefined && folder !== "" && !paths.folders.has(folder) && files.exists(folder) !== false)
    return unknown(
      `${safeExcerpt(folder)} was not searched: it is empty, ignored by git or outside the project`,
    );
  return ifSearchWasWhole(
    refuted(`no file matches ${safeExcerpt(path)}${hint === undefined ? "" : " now"}`),
    files,
  );
}
