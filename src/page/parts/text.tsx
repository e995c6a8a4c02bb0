import { piecesOf, spelt } from "../hidden.js";

/** Stored text. What would be invisible, or would reorder the words around it, is spelt out. */
export function Text({ of }: { of: string }) {
  return (
    <>
      {piecesOf(of).map(({ text, isHidden }) =>
        isHidden ? (
          <span class="hidden-sign" dir="ltr" title="Invisible in the stored text. A model reads it.">
            {spelt(text)}
          </span>
        ) : (
          text
        ),
      )}
    </>
  );
}
