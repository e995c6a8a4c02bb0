import { words } from "./word-lists.js";

/** Each turns a statement into its opposite. */
export const NEGATORS = words(
  "not no never nicht nie kein keine keinen pas jamais nao nunca niet geen inte ikke не",
);

/** They carry no claim, so a denial may add or drop them. */
export const FILLERS = words(
  `a an the any do does now currently still anymore actually really yet also please been being
   n ne ein eine einen mehr`,
);

/** Forms of one verb, which the stemmer does not join. */
export const VERB_FORMS: Readonly<Record<string, string>> = {
  is: "be",
  are: "be",
  am: "be",
  has: "have",
  called: "named",
};

/** With one of these, a statement and its negation can both be true. */
export const HEDGES = words(
  `some sometimes often occasionally may might maybe perhaps possibly probably usually many several few certain
   could seems seem was were did had`,
);

/** A negation after one of these picks out a case ("when tests do not pass"), and denies nothing. */
export const CASE_WORDS = words(
  "if when whenever while where who whose which that unless until whether with for",
);

/** What follows gives a reason or a remark, and leaves the claim before it whole. */
export const REMARK_WORDS = words("because since so");

/** What follows narrows the claim before it. */
export const EXCEPTION_WORDS = words("except unless but although though apart excluding");

/** The states of a switch. Each maps to the word for "on", and to whether it is the opposite of that. */
export const SWITCH_STATES: Readonly<Record<string, [state: string, negated: boolean]>> = {
  on: ["on", false],
  off: ["on", true],
  enabled: ["on", false],
  disabled: ["on", true],
  active: ["active", false],
  inactive: ["active", true],
  true: ["true", false],
  false: ["true", true],
};

/** Wherever they stand, these say that something is switched on, or off. */
export const ON_WORDS = words("enabled enable enables activated turned-on re-enabled resumed");
export const OFF_WORDS = words("disabled disable disables deactivated turned-off off paused suspended");

/** A state is a switch's only after one of these: "users are disabled", but not "disabled users". */
export const COPULAS = words("be turned switched stays remains set to = :");
