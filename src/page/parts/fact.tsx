import { useMemo, useState } from "preact/hooks";
import type { Memory } from "../../model/memory.js";
import { shortened } from "../../wording/text.js";
import { differences } from "../review/differences.js";
import { figure } from "../words.js";
import { Text } from "./text.js";

const LONG = 240;
const FOLDED = 900;

/** A held fact is never folded: nobody should approve words that they have not seen. */
export function Fact({
  memory: { fact, status },
  against,
}: {
  memory: Memory;
  against?: string | undefined;
}) {
  const [isOpen, setOpen] = useState(false);
  const folds = fact.length > FOLDED && status !== "pending";
  const shown = folds && !isOpen ? shortened(fact, FOLDED) : fact;
  const runs = useMemo(() => differences(shown, against ?? shown), [shown, against]);
  return (
    <>
      {fact.length > FOLDED && !folds && <p class="aside">All {figure(fact.length)} characters follow.</p>}
      <blockquote class={fact.length > LONG ? "fact long" : "fact"} dir="auto">
        {runs.map(({ text, differs }) =>
          differs ? (
            <mark>
              <Text of={text} />
            </mark>
          ) : (
            <Text of={text} />
          ),
        )}
      </blockquote>
      {folds && (
        <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show less" : `Show all ${figure(fact.length)} characters`}
        </button>
      )}
    </>
  );
}
