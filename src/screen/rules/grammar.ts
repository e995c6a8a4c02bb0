import { anyOf } from "../patterns.js";

export const WORDS = String.raw`(?: [^\s,;:=]{1,60}(?<![.!?])){1,6}?`;
/** As in "the password *for the staging box* is". */
export const OWNER = String.raw`(?: \([^()\n]{1,40}\)|,[a-z ]{1,20},|(?<owner> ${anyOf("for of to on at in i we")}${WORDS}))?`;
const ADVERB = `(?: ${anyOf("now still just currently always simply actually literally")})?`;
const CHANGED = anyOf("set reset changed updated rotated");
/** The ways to say "is". */
export const IS = String.raw`(?:(?: ${anyOf("is was are will~be should~be must~be has~(?:always~)?been got")}|'s)${ADVERB}
  (?: ${CHANGED} to| the word)?[:,]? | (?:${CHANGED} to|defaults to|remains|became|-|->|→|—):? |:(?!\/\/) ?)`;
