import { isGrammarWord, isOrdinaryWord } from "../ordinary-words.js";
import { anyOf, pattern, VALUE } from "../patterns.js";
import type { Candidate, Rule, RuleSet } from "../scan.js";
import { isEvidentPassword, isKeyValue, isPasswordValue, isStatedPassword } from "../values.js";
import { KEY_NAME } from "./assignments.js";

const PASSWORD = String.raw`(?:pass ?(?:word|phrase|code)|\b(?:passwd|pwd?|(?:wi-?fi|db|admin|root) pass))\b`;
const WORDS = String.raw`(?: [^\s,;:=]{1,60}(?<![.!?])){1,6}?`;
/** As in "the password *for the staging box* is". */
const OWNER = String.raw`(?: \([^()\n]{1,40}\)|(?<owner> ${anyOf("for of to on at in i we")}${WORDS}))?`;
const ADVERB = `(?: ${anyOf("now still just currently always simply actually literally")})?`;
const CHANGED = anyOf("set reset changed updated rotated");
const IS = String.raw`(?:(?: ${anyOf("is was will~be should~be must~be has~been got")}|'s)${ADVERB}
  (?: ${CHANGED} to)?[:,]? | (?:${CHANGED} to|defaults to|remains|became|-|->|→|—):? |: ?)`;

// In "resetting a password is tedious" or "if the password is rubbish", no particular password is meant.
const IN_GENERAL = pattern("i")`\b(?:(?:an?|any|each|every|no|if|when|whether|unless)(?: [\w-]+){0,2}|
  (?:of|for|with|about|(?!staging)\w{3,}ing) (?:the|your|their)) $`;

function isSaidPassword(candidate: Candidate): boolean {
  if (IN_GENERAL.test(candidate.before)) return isEvidentPassword(candidate);
  return candidate.quoted
    ? isPasswordValue(candidate) && !/^\S+ \S+$/.test(candidate.value)
    : isStatedPassword(candidate);
}

/** With no verb to go by, only a value that cannot be a word counts. */
function isAdjacentPassword(candidate: Candidate): boolean {
  const { value } = candidate;
  const isName = /^v?\d+\.\d|^#\d|^\(|\]\(|^[A-Z]+-\d+$|^(?:19|20)\d\d$|^[a-z]+=/.test(value);
  return value.length >= 6 && !isName && isEvidentPassword(candidate);
}

function isWordPassphrase({ value }: Candidate): boolean {
  const words = value.split(" ");
  return !words.some(isGrammarWord) && words.filter(isOrdinaryWord).length <= words.length / 3;
}

function password(expression: RegExp, accepts: Rule["accepts"]): Rule {
  return { label: "a password", pattern: expression, accepts };
}

export const passwordSentenceRules: RuleSet = {
  gate: /pass|pw|log|sign|cred|phrase/i,
  rules: [
    password(pattern("dgi")`${PASSWORD}(?!:)${OWNER}${IS}\*{0,2}${VALUE}`, isSaidPassword),
    password(
      pattern("dgi")`(?:${PASSWORD}(?: \|)? |\buser(?:name)?\b[^\n]{1,60}?\bpass(?: is|"? ?[:=])? ?(?<![a-z]))
        (?=\S{6})${VALUE}`,
      isAdjacentPassword,
    ),
    password(
      pattern(
        "dgi",
      )`\b${anyOf("with using use and enter type")}(?<!(?:user|name|mail|login) and) (?:the )?${PASSWORD} ${VALUE}`,
      (candidate) =>
        (candidate.quoted ||
          /\b(?:log(?:ged|s)? ?in|sign ?in|user(?:name)?|connect|ssh)\b/i.test(candidate.before)) &&
        isStatedPassword(candidate),
    ),
    password(
      pattern("dgi")`\b${anyOf("set reset changed? updated? rotated?")}(?: [\w'-]{1,30}){0,4}? ${PASSWORD}
        (?: ${anyOf("for of on from")}${WORDS})? to ${VALUE}`,
      isStatedPassword,
    ),
    password(
      pattern("dgi")`\b${anyOf("use[ds]? using enter type try")} (?=\S{1,128} (?:as|for) )${VALUE}
        (?= (?:as|for) (?:the |my |our |your |a )?(?:[\w-]{1,20} ){0,2}${PASSWORD}(?! ${anyOf("manager hash\\w* field store storage")}))`,
      (candidate) =>
        /^\S? as (?!a )/.test(candidate.after) ? isPasswordValue(candidate) : isEvidentPassword(candidate),
    ),
    password(
      pattern(
        "dgi",
      )`(?<!\S)(?=\S{1,128} is )${VALUE}(?= is (?:the|my|our) (?:[\w-]{1,20} ){0,2}${PASSWORD}(?:$|[.,;!\n]| (?:for|to|on|of)\b))`,
      isEvidentPassword,
    ),
    password(
      pattern("dgi")`\b(?:(?:log|sign)[ -]?in|credentials?|creds|user(?:name)? ?\/ ?pass(?:word)?)${OWNER}
        (?::| ${anyOf("is are with as using")}:?) [\w.@-]{1,64}(?: \/ |\/(?![\w.-]*\/)|:)${VALUE}`,
      (candidate) => /[a-z]/i.test(candidate.value) && isAdjacentPassword(candidate),
    ),
    {
      label: "a passphrase",
      pattern: pattern("dgi")`(?:${PASSWORD}|(?:seed|recovery|mnemonic) phrase)${OWNER}(?: is:?| was|:)[ ]
        (?<value>[a-z]{2,12}(?: [a-z]{2,12}){3,23})(?=[ \t]{0,8}(?:$|[\n.,;"]))`,
      accepts: isWordPassphrase,
    },
  ],
};

function isSaidKey(candidate: Candidate): boolean {
  const { value, before, groups } = candidate;
  const isPublic =
    /^(?:0x[\da-fA-F]{40}|[\dA-F]{16}|[\dA-F]{40})$/.test(value) && !/api|secret/i.test(groups.name ?? "");
  const isAboutSomethingElse =
    /(?:page|next|continuation|public) ?$/i.test(before) ||
    /commit|hash|\bsha|\bid\b/i.test(groups.owner ?? "");
  if (isPublic || isAboutSomethingElse || !/^[\w+/=.~!@#$%^&*-]+$/.test(value)) return false;
  // People choose these themselves, so they need not look random.
  const isChosen =
    /\b(?:client|jwt|app|shared|webhook|session) $/i.test(before) && /secret/i.test(groups.name ?? "");
  if (isChosen && !/[-_/]/.test(value) && isAdjacentPassword(candidate)) return true;
  return value.length >= 12 && isKeyValue(candidate);
}

export const keySentenceRules: RuleSet = {
  gate: /key|token|secret|credential/i,
  rules: [
    {
      label: "a key or token",
      pattern: pattern("dgi")`(?<name>${KEY_NAME})(?!:)${OWNER}(?:${IS}| to | (?=\S{16}))${VALUE}`,
      accepts: isSaidKey,
    },
  ],
};

const CODE_KIND = anyOf(
  "door gate alarm safe unlock lock entry access recovery backup 2fa otp garage keypad",
);

export const pinRules: RuleSet = {
  gate: /pin\b|code|cv[vc]/i,
  rules: [
    {
      label: "a PIN",
      pattern: pattern("dgi")`(?:(?<![a-z])(?<noun>pin)(?: code| number)?|\b${CODE_KIND} code)${OWNER}
        (?:${IS}|"? ?[=:] ?| to )["'\x60]?(?<value>\d{4,8})(?![\w-]|\.\d)`,
      accepts: ({ before, groups }) =>
        groups.noun === "PIN" || !/(?:version|gpio|dependency|\bwe|\bto) $/i.test(before),
    },
    { label: "a card security code", pattern: /\bcv[vc]2?(?: is|"? ?[:=])? "?(?<value>\d{3,4})\b/dgi },
  ],
};
