import { LIKELY_STALE, LOW_CONFIDENCE } from "../../model/confidence.js";

export function Confidence({ value }: { value: number }) {
  const tone = value <= LIKELY_STALE ? "bad" : value <= LOW_CONFIDENCE ? "warn" : "good";
  return (
    <span class={`confidence ${tone}`} title="Confidence">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <circle
          cx="8"
          cy="8"
          r="6"
          pathLength={1}
          stroke-dasharray={`${value} 1`}
          transform="rotate(-90 8 8)"
        />
      </svg>
      <span class="unseen">confidence </span>
      {value.toFixed(2)}
    </span>
  );
}
