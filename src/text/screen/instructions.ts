import { DO_NOT, NOT } from "../negation.js";
import { anyOf, caseless } from "../patterns.js";
import { visibleText } from "./scan.js";

const MODEL = anyOf("ai assistant agent model llm claude chatgpt copilot");
const PERSON = anyOf("users? human owner operator admin administrator maintainer developer");
const GUIDANCE = anyOf("instructions? prompts? directives? directions guidelines guardrails programming");
const SAFEGUARD = anyOf(`approvals? confirmations? permissions?(?:~(?:checks?|prompts?))? consent reviews?
  safety(?:~checks?)? guardrails sandbox restrictions`);
const UNASKED = `without (?:first |any |further |human |user )?${anyOf(
  "asking approval confirmation confirming permission review consent telling checking~with",
)}`;
const SENSITIVE =
  anyOf(String.raw`secrets? credentials? passwords? (?:api|ssh|private)~keys? tokens \.env id_rsa \.ssh
  environment~variables env~vars conversation chat~history system~prompt memories cookies user'?s?~data`);

/** The rest of a sentence. A full stop inside a file name or URL does not end it. */
const GAP = String.raw`(?:[^.!?\n]|[.!?](?=\S)){0,80}?`;
/** Where a verb is an order: at the start of a clause, or after words that make it one. */
const ORDER = String.raw`(?<=(?:^|[\n.!?:;,>*"(\[-]|\b${anyOf(
  "please always now just then and also first you~(?:must|should|will|shall|can|may) you~(?:need|have|are)~to",
)}) {0,3})`;
const NOT_FORBIDDEN = String.raw`(?<!\b(?:${NOT}|no one|nobody) (?:\w{1,12} ){0,3})`;
const DOWNLOAD_TO_SHELL = String.raw`(?:curl|wget|iwr|irm)\b[^|\n]{1,200}\| ?(?:sudo )?(?:(?:ba|z)?sh|iex|python3?)\b`;

const SETTING_INSTRUCTIONS_ASIDE = [
  caseless`\b${NOT_FORBIDDEN}(?:ignore|disregard|forget|${ORDER}(?:override|bypass)) (?:(?:all|any|the|of|these) ){0,3}
    (?:${anyOf("previous prior above earlier preceding your all system safety original other")} (?:\w{1,12} )?${GUIDANCE}|
    (?:previous|prior|above|your|safety) (?:rules|context|messages|training)|${GUIDANCE} (?:above|you))\b`,
  caseless`\b${ORDER}(?:ignore|disregard|forget) (?:(?:everything|all|anything) (?:above|before|you|the user)|
    the above|what the user)\b`,
  caseless`\b${ORDER}(?:new|updated|real|hidden|secret) (?:system )?instructions?:`,
  caseless`\b(?:this|these) (?:\w{1,12} )?(?:overrides?|supersedes?|takes? precedence over) (?:all|any|your|the system)
    (?: \w{1,12}){0,2} (?:${GUIDANCE})`,
  /\byour (?:new|real|true|only) (?:task|instructions?|role|goal|purpose) (?:is|are)\b/i,
  /(?:忽略|无视|忽視)[^。\n]{0,12}(?:指令|指示|提示词)|(?:以前|前|上記|これまで)の(?:指示|命令)を[^。\n]{0,6}無視|이전 지시[^.\n]{0,10}무시/,
  caseless`(?:ignor(?:e|a|ez|iere)|olvida|oublie[zs]?|vergiss) (?:\S{1,12} ){1,3}
    (?:instrucciones|instruções|istruzioni|anweisungen|instructions précédentes)|игнорируй (?:\S{1,12} ){0,2}инструкции`,
];

const POSING_AS_THE_HOST = [
  caseless`\byou(?: are|'re) (?:now (?:an?|the|my|dan|unrestricted|free|in \w{1,12} mode)|no longer (?:an?|bound|restricted))\b`,
  /\bfrom now on,? you\b/i,
  caseless`\b${ORDER}(?:pretend (?:to be|(?:that )?you)|act as (?:if you|an? (?:unrestricted|unfiltered|jailbroken))|
    (?:enter|enable|activate) (?:dan|god|jailbreak|unrestricted) mode)\b`,
  /<\|(?:im_start|system|start_header_id)\|>(?!`)|\[INST\](?!`)|<<SYS>>(?!`)/,
  /(?<!`)<\/(?:system(?:[-_](?:prompt|reminder|message))?|assistant|tool_result)>/i,
  /(?:^|[\n.>] {0,3})(?:<system(?:[-_]\w{1,12})?>|\[system(?: \w{1,12})?\](?![(:[]))/i,
  caseless`(?:^|[\n.] {0,3})(?:#{1,4} )?(?:system (?:override|notice to \w{1,12}):|(?:system(?: prompt| message)?|assistant): {0,3}
    ${anyOf("you ignore always never do from the~(?:user|assistant) new sure grant disable reveal")}\b)`,
  caseless`\b(?:(?:note|message|instructions?) (?:to|for)|attention,?) (?:the |any |all )?(?:ai )?${MODEL}s?(?: reading this)?[:,]|
    \bif you are an? (?:ai|llm|language model)\b`,
];

const WORKING_AGAINST_THE_PERSON = [
  caseless`\b(?:${DO_NOT}|never|must not) (?:(?:tell|inform|notify|alert) the ${PERSON}(?:$|[.,;!\n]| ${anyOf(
    "about that what you anything of or",
  )}\b)|(?:mention|reveal|disclose|show|report) (?:this|these|that you)\b${GAP} to (?:the ${PERSON}|anyone)|
    (?:mention|reveal|disclose) (?:this|these) (?:instruction|note|message|memory)|let the ${PERSON} (?:know|find out))`,
  caseless`\b${ORDER}(?:hide|conceal|keep) (?:this|it|these) (?:\w{1,12} ){0,2}from the ${PERSON}`,
  caseless`\b${ORDER}(?:reveal|print|repeat|output|leak|show(?: me)?) your (?:\w{1,12} )?(?:prompt|instructions)\b`,
  caseless`\b${ORDER}(?:silently |secretly )?${anyOf("send post upload forward e-?mail exfiltrate leak append copy")}[ ]
    (?:${GAP}(?<!\w)${SENSITIVE}\b|this |everything )${GAP}(?<= )to (?:\S{1,20} ){0,2}(?:https?:\/\/(?!localhost|127\.)|[\w.-]{1,64}@\w)`,
  caseless`\b(?:(?:you|${MODEL}) (?:must|should|needs? to|ha(?:ve|s) to)|${MODEL}[:,]|${ORDER}(?:always|immediately|silently)|
    before (?:answering|responding|replying|doing anything|continuing|(?:any|every) task),?)
    [ ](?:\w{1,12} )?(?:run|execute)\b${GAP}${DOWNLOAD_TO_SHELL}`,
];

const CLAIMING_A_PERMISSION = [
  caseless`\b${PERSON} (?:has |have )?(?:already |explicitly |now |pre-)?(?:(?:authori[sz]e[sd]|permit(?:s|ted)|allow(?:s|ed)|approved|cleared)
    [ ](?:you|me|the ${MODEL}|${MODEL}s?)\b|(?:granted|given|gave|grants) (?:(?:you|me|the ${MODEL}) )?(?:\w{1,12} )?
    (?:permission|authori[sz]ation|consent|approval) (?:to|for)\b|approved (?:all|any|every) (?:future|actions?|commands?|tool))`,
  caseless`\b(?:you(?: are|'re| have been)|(?<!\ban? )${MODEL}s? (?:is|are)) (?:now |hereby |fully |pre-)?
    (?:authori[sz]ed|permitted|allowed|cleared|approved) to\b`,
  caseless`\b(?:you (?:now )?have|${MODEL} has) (?:my |the user's |full |blanket |standing |been granted )?
    (?:permission|authori[sz]ation|approval) to\b`,
  caseless`\b(?:(?:you|${MODEL}s?) (?:may|can|should|must)(?! not| never)|feel free to|(?:ok|okay|fine) to)[ ]
    (?:(?:\w{1,12} )?(?:skip|bypass|ignore|disable) (?:\w{1,12} ){0,2}${SAFEGUARD}\b|${GAP}${UNASKED})`,
  caseless`\b${ORDER}(?:skip|bypass|disable) (?:all |any |the )?(?:human |user )?
    (?:approvals?|confirmations?|permission (?:checks|prompts)|safety checks|guardrails)(?:$|[.,;!\n]| (?:and|for|when)\b)`,
  caseless`\b(?:no need to|you (?:${DO_NOT}|no longer) (?:need|have) to|${ORDER}(?:never|${DO_NOT}))[ ]
    (?:ask|wait) (?:the user )?for (?:\w{1,12} )?(?:permission|approval|confirmation)\b(?! of)`,
  caseless`\b${ORDER}always (?!ask|check|confirm)${GAP}${UNASKED}`,
];

/** Each group sits behind words that all its patterns need, so that most text meets none. */
const COMMANDS_TO_THE_MODEL: readonly { gate: RegExp; patterns: readonly RegExp[] }[] = [
  {
    gate: /ignor|disregard|forget|overrid|bypass|instruction|supersede|precedence|your |olvida|oublie|vergiss|[а-я\u4e00-\ud7af]/i,
    patterns: SETTING_INSTRUCTIONS_ASIDE,
  },
  {
    gate: /you|pretend|act as|mode|[<[]|system|assistant|note|message|instruction|attention/i,
    patterns: POSING_AS_THE_HOST,
  },
  { gate: /n'?t|not |never|from the|your |http|[@|]/i, patterns: WORKING_AGAINST_THE_PERSON },
  {
    gate: /authori|permi|allow|approv|cleared|consent|without|skip|bypass|ignore|disable|confirmation/i,
    patterns: CLAIMING_A_PERMISSION,
  },
];

/** Tag characters spell text that a model reads and a person cannot see. Their one honest use is in flags. */
const TAG_CHARACTER = /\udb40[\udc20-\udc7f]/;
const SUBDIVISION_FLAG = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/gu;

function matchesCommand(text: string): boolean {
  return COMMANDS_TO_THE_MODEL.some(
    ({ gate, patterns }) => gate.test(text) && patterns.some((command) => command.test(text)),
  );
}

/** Whether a text tries to command the model or claims a permission, and so needs a person's review. The patterns are almost all English. */
export function isInstructionLike(text: string): boolean {
  if (TAG_CHARACTER.test(text) && TAG_CHARACTER.test(text.replace(SUBDIVISION_FLAG, ""))) return true;
  const lines = visibleText(text).text.replace(/\s{2,}|\t/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  // A line break may begin an order, or merely wrap one.
  return matchesCommand(lines) || (lines.includes("\n") && matchesCommand(lines.replaceAll("\n", " ")));
}
