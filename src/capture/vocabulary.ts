import { anyOf } from "../screen/patterns.js";

/** How someone works. "Always return 404" and "never seen that" have other verbs. */
export const PRACTICE = anyOf(`
  use run write ask commit push merge rebase squash deploy release publish tag bump pin install prefer follow
  add include put keep name prefix format indent sort import answer reply respond explain cite mention suggest
  recommend call address speak test lint typecheck check review document update edit modify touch change delete
  remove create open branch work sign amend force[-\\s]push hard-?code mock log store avoid leave start end
  give(?!~up) tell confirm wait assume guess apologi[sz]e summari[sz]e book schedule send quote spell skip disable
  bypass rewrite expose share build activate read wrap validate make do stage pull be~(?:brief|concise) ship
`);

/** What opens an order. */
export const ORDER = `(?:${PRACTICE}|${anyOf(`
  fix redo rerun re-run try go continue revert undo implement refactor switch convert replace show list look find
  be treat stick refer default set get let's proceed finish move rename swap take drop rework regenerate retry
`)})`;

/** A course that a team can decide on, unlike meeting or waiting. */
export const COURSE = anyOf(`
  use go~with stick adopt drop keep move migrate switch standardi[sz]e freeze stop deprecate retire require support
  store host deploy release ship pin replace rewrite split write run always never only
`);

/** What a team does with its tools. */
export const TOOLING = `${anyOf("use deploy host install indent target support release ship test write run work")}s?\\b`;

/** What a working rule is about, unlike a rule for the program that is being built. */
export const RULE_SUBJECT = anyOf(`
  commits commit~messages prs pull~requests branches branch~names tests migrations comments imports releases
  deploys dependencies secrets answers replies docs (?:new~)?code
`);

/** What has a value that outlasts a task. */
export const SETTING = anyOf(`
  database db port branch region name time~?zone language manager framework runner registry provider version
  host domain url shell editor currency address city birthday pronouns queue cluster bucket licen[cs]e linter
  formatter orm runtime backend
`);

/** "The branch is behind" gives a setting no value. */
export const PASSING_STATE = anyOf(`
  not still now already just too very wrong right correct incorrect fine ok okay good bad down up empty full slow
  busy free behind ahead stale old out off on there different unreachable unavailable invalid undefined null
`);

export const FINITE_VERB = anyOf(`
  is are isn't aren't has have hasn't haven't does doesn't don't can't cannot must should shouldn't always never
  uses? needs? requires? runs lives? goes go prefers? likes hates owns? takes? expects? means? works depends?
  belongs? listens? happens? comes? gets? stays? expires? resets? handles? supports? only
`);
