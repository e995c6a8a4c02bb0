import type { HealthResult } from "../../operations/health.js";
import { linkTo } from "../route.js";
import { figure } from "../words.js";
import { isFresh } from "./series.js";

export function Figures({
  health: { live, dead, ages, undated },
  waiting,
}: {
  health: HealthResult;
  waiting: number | undefined;
}) {
  const sum = (some: typeof ages) => some.reduce((sum, { count }) => sum + count, 0);
  const served = sum(ages) + undated;
  return (
    <dl class="figures">
      <div>
        <dt>live</dt>
        <dd>{figure(live)}</dd>
      </div>
      <div>
        <dt>ended or retired</dt>
        <dd>{figure(dead)}</dd>
      </div>
      {served > 0 && (
        <div>
          <dt>confirmed within 90 days</dt>
          <dd>{Math.floor((sum(ages.filter(isFresh)) * 100) / served)}%</dd>
        </div>
      )}
      {waiting !== undefined && (
        <div>
          <dt>
            <a href={linkTo("review")}>waiting for review</a>
          </dt>
          <dd>{figure(waiting)}</dd>
        </div>
      )}
    </dl>
  );
}
