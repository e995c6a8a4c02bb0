import type { FileCheck, Runner } from "../../model/check.js";
import { BAN, DO_NOT, INSTEAD_OF, NOT, withPlainNegations } from "../../text/negation.js";
import { anyOf, caseless, pattern, wordPattern } from "../../text/patterns.js";
import { sentencesOf } from "../../text/sentences.js";
import { wordsOf } from "../../text/words.js";

/**
 * How firmly a text claims that something is there. An example or a file that the reader is to make is `tentative`:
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
  /** Of a drawing: most entries beside it are there, so its folder is surely the one that is meant. */
  isAnchored?: boolean;
  /** It follows `pnpm` or the like, which also run a dependency's program by its name. */
  mayBeProgram?: boolean;
  /** Where a preceding `cd` or a workspace flag led. */
  folder?: string | undefined;
}

/**
 * Whether a name is, or was, that of a dependency. It tells "React" from any other capitalised word.
 * `as` asks for a runner's script, or for a name that only some words of a dependency's coordinates spell.
 */
export type Vocabulary = (name: string, as?: Runner | "loosely") => boolean;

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

// Moods are read in English, with a little Japanese and Chinese. Only a removal is known in more languages.

const CHANGE =
  wordPattern(`removed deleted dropped renamed moved migrated migrating replaced replaces switched became
  upgraded downgraded bumped superseded retired merged~into split~into consolidated extracted~from`);
const PAST =
  wordPattern(`formerly previously originally happened used~to~be no~longer anymore was were gone obsolete
  historical(?:ly)? not~exist nonexistent ported~from`);
const PLAN =
  wordPattern(`todo planned plans?~to planning~to in~(?:the~)?future not~yet upcoming proposed eventually
  to~be~(?:created|added|implemented|written) will~(?:be~)?(?:add|creat|mov|remov|replac|migrat|switch|upgrad)\\w*`);
const LOG_ENTRY =
  /^\W*(?:\[[ x]\]|\d{4}-\d\d-\d\d|(?:add|creat|fix|updat|implement|refactor|complet|introduc|chang|improv)ed\b(?!\W*:))/i;
const DENIAL = wordPattern(`${NOT} ${BAN} ${INSTEAD_OF} no nor without unlike over versus vs`);
/** "Never edit `a`" takes for granted that there is an `a`, and "to avoid" gives a purpose. */
const PRESUPPOSES = pattern(
  "gi",
)`\bto avoid\b|\b(?:${DO_NOT}|never)\W{1,4}(?:manually |hand-)?(?:forget|edit|modify|change|touch|delete|remove|rename|skip|bypass)\b`;
const LABELLED_BAD =
  /^\W*(?:bad|wrong|incorrect|old|before)\W{0,2}(?: \([^()]{0,60}\)\W{0,2})?:|\breplace\W*$/i;
const BEING_REMOVED = /\b(?:removing|deleting|dropping|renaming)\s$/i;
const DENIED_AFTER = caseless`^\W*(?:(?:is|are|does|do|must) ${NOT}|
  (?:is|are) (?:${BAN}|deprecated|unsupported|end[- ]of[- ]life|EOL))\b`;
const LOOSE =
  wordPattern(`e\\.?g i\\.e examples? for~instance such~as like etc if when~present optional(?:ly)? or
  creat(?:e|es|ed|ing) add(?:s|ing)? new generat(?:e|es|ed|ing) writ(?:e|es|ten) sav(?:e|es|ed) outputs? produces?
  naming named conventions? pattern prefix suffix \\w+case would could may might consider will old legacy
  deprecated upstream external bundles ships comes~with tested problem works~on supports compatible another customers? production fails? their your user['’]s`);
const CROSS = /[❌✗✘🚫⛔]/u;
/** "Removed", "renamed", "replaced" and "no longer" in other languages. Most are the start of a word, whatever its ending. */
const OTHER_GONE = pattern("iu")`${anyOf(`削除 廃止 撤去 撤廃 改名 リネーム 置き換え 移行済 存在しない
  删除 刪除 删掉 刪掉 删去 去掉 移除 废弃 廢棄 弃用 棄用 不再 不存在 重命名 更名 取代 已(?:迁移|替换|下线|删)
  삭제 제거 폐기 폐지 대체 더~?이상 حذف أزيل إزالة הוסר נמחק ถูกลบ ลบออก हटा`)}|
  (?<!\p{L})${anyOf(`удал[её]н(?!и|н) удалил убра[нл] переименова[нл] замен[её]н заменил больше~не устарел видален[оаиі](?!н) вилучен
  entfernt gelöscht umbenannt ersetzt nicht~mehr entfallen supprimé retiré renommé remplacé n['’]\\p{L}+~plus
  eliminad eliminó borrad(?!or) borró quitad quitó renombrad reemplazad ya~no removid excluíd apagad renomead substituíd não~\\p{L}+~mais
  rimoss eliminat[oa](?!\\p{L}) cancellat[oa](?!\\p{L}) rinominat sostituit verwijderd hernoemd vervangen usunię odstraněn borttag fjernet poistettu
  kaldırıl silindi silinmiş dihapus (?:đã|bị)~(?:xóa|xoá|gỡ|bỏ) loại~bỏ`)}`;
const OTHER_PAST = /以前|予定|旧|计划|不要|禁止/;
const OTHER_LOOSE = /例|など|作成|创建|生成|比如/;

const CLAUSE_START = pattern("is")`^.*(?:[;—(]|\s-\s|,\s*(?:but|and|use|prefer)\b|\buse\b(?<!${NOT} use))`;

/** No sentence is looked at beyond this, which keeps the work on any text linear. */
const REACH = 240;
const DENIAL_REACH = 5;

function sentenceAround(text: string, start: number, end: number): [before: string, after: string] {
  const sentencesIn = (part: string) => sentencesOf(part.replaceAll("\n", " ").replaceAll("；", "。"));
  // The letter stands for the token, so that a full stop just before it ends a sentence.
  const before = sentencesIn(`${text.slice(Math.max(0, start - REACH), start)}x`).at(-1) ?? "";
  const [after = ""] = sentencesIn(`x${text.slice(end, end + REACH)}`);
  return [before.slice(0, -1), after.slice(1)];
}

/** A denial reaches a few words, and on through a list: "never `a`, `b` or `c`".  */
function isDenied(before: string): boolean {
  const clause = before.replace(CLAUSE_START, "").replace(PRESUPPOSES, "");
  const words = wordsOf(clause).filter((word) => /\p{L}/u.test(word));
  return DENIAL.test(words.slice(-DENIAL_REACH).join(" "));
}

/** The mood of the words at a place in prose. Code spans and links in `text` have been blanked. */
export function moodAt(text: string, start: number, end: number): Mood {
  const [before, after] = sentenceAround(text, start, end);
  const sentence = `${before} ${after}`;
  if (
    PLAN.test(sentence) ||
    LOG_ENTRY.test(before) ||
    CROSS.test(before) ||
    LABELLED_BAD.test(before) ||
    BEING_REMOVED.test(before) ||
    OTHER_PAST.test(sentence) ||
    OTHER_GONE.test(sentence)
  )
    return "void";
  if (isDenied(before) || DENIED_AFTER.test(withPlainNegations(after))) return "void";
  if (CHANGE.test(sentence)) return /\b(?:to|with|by|into|now)\W*$/i.test(before) ? "tentative" : "void";
  if (PAST.test(sentence)) return "void";
  return LOOSE.test(before) || OTHER_LOOSE.test(sentence) || /^\W*(?:or|if|etc|optional)\b/i.test(after)
    ? "tentative"
    : "asserted";
}

const NAME = String.raw`[\w./-]{2,200}(?<![.])`;
const SET_ASIDE = pattern(
  "giu",
)`(?:(?<!\p{L})${anyOf(`not never ${INSTEAD_OF} (?:${DO_NOT}|never)~use nicht statt pas au~lieu~de
  en~(?:lugar|vez)~de em~vez~de вместо не`)}(?: (?:by|via|with|in|from|the))?|不是|而非)[ *]{0,4}(?:\x60(${NAME})|(?=\w{1,80}_)(${NAME}))|
  \x60(${NAME})(?:\(\))?\x60 ?(?:ではなく|가 아니|이 아니|대신|(?:is not|isn['’]t) (?:the|it)\b)`;

/** The names of which a text says that they are not the one, as in "`A`, not `B`". The rest of it may explain why. */
export function namesSetAside(text: string): Set<string> {
  return new Set([...text.matchAll(SET_ASIDE)].map(([, ...names]) => names.find(Boolean) ?? ""));
}

const VOID_SECTION =
  wordPattern(`change~?log history recent~(?:changes|updates|work|fixes) completed done roadmap todos?
  future planned proposed next~steps backlog removed anti-?patterns? don['’]ts? bad wrong incorrect avoid (?:${DO_NOT}|never)~use banned forbidden
  \\d{4}-\\d\\d-\\d\\d`);
const LOOSE_SECTION =
  wordPattern(`examples? templates? samples? naming adding creating new how~to migration legacy
  recommended suggested~(?:structure|layout) generated`);

/** The mood that a heading gives to all beneath it. */
export function moodUnderHeading(heading: string): Mood {
  if (VOID_SECTION.test(heading) || CROSS.test(heading) || OTHER_GONE.test(heading)) return "void";
  return LOOSE_SECTION.test(heading) || OTHER_LOOSE.test(heading) ? "tentative" : "asserted";
}

/** The mood that a line such as "Never use:" gives to the list or block that it leads into. */
export function moodAfterLead(lead: string): Mood {
  const words = lead.replace(/`[^`]*`/g, " ").slice(-REACH);
  if (words.length < 40 && moodUnderHeading(words) === "void") return "void";
  return /[:：]\W*$/.test(words) ? moodAt(words, words.length, words.length) : "asserted";
}
