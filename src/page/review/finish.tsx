import { useLayoutEffect, useRef } from "preact/hooks";
import { countIn } from "../../util/maps.js";
import { counted } from "../../wording/text.js";
import { Action } from "../parts/action.js";
import { linkTo } from "../route.js";
import { figure } from "../words.js";
import type { Sitting } from "./sitting.js";

export function Finish({ sitting }: { sitting: Sitting }) {
  const { turns, skipped, waiting = 0 } = sitting;
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  const decided = turns.length - skipped.length;
  const tally = new Map<string, number>();
  for (const { outcome } of turns) countIn(tally, outcome);
  const title =
    waiting > 0 ? "That will do for now" : decided > 0 ? "All caught up" : "Nothing waits for review";

  return (
    <div class="finish">
      <svg viewBox="0 0 72 72" aria-hidden="true">
        <circle cx="36" cy="36" r="35" />
        <path d="M23 37l9 9 17-19" pathLength={1} />
      </svg>
      <h2 ref={heading} tabIndex={-1}>
        {title}
      </h2>
      <p>
        {decided > 0 && `${counted(decided, "decision")} made. `}
        {waiting > 0
          ? `${figure(waiting)} left to review.`
          : "A memory comes here when it is held, disputed, fails a check or grows old. A look once a week is enough."}
      </p>
      {tally.size > 0 && (
        <ul class="tally">
          {[...tally]
            .sort(([, a], [, b]) => b - a)
            .map(([outcome, count]) => (
              <li key={outcome}>
                <strong>{count}</strong> {outcome}
              </li>
            ))}
        </ul>
      )}
      <div class="buttons">
        {waiting > 0 && (
          <Action
            choice={{ key: "c", label: waiting > skipped.length ? "carry on" : "go through the skipped" }}
            look="primary"
            waits={sitting.busy}
            act={() => sitting.carryOn()}
          />
        )}
        <a class="button plain" href={linkTo("health")}>
          See the store's health
        </a>
      </div>
    </div>
  );
}
