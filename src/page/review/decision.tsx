import { useState } from "preact/hooks";
import type { ReviewItem } from "../../model/review.js";
import { choicesFor, EDIT, isEditable, SKIP } from "../../wording/choices.js";
import { Action } from "../parts/action.js";
import { Editor } from "../parts/editor.js";
import { useSession } from "../session.js";
import { useSeen } from "../use-seen.js";
import type { Sitting } from "./sitting.js";

/** Where agreeing is no safer than disagreeing, it gets no more weight than the others. */
const DOUBTFUL = ["check-failed", "pending", "conflict"];

/** The buttons for one card. Each card gets new ones, which wait until it has been seen. */
export function Decision({ sitting, item }: { sitting: Sitting; item: ReviewItem }) {
  const { mayDecide, readOnly } = useSession();
  const [edits, setEdits] = useState(false);
  const waits = !useSeen(item.memory.id) || sitting.busy;

  if (edits) {
    const cancel = () => {
      setEdits(false);
      document.querySelector<HTMLElement>(".card")?.focus();
    };
    return (
      <Editor
        memory={item.memory}
        busy={sitting.busy}
        save={(fact) => sitting.correct(item, fact)}
        cancel={cancel}
      />
    );
  }

  return (
    <div class="decision">
      {mayDecide ? (
        choicesFor(item).map((choice, index) => (
          <Action
            key={choice.key}
            choice={choice}
            look={index === 0 && !DOUBTFUL.includes(item.reasons[0] ?? "") ? "primary" : "plain"}
            waits={waits}
            act={() => sitting.decide(item, choice)}
          />
        ))
      ) : (
        <p class="aside">
          {readOnly ? "This token is read-only." : "This is an agent's token."} Deciding takes a person's
          token that may write.
        </p>
      )}
      <span class="lesser">
        {mayDecide && isEditable(item.memory) && (
          <Action choice={EDIT} look="quiet" waits={waits} act={() => setEdits(true)} />
        )}
        <Action choice={SKIP} look="quiet" waits={sitting.busy} act={() => sitting.skip(item)} />
      </span>
    </div>
  );
}
