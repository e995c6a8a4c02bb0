import { anyOf, pattern } from "../screen/patterns.js";
import { ORDER } from "./vocabulary.js";

const re = pattern("i");

const HEDGED = re`\b${anyOf(`
  maybe perhaps probably possibly might would could i'd we'd suppose supposing imagine hypothetically
  i~(?:think|guess|wonder|believe) not~sure whether kidding joking jk lol haha in~theory
`)}\b`;

const FOR_THE_MOMENT = re`\b(?:${anyOf(`
  for~now right~now yet this~(?:time|once|task|pr|change|session|chat) for~the~(?:moment|time~being) at~the~moment today tonight tomorrow temporarily
  currently (?:minutes|hours)~left (?:i|we)~haven't
  just~now earlier so~far until~(?:i|we|you) when~(?:you're|you~are)~(?:done|finished) you~(?:just|said|did)
  (?:we|i)(?:'re|'m|~are|~am)~(?:still|just|only|trying|working~on|in~the~middle|debugging|testing|talking|doing)
  (?:we|i)~(?:just|already|still) (?:the|our|my)~(?:goal|task|bug|error|issue|problem|point)~(?:is|was|here)
  in~(?:an?|\\w+|a~few)~(?:minutes?|hours?) ^you(?:'re|~are)~\\w+ing
  for~(?:the~)?rest~of (?:is|are)~(?:still|failing|broken)
`)})\b`;

/** These point to something that only the conversation knows. */
const POINTS_AWAY = re`\b(?:${anyOf(`
  above below yours the~wrong (?:both|either|neither)$ the~(?:former|latter|following|same~(?:way|thing)) as~follows
  the~(?:first|second|third|last|other|previous|old|new|earlier|original)~(?:one|option|approach|way|version|design|idea|solution|plan)
  (?:option|approach|plan|variant|step|phase)~(?:\\d|[a-d]|one|two|three) your~(?:idea|suggestion|approach|version|plan|proposal)
  these(?!~days) those (?:like|do|does|doing)~(?:so|that) over~there in~there
  this(?!~(?:repo|repository|project|codebase|team|monorepo|company|machine|laptop|week|month|quarter|year|sprint)\\b)
`)})\b|\b(?:there|again)[.!]?$`;

/** Words that name nothing, so that no later "it" can stand for them. */
const EMPTY = new RegExp(
  `^${anyOf(`
    i we you me us my our your the a an always never ever not don't do please to of in on at for with by from and or
    but is are was be am i'm we're should must will want need like decided agreed have has we've i've all any some
    just only really sure about no yes one way thing things stuff first here now too also very
  `)}$`,
);
const VERB = new RegExp(`^${ORDER}$`);
const PRONOUN = /^(?:it|its|they|them|their|he|him|his|she|her|that)(?:'s|'re|'ll)?$/;
const LINK = /^(?:before|after|because|since|so|and|but|when|if|unless|until|as|or|without|while)$|[,;:]$/;
const BEFORE_A_POINTING_THAT = /^(?:to|of|in|on|at|for|with|by|from|into|about|than|over)$/;

/** It must name something, and a pronoun must follow that in a later clause: "Read a file before you edit it". */
function namesItsSubject(words: readonly string[]): boolean {
  let hasVerb = false;
  let isNamed = false;
  let isLinked = false;
  for (const [at, written] of words.entries()) {
    const word = written.replace(/[.,;:!)]$/, "");
    if (word === "that") {
      const before = words[at - 1] ?? "";
      const endsClause = written !== word || at === words.length - 1;
      if (before !== "sure" && (!isNamed || endsClause || BEFORE_A_POINTING_THAT.test(before))) return false;
    } else if (PRONOUN.test(word)) {
      if (!isLinked && words[at + 1] !== "when") return false;
    } else if (!hasVerb && VERB.test(word)) hasVerb = true;
    else isNamed ||= !EMPTY.test(word) && !LINK.test(word);
    isLinked ||= isNamed && LINK.test(written);
  }
  return isNamed;
}

export function isForTheMoment(words: string): boolean {
  return FOR_THE_MOMENT.test(words);
}

/** Whether a fact will mean the same to a reader who has not seen the conversation, and is meant to last. */
export function standsAlone(fact: string): boolean {
  // Code and quoted words are names, whatever they spell.
  const prose = fact
    .replace(/`[^`]{1,200}`|"[^"]{1,200}"|“[^“”]{1,200}”/g, "name")
    .replace(/^i'd like\b/i, "I want");
  if (/[?？]|(?::|\.\.\.|…)$/.test(prose)) return false;
  if (HEDGED.test(prose) || isForTheMoment(prose) || POINTS_AWAY.test(prose)) return false;
  const words = prose.toLowerCase().split(" ");
  return words.length >= 2 && namesItsSubject(words);
}
