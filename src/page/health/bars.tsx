import { figure } from "../words.js";

const HEIGHT = 120;
const TOP = 22;

export interface Bar {
  /** What it stands for, in full. */
  name: string;
  /** What is written under it, if anything. */
  label?: string | undefined;
  count: number;
  tone: string;
  showsCount: boolean;
}

export function Bars({ bars }: { bars: readonly Bar[] }) {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  const slot = 100 / bars.length;
  const told = ({ name, count }: Bar) => `${name}: ${figure(count)}`;
  return (
    <svg class="bars" height={TOP + HEIGHT + 26} role="img" aria-label={bars.map(told).join(". ")}>
      {bars.map((bar, place) => {
        const height = bar.count && Math.max(2, (bar.count / most) * HEIGHT);
        const middle = `${(place + 0.5) * slot}%`;
        return (
          <g key={bar.name} class={bar.tone}>
            <title>{told(bar)}</title>
            <rect
              x={`${(place + 0.16) * slot}%`}
              width={`${0.68 * slot}%`}
              y={TOP + HEIGHT - height}
              height={height}
              rx="2"
            />
            {bar.showsCount && (
              <text class="strong" x={middle} y={TOP + HEIGHT - height - 7} text-anchor="middle">
                {figure(bar.count)}
              </text>
            )}
            <text x={middle} y={TOP + HEIGHT + 20} text-anchor="middle">
              {bar.label}
            </text>
          </g>
        );
      })}
      <line class="grid" x2="100%" y1={TOP + HEIGHT} y2={TOP + HEIGHT} />
    </svg>
  );
}
