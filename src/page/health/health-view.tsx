import type { Scope } from "../../model/scope.js";
import { Failure } from "../parts/failure.js";
import { FirstSteps } from "../parts/first-steps.js";
import { Loading } from "../parts/loading.js";
import { useSession } from "../session.js";
import { useListKeys } from "../use-list-keys.js";
import { useLoad } from "../use-load.js";
import { Bars } from "./bars.js";
import { Figures } from "./figures.js";
import { ageBars, writeBars } from "./series.js";
import { Shares } from "./shares.js";
import { ShortList } from "./short-list.js";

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
          <Figures health={data} waiting={waiting} />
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
