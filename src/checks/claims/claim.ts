import type { FileCheck } from "../../model/check.js";

/**
 * How firmly a text stands behind a name. An example or a file that the reader is to make is `tentative`:
 * it can go stale, but is no mistake for being absent. History, plans and denials are `void`.
 */
export type Mood = "asserted" | "tentative" | "void";

export type ClaimOf<Type extends FileCheck["type"]> = Claim<Extract<FileCheck, { type: Type }>>;

/** Something that a text says of a project's files. */
export interface Claim<Checked extends FileCheck = FileCheck> {
  check: Checked;
  /** As written. */
  token: string;
  /** Where the token starts in the text. */
  offset: number;
  form: "link" | "drawing" | "span" | "command" | "prose" | "code";
  mood: Mood;
  /** It follows `pnpm` or the like, which also run a dependency's program by its name. */
  mayBeProgram?: boolean;
  /** Where a preceding `cd` or a workspace flag led. */
  folder?: string | undefined;
}

/** Whether a name is, or was, that of a dependency. It tells "React" from any other capitalised word. */
export type Vocabulary = (name: string) => boolean;

const FIRMNESS: readonly Mood[] = ["void", "tentative", "asserted"];

export function weakest(...moods: Mood[]): Mood {
  return FIRMNESS.find((mood) => moods.includes(mood)) ?? "asserted";
}

/** Claims that were found in a part of a text, as claims of the whole. */
export function placed(claims: readonly Claim[], offset: number, mood: Mood): Claim[] {
  return claims.map((claim) => ({
    ...claim,
    offset: claim.offset + offset,
    mood: weakest(claim.mood, mood),
  }));
}
