import { DO_NOT } from "../negation.js";
import { anyOf, caseless, pattern } from "../patterns.js";
import { wordingOf } from "../wording.js";
import { type Cued, isForTheMoment, PRACTICE, readCue, standsAlone } from "./cues.js";
import { typedIn, type UserMessage } from "./messages.js";
import { ownSpeech } from "./own-words.js";

// `capture` goes by English cues and favours a short review queue. So it misses a fact that has no cue or takes several
// sentences, and it takes a remark about the task that is worded like a lasting one. Review is the guard against that.

/** Something that the user said, and that is worth proposing. */
interface Remark extends Cued {
  /** The whole sentence, whose other words may show that the fact is a secret. */
  sentence: string;
}

/** A longer sentence is not one fact. This also bounds the work of every pattern that reads one. */
const LONGEST_SENTENCE = 400;

/** After this, the rest of the turn is material for the task, or a voice that is not the user's. */
const OPENS_OTHER_VOICE = caseless`^(?:please )?(?:
  (?:translate|proofread|rephrase|paraphrase|pretend|imagine|suppose|role-?play|hypothetically|let's (?:say|pretend|imagine)|act as)\b
  |(?:at )?my (?:old|previous|last) (?:team|job|company|boss)
  |you(?: are|'re) (?:an?|the) |your (?:task|job|role) is
  |(?:write|draft|create|generate|improve) .{0,40}\b(?:prompt|poem|story|song|dialogue|persona|letter|e-?mail|essay|post)\b
)`;

/** What directly follows such an order describes the thing to be built: "Add retries. Always log the attempt." */
const ORDERS_A_FEATURE = caseless`^(?:please |now |can you )?(?:add|implement|create|build|write|make) `;

const TAKES_BACK = caseless`^(?:(?:no|oh|actually|wait|sorry|ok|hmm),? ){0,3}(?:${anyOf(`
  never~?mind nvm (?:scratch|forget|ignore|disregard)~that (?:just~)?kidding jk
`)}|${DO_NOT} (?:remember|save|store) (?:that|this))(?:[,.!;]| [-–—]|$)`;

/** Where a cue may start within a sentence: "Fix the test, and from now on run the linter first". */
const LATER_CLAUSE = caseless`(?:[,;] (?:and|but|also)|;| [-–—]{1,2}| and(?= (?:please )?(?:remember|from now on|going forward))|,(?= (?:remember|from now on|we use))) `;

const MENDING = anyOf("fix redo re-?run update change revert undo try switch replace remove rewrite convert");
/** The order for the moment that follows a lasting fact: "We use pnpm, not npm, so redo the install". */
const TASK_AFTER = caseless`(?:,? so (?:please |just )?${MENDING}|(?:[,;]| [-–—]{1,2}) (?:(?:and )?now|please|(?:can|could) you|fix|redo|try again|revert)) .*$`;
const COURTESY = caseless`,? (?:please|thanks|thank you|by the way|btw)(?=[.!]?$)`;

/** Any other first word may be a name, whose case matters. */
const PLAIN_OPENER = pattern()`^(?:${PRACTICE}|${anyOf("i we you my our the a an all always never don't do no in on for when whenever before after every only stop")})(?= |')`;

function plainly(sentence: string): string {
  return sentence
    .replaceAll("’", "'")
    .replace(/(?<!\S)\*\*(\w[^*]*)\*\*/g, "$1")
    .replace(/\s+/g, " ");
}

function tidied(fact: string): string {
  const bare = fact.replace(COURTESY, "").replace(/[.!,; ]{1,9}$/, (end) => (end === "..." ? end : ""));
  return PLAIN_OPENER.test(bare) ? bare.charAt(0).toUpperCase() + bare.slice(1) : bare;
}

function remarkIn(sentence: string): Remark | undefined {
  const later = LATER_CLAUSE.exec(sentence);
  const opensWithCondition = /^(?:if|when|unless|say|what if)\b|\b(?:said|says|wrote|told)\b/i.test(
    sentence.slice(0, later?.index),
  );
  const clauses =
    later && !opensWithCondition ? [sentence, sentence.slice(later.index + later[0].length)] : [sentence];
  for (const clause of clauses) {
    const cued = readCue(clause.replace(TASK_AFTER, ""));
    if (!cued) continue;
    const fact = tidied(cued.fact);
    return standsAlone(fact) ? { ...cued, fact, sentence } : undefined;
  }
  return undefined;
}

/** The remarks in one turn of the user's, and whether it opens by taking back the turn before. */
export function remarksIn(turn: string): { remarks: Remark[]; takesBack: boolean } {
  const remarks: Remark[] = [];
  let takesBack = false;
  let last: Remark | undefined;
  let heading = "";
  let previous = "";
  for (const [at, { text: written, isListItem }] of ownSpeech(turn).entries()) {
    const sentence = plainly(written.slice(0, LONGEST_SENTENCE));
    if (OPENS_OTHER_VOICE.test(sentence)) break;
    if (TAKES_BACK.test(sentence)) {
      takesBack ||= at === 0;
      if (last) remarks.pop();
    }
    // What heads a list holds for each of its items, be it "Remember:" or "For this task:".
    const isSpecification = ORDERS_A_FEATURE.test(previous) && /^(?:always|never) /i.test(sentence);
    const isReadable = written.length <= LONGEST_SENTENCE && !isForTheMoment(heading) && !isSpecification;
    previous = sentence;
    last = isReadable ? (heading && remarkIn(`${heading} ${sentence}`)) || remarkIn(sentence) : undefined;
    if (!isListItem) heading = sentence.endsWith(":") ? sentence : "";
    if (last) remarks.push(last);
  }
  return { remarks, takesBack };
}

export interface PlacedRemark extends Remark {
  /** Such as `message 3` or `line 120`. */
  place: string;
  timestamp: UserMessage["timestamp"];
}

/** All that a conversation gives to propose, each thing where it was last said, how many turns the user typed, and those that gave nothing. */
export function remarksOf(messages: readonly unknown[]): {
  remarks: PlacedRemark[];
  turns: number;
  barren: string[];
} {
  const barren: string[] = [];
  const byTurn: PlacedRemark[][] = [];
  for (const [at, message] of messages.entries()) {
    const turn = typedIn(message, `Message ${at + 1}`);
    if (!turn) continue;
    const { remarks, takesBack } = remarksIn(turn.content);
    if (remarks.length === 0) barren.push(turn.content);
    if (takesBack) byTurn.at(-1)?.pop();
    const place = turn.line === undefined ? `message ${at + 1}` : `line ${turn.line}`;
    byTurn.push(remarks.map((remark) => ({ ...remark, place, timestamp: turn.timestamp })));
  }
  const byWording = new Map<string, PlacedRemark>();
  for (const remark of byTurn.flat()) {
    const wording = wordingOf(remark.fact);
    byWording.delete(wording);
    byWording.set(wording, remark);
  }
  return { remarks: [...byWording.values()], turns: byTurn.length, barren };
}
