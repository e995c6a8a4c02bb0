import type { Status } from "../../model/memory.js";
import type { HealthResult } from "../../operations/health.js";
import { linkTo } from "../route.js";
import { figure, STATUS_NAMES } from "../words.js";

/** Live against dead, as one bar whose legend leads to each status. */
export function Shares({ health: { byStatus } }: { health: HealthResult }) {
  const present = (Object.keys(STATUS_NAMES) as Status[]).filter((status) => byStatus[status] > 0);
  return (
    <div class="shares">
      <div class="bar" aria-hidden="true">
        {present.map((status) => (
          <i key={status} class={status} style={{ flexGrow: byStatus[status] }} />
        ))}
      </div>
      <ul>
        {present.map((status) => (
          <li key={status} class={status}>
            <a href={linkTo("browse", { status })}>
              {STATUS_NAMES[status]} <strong>{figure(byStatus[status])}</strong>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
