import { LOW_CONFIDENCE } from "../../../model/ageing.js";
import type { CurveResult } from "../../../operations/read/browse.js";
import { day } from "../words.js";

const HEIGHT = 150;
const TOP = 24;

interface Point {
  time: number;
  confidence: number;
}

const y = (confidence: number) => TOP + (1 - confidence) * HEIGHT;

/** What the line does from today on, in words. */
function outlook(future: readonly Point[]): string {
  const [first, last] = [future[0], future.at(-1)];
  if (!first || !last || first === last) return "";
  const on = (time: number) => day(new Date(time).toISOString());
  if (first.confidence === last.confidence) return "It does not fall with age.";
  if (last.confidence > LOW_CONFIDENCE) return `It expires on ${on(last.time)}.`;
  if (first.confidence <= LOW_CONFIDENCE)
    return "Until someone confirms it, agents get it with a warning of low confidence.";
  const share = (first.confidence - LOW_CONFIDENCE) / (first.confidence - last.confidence);
  return `Unless it is confirmed, agents get it with a warning of low confidence from ${on(first.time + share * (last.time - first.time))}.`;
}

export function Curve({ curve }: { curve: CurveResult }) {
  const now = Date.parse(curve.now);
  const points = curve.points.map((point) => ({ ...point, time: Date.parse(point.at) }));
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first.time === last.time)
    return <p class="aside">It was never live, so there is no curve.</p>;

  const x = (time: number) => ((time - first.time) / (last.time - first.time)) * 100;
  const line = (part: Point[]) => part.map(({ time, confidence }) => `${x(time)},${y(confidence)}`).join(" ");
  const past = points.filter(({ time }) => time <= now);
  const today = last.time > now ? past.at(-1) : undefined;
  const future = today ? [today, ...points.slice(past.length)] : [];
  const marks = points.filter(({ confirmed }) => confirmed);
  const floor = (point: Point = first) => ({ time: point.time, confidence: 0 });
  const described = marks.map(({ at, confidence }) => `${confidence.toFixed(2)} on ${day(at)}`).join(", ");

  return (
    <figure class="curve">
      <svg
        height={y(0) + 26}
        role="img"
        aria-label={`Confidence over time. Said or confirmed: ${described || "never"}.`}
      >
        {[0, LOW_CONFIDENCE, 1].map((level) => (
          <g key={level}>
            <line class="grid" x2="100%" y1={y(level)} y2={y(level)} />
            <text x="-10" y={y(level) + 4} text-anchor="end">
              {level}
            </text>
          </g>
        ))}
        <svg viewBox={`0 0 100 ${y(0)}`} height={y(0)} preserveAspectRatio="none" aria-hidden="true">
          <polygon class="area" points={line([floor(), ...past, floor(past.at(-1))])} />
          <polyline class="past" points={line(past)} />
          <polyline class="future" points={line(future)} />
        </svg>
        {today && (
          <>
            <line class="today" x1={`${x(now)}%`} x2={`${x(now)}%`} y1={TOP - 4} y2={y(0)} />
            <text
              class="strong"
              x={`${x(now)}%`}
              y={TOP - 10}
              text-anchor={x(now) < 12 ? "start" : x(now) > 88 ? "end" : "middle"}
            >
              Today, {today.confidence.toFixed(2)}
            </text>
          </>
        )}
        {marks.map(({ at, time, confidence }) => (
          <circle key={at} cx={`${x(time)}%`} cy={y(confidence)} r="4.5">
            <title>{`${day(at)}: ${confidence.toFixed(2)}`}</title>
          </circle>
        ))}
        <text y={y(0) + 20}>{day(first.at)}</text>
        <text x="100%" y={y(0) + 20} text-anchor="end">
          {day(last.at)}
        </text>
      </svg>
      <figcaption class="aside">Dots are confirmations. {outlook(future)}</figcaption>
    </figure>
  );
}
