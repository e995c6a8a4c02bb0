import { figure } from "../words.js";
import type { Sitting } from "./sitting.js";

export function Progress({ sitting: { turns, length, skipped, waiting = 0 } }: { sitting: Sitting }) {
  const later = waiting - skipped.length - (length - turns.length);
  const stateOf = (place: number) => {
    if (place >= turns.length) return place === turns.length ? "now" : "";
    return turns[place]?.ids.length ? "done" : "skipped";
  };
  return (
    <div class="progress">
      <p>
        <strong>{turns.length + 1}</strong> of {length}
      </p>
      <div class="ticks" aria-hidden="true">
        {Array.from({ length }, (_, place) => (
          <i class={stateOf(place)} />
        ))}
      </div>
      {later > 0 && <p>{figure(later)} more after these</p>}
    </div>
  );
}
