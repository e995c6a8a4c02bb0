import { anyOf, pattern } from "../screen/patterns.js";

/** Stands where a block or a long quotation was cut out. It is Unicode's own sign for an embedded object. */
export const CUT = "\ufffc";

/** A fence that is never closed runs to the end. */
const FENCED = /(`{3,10}|~{3,10}|"{3})[\s\S]*?(?:\1|$)/g;
const TAGGED = /<([a-z][\w-]{0,40})(?: [^<>]{0,500})?>/gi;
const WRAPPER = /^(?:pasted|system-reminder|document$|file$)/i;
const QUOTED = /["“«][^"“”«»]*["”»]|(?<!\S)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}['’](?!\w)/g;
/** Five words or more are somebody's statement. Fewer are a name or a value. */
const FIVE_WORDS = /^\S+(?:\s+\S+){4}/;

/** A tag wraps something if it is closed, opens its line or is a host's own. `feat/<ticket-id>` wraps nothing. */
function withoutTagged(text: string): string {
  const closings = new Map([...text.matchAll(/<\/([\w-]{1,41})>/g)].map((end) => [end[1], end.index]));
  let kept = "";
  let from = 0;
  for (const { 0: tag, 1: name = "", index } of text.matchAll(TAGGED)) {
    if (index < from) continue;
    const isClosed = (closings.get(name) ?? -1) > index;
    const isOnItsOwnLine = (text[index - 1] ?? "\n") === "\n" && text[index + tag.length] === "\n";
    if (!isClosed && !isOnItsOwnLine && !WRAPPER.test(name)) continue;
    kept += text.slice(from, index) + (WRAPPER.test(name) ? `\n${CUT}\n` : CUT);
    from = isClosed ? text.indexOf(`</${name}>`, index) + name.length + 3 : text.length;
  }
  return kept + text.slice(from);
}

function cutQuotation(quoted: string): string {
  if (!FIVE_WORDS.test(quoted)) return quoted;
  return /[.!?]/.test(quoted.at(-2) ?? "") ? `${CUT}.` : CUT;
}

/** The turn with `CUT` in place of all that is fenced, tagged or quoted. */
export function withBlocksCut(turn: string): string {
  const unfenced = turn
    .replace(/\r\n?/g, "\n")
    .replace(FENCED, (block) => (block.includes("\n") ? `\n${CUT}\n` : CUT));
  return withoutTagged(unfenced).replace(QUOTED, cutQuotation);
}

/** A quotation, code, a comment, a shell's prompt, a table or a log. */
export const NOT_PROSE = /^(?: {4}|\t|\s*(?:[>|]|\/\/|\/\*|\$ |\+|@@|\[?\d{4}-\d\d-\d\d[T ]\d))/;

/** With such a line begins a document, a mail, a chat log or a host's summary, and nothing marks its end. */
export const OPENS_A_DOCUMENT = pattern("i")`^(?:
  #{1,6} \S|diff --git |-{2,20} ?(?:forwarded|original|begin|content from)|begin forwarded|(?:from|subject|assistant|system): 
  |dear \w|\[\d\d?:\d\d|[\w .-]{1,30} \[?\d\d?:\d\d ?[ap]m\]?$
  |this session is being continued|another language model started|\[?(?:conversation summary|summary of )
)`;

/** What comes after such words is the thing that they speak of. */
export const INTRODUCES = pattern("i")`\b${anyOf(`
  says? said wrote writes reads sent replied posted output logs? error page e-?mail mail message article readme docs
  here(?:['’]s|~is|~are) summari[sz]e summary translate review look~at pasted? copied found~this according~to
`)}\b[^:]{0,80}:(?:\s|$)`;

/** The same with no colon: "See the mail below." */
export const POINTS_BELOW = pattern("i")`\b(?:
  (?:text|e-?mail|mail|message|article|page|thread|notes|document|readme) below
  |(?:summari[sz]e|translate|proofread|pasting|pasted|copied) (?:this|these|the following)
)\b`;
