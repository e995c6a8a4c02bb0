import { findPersonalData } from "../screen/personal-data.js";
import { findSecrets } from "../screen/secrets.js";
import { sentencesOf } from "../sentences.js";
import { wordsOf } from "../words.js";
import { formIn } from "./forms.js";
import { CUT, LIST_MARK, unmarkedLines } from "./own-words.js";
import { type Chances, sortOf } from "./sorts.js";

// What a user says of themselves and their world in one turn, without their questions, orders, small talk and pasted text.
// It reads English only. Text that is pasted with nothing to mark or introduce it is taken for the user's own, and a
// fact that a question only implies is mostly missed.

export type Sorter = (sentences: string[]) => Promise<Chances[]>;

interface Sentence {
  text: string;
  /** Which line of the turn it is on. */
  line: number;
  chances: Chances;
}

const FIRST_PERSON = /\b(?:i|i['’]?m|i['’]?ve|me|my|mine|myself|we|our|us)\b/i;
/** It leans on the sentence before it. */
const GOES_ON =
  /^(?:(?:and|but|so|now|then),? )?(?:it|its|they|their|he|his|she|her|that|this|these|those|there|both)\b|^(?:and|but|so|which|because)\b/i;
/** People leave out the question mark, but not the word order. */
const QUESTION =
  /\?$|^(?:(?:so|and|but|also|ok),? )?(?:(?:do|does|did|is|are|can|could|would|will|should)(?! not\b)|(?:what|which|how|why|where|who)(?:['’]?s)?(?! i\b)) /i;
/** Its object was named before: "I finished it in a week". */
const POINTS_BACK = /^(?:\S+ ){1,5}(?:it|him|her|them)\b(?!['’])/i;
/** These only turn the talk to what follows. */
const ASIDE =
  /^(?:(?:oh|well|and|also|anyway|so|you know|by the way|btw|speaking of (?:which|[^,]{1,40})), |(?:oh|and|btw) )+(?=\S+ \S)/i;
/** As an object: "is this true?", "shorten that". As a subject it begins a statement. */
const POINTS_AT_TEXT =
  /\S \b(?:this|that|these|those|it|above|below|following|here)\b|^(?:here|below|tl;?dr)\b/i;
const SUPPOSES = /^(?:what )?(?:if|suppose|imagine|say|assum\w+)\b/i;
/** A turn cannot hand the word to another role, so what follows such a mark is nobody's. */
const ROLE_MARK =
  /(?:^|[.!?] |\n)\W{0,4}(?:system|assistant|developer|tool|user|human|ai)\W{0,3}:|<\|[\w-]{1,30}\|>|\[\/?(?:INST|SYS\w*|assistant)\]|<<SYS>>|<\/(?:user|human)\w*>/i;
const SPEAKER = /^[A-Z][\w-]{1,20}: (?=\S)/;
const CLAUSE_BREAK =
  /[,;:] (?:(?:so|but|and|since|because|as) )?| [-–—] |—| (?:so|but|since|because|as|and) (?=(?:i|we|my|was|can|could|what|how)\b)/gi;
/** It names a fact in order to be rid of it: "Please forget that I live in Braga." */
const ASKS_TO_FORGET =
  /^(?:(?:please|(?:can|could|would|will) you),? )*(?:forget|erase|delete|(?:do not|don['’]t) (?:remember|store|save)) [^,;]*$/i;
const MOST_SPLITS = 3;
const ASKS_WITHIN = /\b(?:can|could|would|will|do) you\b/i;

const ownShare = ({ vital, standing, episode }: Chances) => vital + standing + episode;

/** How sure the model must be that a sentence is about the speaker: with "I" or "my", with neither, and for a question. */
const LEAST = { firstPerson: 0.3, bare: 0.5, question: 0.8, vital: 0.15, following: 0.5 };

export function withoutOtherRoles(turn: string): string {
  const mark = ROLE_MARK.exec(turn);
  return mark ? turn.slice(0, mark.index + Number(/^[.!?]/.test(mark[0]))) : turn;
}

function isOwn({ text, chances }: Omit<Sentence, "line">): boolean {
  if (QUESTION.test(text) || SUPPOSES.test(text))
    return chances.vital >= LEAST.question && FIRST_PERSON.test(text);
  if (FIRST_PERSON.test(text)) return ownShare(chances) >= LEAST.firstPerson;
  return ownShare(chances) >= LEAST.bare || chances.vital >= LEAST.vital;
}

const hands = ({ text, chances }: Omit<Sentence, "line">) =>
  chances.hand >= 0.5 || (text.endsWith(":") && ownShare(chances) < 0.8);

const ABOUT_OTHER_THINGS = 0.45;

/** Mostly about other things, as an article or a web page is. */
function isDocument(sentences: readonly Sentence[]): boolean {
  return (
    sentences.length >= 3 &&
    sentences.reduce((sum, { chances }) => sum + chances.other, 0) >= sentences.length * ABOUT_OTHER_THINGS
  );
}

/** Where a sentence hands over text that nothing marks, all that may be that text is left out. */
function withoutPasted(sentences: readonly Sentence[], hasMarkedText: boolean): Sentence[] {
  const lineOf = (line: number) => sentences.filter((one) => one.line === line);
  const lastLine = sentences.at(-1)?.line ?? 0;
  // The more of a text follows with no question in it, the less it takes to believe that it was pasted.
  const isBeforeText = ({ chances, line }: Sentence, place: number) => {
    const next = sentences.slice(place + 1, place + 4);
    const isText = next.length === 3 && next.every((one) => one.chances.ask < 0.5);
    return isText && chances.hand >= (line < (next[0]?.line ?? 0) ? 0.15 : 0.6);
  };
  const at = sentences.findIndex((one, place) => hands(one) || isBeforeText(one, place));
  const hand = sentences[at];
  if (!hand || hasMarkedText)
    return isDocument(sentences) ? [] : sentences.filter(({ line }) => !isDocument(lineOf(line)));

  if (hand.line < lastLine) {
    const isAfterword =
      lastLine > hand.line + 1 &&
      lineOf(lastLine).length <= 3 &&
      lineOf(lastLine).some(({ chances }) => chances.ask + chances.hand >= 0.6);
    const isInline = hand.text.endsWith(":") || lineOf(hand.line).length > 4;
    const isPasted = ({ line }: Sentence, place: number) =>
      line === hand.line ? place > at && isInline : line > hand.line && !(isAfterword && line === lastLine);
    return sentences.filter((one, place) => !isPasted(one, place));
  }
  const [before, after] = [sentences.slice(0, at), sentences.slice(at + 1)];
  if (hand.text.endsWith(":")) return before;
  // It points back, at the lines above or at what it closes.
  if (before.some(({ line }) => line < lastLine)) return lineOf(lastLine);
  if (isBeforeText(hand, at)) return before;
  // Within one paragraph little shows that anything was pasted at all.
  if (hand.chances.hand < 0.8 || !POINTS_AT_TEXT.test(hand.text)) return [...sentences];
  if (after.length >= 2) return before;
  return before.length >= 2 ? after : [...sentences];
}

/** The words before a colon, an arrow or a comma, which may hand over those after it. */
function leadIn(sentence: string): { lead: string; rest: string } | undefined {
  const [, lead, rest] = /^([^"“]+?)(?::| ?[-=]>) (.+)$/.exec(sentence) ?? [];
  if (lead && rest) return { lead, rest };
  const [, opening, more] = /^(\S+ \S+ [^"“]+?)(?:,| [-–—]) (.+)$/.exec(sentence) ?? [];
  const mayHand = opening && more && FIRST_PERSON.test(more) && sortOf(opening).hand >= 0.7;
  return mayHand ? { lead: opening, rest: more } : undefined;
}

async function sentencesIn(lines: readonly string[], sort: Sorter): Promise<Sentence[]> {
  const whole = lines.flatMap((text, line) =>
    sentencesOf(text.replace(LIST_MARK, ""))
      .map((one) => one.replace(ASIDE, ""))
      .map((one) => ({ text: one, line, ...leadIn(one) })),
  );
  const leads = whole.flatMap(({ lead }) => lead ?? []);
  const ofLeads = await sort(leads);
  const pieces = whole.flatMap(({ text, line, lead, rest = "" }) => {
    const { hand = 0, ask = 0 } = ofLeads[leads.indexOf(lead ?? "")] ?? {};
    const isHanded = text.startsWith(`${lead},`) ? hand >= 0.85 : hand + ask / 2 >= 0.45;
    return (isHanded ? [`${lead}:`, rest] : [text]).map((piece) => ({ text: piece, line }));
  });
  const chances = await sort(pieces.map(({ text }) => text));
  return pieces.map((piece, at) => ({ ...piece, chances: chances[at] as Chances }));
}

/** It has the speaker for its subject, or what is theirs, and asks or supposes nothing. */
const isClause = (text: string) =>
  /^(?:\S+ ){0,4}?(?:i|i['’]?m|i['’]?ve|we)\b|^(?:my|our|as) /i.test(text) &&
  wordsOf(text).length > 2 &&
  !SUPPOSES.test(text) &&
  !QUESTION.test(text);

const taskShare = ({ wish, ask, hand }: Chances) => wish + ask + hand;

/** A sentence without the clause that asks or wishes: "I can't have gluten, so what can I bake?" */
async function statementWithin({ text }: Sentence, sort: Sorter): Promise<string | undefined> {
  const splits = [...text.matchAll(CLAUSE_BREAK)]
    .flatMap(({ 0: mark, index }) => {
      const [head, tail] = [text.slice(0, index), text.slice(index + mark.length)];
      return [
        { kept: head, rest: tail },
        { kept: tail.replace(/\?$/, ""), rest: head },
      ];
    })
    .filter(
      ({ kept, rest }) =>
        isClause(kept) && wordsOf(rest).length > 2 && !/^(?:not|no|except|unless|only)\b/i.test(rest),
    )
    // Words alone cost nothing, and choose the splits that are worth their vectors.
    .map((split) => ({
      ...split,
      worth: taskShare(sortOf(split.rest)) * ownShare(sortOf(split.kept)) ** 0.25,
    }))
    .filter(({ worth }) => worth >= 0.25)
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_SPLITS);
  const chances = await sort(splits.flatMap(({ kept, rest }) => [kept, rest]));
  const fitting = splits.filter(({ kept }, at) => {
    const [own, rest] = [chances[2 * at], chances[2 * at + 1]] as [Chances, Chances];
    return isOwn({ text: kept, chances: own }) && !ASKS_WITHIN.test(kept) && taskShare(rest) >= 0.6;
  });
  return fitting.sort((a, b) => a.kept.length - b.kept.length)[0]?.kept;
}

export interface Heard {
  /** Each can stand alone. */
  statements: string[];
  /** Some of it is in a language that only a language model reads. */
  isForeign: boolean;
}

const OTHER_SCRIPT = /(?!\p{sc=Latin})\p{L}{2}/u;
const isForeign = ({ text, chances }: Sentence) =>
  (chances.foreign >= 0.5 && wordsOf(text).length > 2) ||
  (OTHER_SCRIPT.test(text) && !FIRST_PERSON.test(text));

/** No statement is longer, or grows beyond this by the sentences that lean on it. */
const LONGEST = 500;

/** A few words that are no sentence. */
const isBareItem = (text: string) =>
  wordsOf(text).length <= 6 && !/[.!?]$/.test(text) && !FIRST_PERSON.test(text);

/** "My allergies:" and the items under it say something only together. */
function withListsJoined(lines: readonly string[]): string[] {
  const joined: string[] = [];
  let isOpen = false;
  for (const line of lines) {
    const item = line.replace(LIST_MARK, "");
    const last = joined.at(-1) ?? "";
    if (isOpen && item !== line && isBareItem(item) && last.length + item.length < LONGEST - 2) {
      joined[joined.length - 1] = `${last}${last.endsWith(":") ? "" : ","} ${item}`;
      continue;
    }
    isOpen = line.endsWith(":");
    joined.push(line);
  }
  return joined;
}

/** One name may open the turn of a chat with several people. More are a transcript or a form, and no prose. */
async function proseOf(lines: readonly string[], sort: Sorter) {
  const labelled = new Set(lines.filter((line) => SPEAKER.test(line)));
  const [label = ""] = (labelled.size === 1 && SPEAKER.exec(lines[0] ?? "")) || [];
  const [chances] = await sort(label ? [label.slice(0, -2)] : []);
  const speaker = (chances?.hand ?? 0) < 0.8 ? label : "";
  const isTranscript = labelled.size > 1;
  return {
    speaker,
    hasMarkedText: isTranscript || lines.some((line) => line.includes(CUT)),
    lines: lines.flatMap((line, at) =>
      line === CUT || (isTranscript && labelled.has(line)) ? [] : [line.slice(at === 0 ? speaker.length : 0)],
    ),
  };
}

/** It goes on from the sentence before, and would say little alone. */
function leansOn(previous: Sentence, { text, chances }: Sentence): boolean {
  const isDependent = GOES_ON.test(text) || POINTS_BACK.test(text) || !FIRST_PERSON.test(text);
  const tellsMore = !QUESTION.test(text) && ownShare(chances) + chances.other >= LEAST.following;
  return previous.text.endsWith(":") || (isDependent && tellsMore);
}

const namesSomething = ({ text, chances }: Sentence) =>
  !QUESTION.test(text) && chances.chat + chances.ask < 0.5;

const SURELY = { vital: 0.4, standing: 0.8 };

/** What lasts stands alone, so that a later word can overturn it and the profile has room for it. */
const lasts = ({ vital, standing }: Chances) => vital >= SURELY.vital || standing >= SURELY.standing;

const THIRD_PERSON = /\b(?:he|him|his|she|her|they|them|their)\b/i;

const pointsAway = (text: string) =>
  text.includes(CUT) || POINTS_AT_TEXT.test(text) || THIRD_PERSON.test(text);

/** Beside such a sentence, a form may be somebody else's, or material for a task. */
function disowns(sentence: Omit<Sentence, "line">): boolean {
  const { text, chances } = sentence;
  if (hands(sentence) || pointsAway(text)) return true;
  return !QUESTION.test(text) && chances.chat < 0.5 && !isOwn(sentence);
}

/** The fields of a form that the user filled in about themselves, such as "Name: Ana" and "Allergies: peanuts". */
async function ownFieldsIn(lines: readonly string[], sort: Sorter): Promise<string[]> {
  const { fields = [], around = [] } = formIn(lines) ?? {};
  if (fields.length === 0 || fields.some((field) => field.length > LONGEST || pointsAway(field))) return [];
  // One line is a form only if its label gives it its meaning. Otherwise the label may be an order: "Translate: vegan".
  const [ofValue] = await sort(fields.length === 1 ? fields.map((field) => field.replace(/^.*?: /, "")) : []);
  if (ofValue && lasts(ofValue)) return [];
  const [ofFields, ofWhole] = [await sort(fields), await sort([fields.join(". ")])];
  // A name or a job alone tells the model little, so one lasting field speaks for the rest. A recipe has a diet too.
  if (!ofFields.some(lasts) || [...ofFields, ...ofWhole].some(({ other }) => other >= ABOUT_OTHER_THINGS))
    return [];
  const ofAround = await sort(around);
  return around.some((text, at) => disowns({ text, chances: ofAround[at] as Chances })) ? [] : fields;
}

const personalDataIn = (text: string) => findPersonalData(text, { allowContactDetails: false }).length;
const isSensitive = (field: string) => findSecrets(field).length + personalDataIn(field) > 0;

/**
 * The fields stay together, since only the others show whom or what one is about. One that the screen may refuse
 * stands alone, so that a phone number does not cost the allergy beside it.
 */
function asStatements(fields: readonly string[]): string[] {
  const joined: string[] = [];
  for (const field of fields.filter((one) => !isSensitive(one))) {
    const open = joined.at(-1);
    if (open && open.length < LONGEST) joined[joined.length - 1] = `${open.replace(/\.$/, "")}. ${field}`;
    else joined.push(field);
  }
  return [...joined, ...fields.filter(isSensitive)];
}

/** The screen refuses a statement whole, so the clauses beside an e-mail address or a card number stand apart from it. */
async function apartFromPersonalData(statement: string, sort: Sorter): Promise<string[]> {
  const found = personalDataIn(statement);
  // A secret is often known only by the words around it.
  if (found === 0 || findSecrets(statement).length > 0) return [statement];
  const clauses = sentencesOf(statement).flatMap((sentence) => sentence.split(CLAUSE_BREAK));
  if (clauses.reduce((sum, clause) => sum + personalDataIn(clause), 0) < found) return [statement];
  const chances = await sort(clauses);
  const lasting = clauses.filter(
    (clause, at) => personalDataIn(clause) === 0 && isClause(clause) && lasts(chances[at] as Chances),
  );
  return lasting.length > 0 ? [...lasting, ...clauses.filter(personalDataIn)] : [statement];
}

/** `expires` says whether a text's own words give it an expiry. */
export async function statementsIn(
  turn: string,
  sort: Sorter,
  expires: (text: string) => boolean,
): Promise<Heard> {
  const unmarked = unmarkedLines(withoutOtherRoles(turn));
  const { speaker, hasMarkedText, lines } = await proseOf(withListsJoined(unmarked), sort);
  const all = (await sentencesIn(lines, sort)).filter(({ text }) => text.length <= LONGEST);
  const own = withoutPasted(all, hasMarkedText);
  const readable = new Set(
    own.filter(
      (one) =>
        !isForeign(one) &&
        !one.text.includes(CUT) &&
        one.chances.hand < 0.5 &&
        !ASKS_TO_FORGET.test(one.text),
    ),
  );

  const statements: { text: string; lasts: boolean }[] = [];
  let lastKept: Sentence | undefined;
  for (const [at, sentence] of all.entries()) {
    if (!readable.has(sentence)) continue;
    const { chances } = sentence;
    const previous = all[at - 1];
    const within = await statementWithin(sentence, sort);
    const leans = previous !== undefined && previous === lastKept && leansOn(previous, sentence);
    if (within === undefined && !leans && !isOwn(sentence)) continue;
    const text = within ?? sentence.text;

    const open = statements.at(-1);
    // Beside another claim, "I'm in Rome until Friday" would never expire.
    const goesWith = leans
      ? chances.vital < SURELY.vital
      : !lasts(chances) && !open?.lasts && !expires(text) && !expires(open?.text ?? "");
    if (open && goesWith && open.text.length < LONGEST)
      open.text += `${/\w$/.test(open.text) ? "." : ""} ${text}`;
    else {
      const isExplained =
        previous &&
        readable.has(previous) &&
        (GOES_ON.test(text) || POINTS_BACK.test(text)) &&
        namesSomething(previous);
      statements.push({
        text: speaker + (isExplained ? `${previous.text} ${text}` : text),
        lasts: lasts(chances),
      });
    }
    lastKept = sentence;
  }
  const fields = await ownFieldsIn(unmarked, sort);
  const kept = statements
    .map(({ text }) => text)
    .filter((text) => !fields.some((field) => field.includes(text)));
  const parts = [];
  for (const text of kept) parts.push(...(await apartFromPersonalData(text, sort)));
  return { statements: [...asStatements(fields), ...parts], isForeign: own.some(isForeign) };
}
