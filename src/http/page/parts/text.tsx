import type { Memory, Status } from "../../../model/memory.js";
import { distance, localTime } from "../../../text/display/values.js";
import { day, hasHidden, piecesOf, type Run, STATUS_NAMES, spelt } from "../words.js";
import { LIKE_AN_ID, Mention } from "./mention.js";

/** Stored text. What would be invisible, or would reorder the words around it, is spelt out. */
export function Text({ of }: { of: string }) {
  return (
    <>
      {piecesOf(of).map(({ text, isHidden }) =>
        isHidden ? (
          <span class="hidden-sign" dir="ltr" title="Invisible in the stored text, but an agent can read it.">
            {spelt(text)}
          </span>
        ) : (
          text
        ),
      )}
    </>
  );
}

/** A message of the store's, in which each memory that it names is a link. */
export function Linked({ of }: { of: string }) {
  return <>{of.split(LIKE_AN_ID).map((part, at) => (at % 2 ? <Mention id={part} /> : <Text of={part} />))}</>;
}

/** Stored text, with the words marked that another text lacks. */
export function Marked({ runs }: { runs: readonly Run[] }) {
  return (
    <>
      {runs.map(({ text, differs }) =>
        differs ? (
          <mark>
            <Text of={text} />
          </mark>
        ) : (
          <Text of={text} />
        ),
      )}
    </>
  );
}

export function When({ at, brief = false }: { at: string; brief?: boolean }) {
  return (
    <time dateTime={at} title={localTime(at)}>
      {brief ? distance(at) : `${day(at)}, ${distance(at)}`}
    </time>
  );
}

export function StatusBadge({ status }: { status: Status }) {
  return <span class={`badge ${status}`}>{STATUS_NAMES[status]}</span>;
}

/** `except` names the codes that the view shows in its own way. */
export function Warnings({ memory, except }: { memory: Memory; except: readonly string[] }) {
  const messages = memory.warnings.filter(({ code }) => !except.includes(code)).map(({ message }) => message);
  if (hasHidden(memory.fact))
    messages.push("It contains invisible characters, which are spelt out above. An agent can read them.");
  return (
    <>
      {messages.map((message) => (
        <p class="note warn">
          <Linked of={message} />
        </p>
      ))}
    </>
  );
}
