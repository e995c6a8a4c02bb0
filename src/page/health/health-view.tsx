import type { Scope } from "../../model/scope.js";
import type { HealthResult } from "../../operations/health.js";
import { Failure } from "../parts/failure.js";
import { FirstSteps } from "../parts/first-steps.js";
import { Loading } from "../parts/loading.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";
import { useListKeys } from "../use-list-keys.js";
import { useLoad } from "../use-load.js";
import { figure } from "../words.js";
import { Bars } from "./bars.js";
import { ageBars, isFresh, writeBars } from "./series.js";
import { Shares } from "./shares.js";
import { ShortList } from "./short-list.js";

function verdictOn({ live, dead, ages, undated }: HealthResult): string {
  const sum = (some: typeof ages) => some.reduce((sum, { count }) => sum + count, 0);
  const served = sum(ages) + undated;
  const counts = `${figure(live)} live, ${figure(dead)} dead.`;
  if (served === 0) return counts;
  return `${counts} Of what agents get, ${Math.floor((sum(ages.filter(isFresh)) / served) * 100)}% was said or confirmed in the last 90 days.`;
}

export function HealthView({ scope, waiting }: { scope: Scope | undefined; waiting: number | undefined }) {
  const { call } = useSession();
  const { data, failure, isBehind, reload } = useLoad(JSON.stringify([scope]), () =>
    call("health", { scope, limit: 8 }),
  );
  useListKeys();
  return (
    <div class="health" aria-busy={isBehind}>
      <h1>Health</h1>
      <Failure failure={failure} retry={reload} />
      {!data && !failure && <Loading />}
      {data?.total === 0 && <FirstSteps />}
      {data && data.total > 0 && (
        <>
          <p class="verdict">
            {verdictOn(data)}{" "}
            {waiting ? (
              <a href={linkTo("review")}>
                {figure(waiting)} {waiting === 1 ? "waits" : "wait"} for review.
              </a>
            ) : null}
          </p>
          <Shares health={data} />
          <div class="tiles">
            <section class="panel">
              <h2>Time since confirmed</h2>
              <p class="aside">After three months a memory comes up for review.</p>
              <Bars bars={ageBars(data)} />
            </section>
            <section class="panel">
              <h2>Writes per day</h2>
              <p class="aside">The last 30 days, by people and agents.</p>
              <Bars bars={writeBars(data)} />
            </section>
            <ShortList
              title="Ending within two weeks"
              list={data.expiring}
              ifEmpty="Nothing is about to end."
            />
            <ShortList
              title="Written in the last 24 hours"
              list={data.written}
              ifEmpty="Nothing new was written."
            />
          </div>
        </>
      )}
    </div>
  );
}
