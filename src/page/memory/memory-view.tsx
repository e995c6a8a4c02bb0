import { useState } from "preact/hooks";
import type { EraseResult } from "../../operations/erasing/perform.js";
import { Checks } from "../parts/checks.js";
import { Empty } from "../parts/empty.js";
import { Fact } from "../parts/fact.js";
import { Failure } from "../parts/failure.js";
import { Loading } from "../parts/loading.js";
import { StatusBadge } from "../parts/status-badge.js";
import { Warnings } from "../parts/warnings.js";
import { linkTo, linkToMemory } from "../route.js";
import { useSession } from "../session.js";
import { useLoad } from "../use-load.js";
import { Actions } from "./actions.js";
import { Curve } from "./curve.js";
import { Details } from "./details.js";
import { Erased } from "./erased.js";
import { Timeline } from "./timeline.js";

export function MemoryView({ id, changed }: { id: string; changed(): void }) {
  const { call, mayDecide } = useSession();
  const [erasure, setErasure] = useState<EraseResult>();
  const { data, failure, isBehind, reload } = useLoad(id, async () => {
    const [history, curve] = await Promise.all([call("history", { id }), call("curve", { id })]);
    return { history, curve, memory: history.versions.find((version) => version.id === id) };
  });

  if (erasure?.erased.some((gone) => gone.id === id)) return <Erased result={erasure} />;
  if (failure?.code === "not-found") {
    return (
      <Empty title="There is no such memory">
        <p>It may have been erased or pruned, or lie outside what your token sees.</p>
        <a class="button plain" href={linkTo("browse")}>
          Browse the others
        </a>
      </Empty>
    );
  }
  if (!data?.memory) return failure ? <Failure failure={failure} retry={reload} /> : <Loading />;

  const { memory, history, curve } = data;
  return (
    <div class="memory" aria-busy={isBehind}>
      <Failure failure={failure} retry={reload} />
      <header>
        <div class="standing">
          <h1 class="label">Memory</h1>
          <StatusBadge status={memory.status} />
          {memory.pinned && <span class="badge">Pinned</span>}
          {memory.supersededBy && <a href={linkToMemory(memory.supersededBy)}>See what replaced it</a>}
        </div>
        <Fact key={memory.id} memory={memory} />
        <Warnings memory={memory} except={["check-failed"]} />
        <Checks checks={memory.checks} />
        {mayDecide && (
          <Actions
            memory={memory}
            isBehind={isBehind}
            reload={reload}
            changed={changed}
            erased={(result) => {
              setErasure(result);
              changed();
            }}
          />
        )}
      </header>
      <div class="columns">
        <div>
          <section class="panel">
            <h2>Confidence</h2>
            <Curve curve={curve} />
          </section>
          <section class="panel">
            <h2>History</h2>
            <Timeline history={history} id={memory.id} />
          </section>
        </div>
        <section class="details">
          <h2 class="unseen">Details</h2>
          <Details memory={memory} />
        </section>
      </div>
    </div>
  );
}
