import { Fragment } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { UNREACHABLE } from "../api.js";
import { Failure } from "../parts/failure.js";
import { FirstSteps } from "../parts/first-steps.js";
import { LastStep } from "../parts/last-step.js";
import { Loading } from "../parts/loading.js";
import { useSession } from "../session.js";
import { useReturn } from "../use-load.js";
import { Card } from "./card.js";
import { Decision } from "./decision.js";
import { Finish } from "./finish.js";
import { Progress } from "./progress.js";
import { faceOf, type Sitting } from "./sitting.js";

export function ReviewView({ sitting }: { sitting: Sitting }) {
  const { scopes } = useSession();
  const { item, failure, waiting, turns } = sitting;
  const last = turns.at(-1);
  const refresh = () => sitting.refresh();
  useLayoutEffect(() => void (waiting !== undefined && refresh()), []);
  useReturn(refresh);

  function withoutCard() {
    if (failure && failure.code !== "stale") return null;
    if (waiting === undefined) return <Loading />;
    return scopes.length === 0 && !last ? <FirstSteps /> : <Finish sitting={sitting} />;
  }

  return (
    <div class="review">
      <h1 class="unseen">Review</h1>
      {item && <Progress sitting={sitting} />}
      <Failure failure={failure} retry={!item || failure?.code === UNREACHABLE ? refresh : undefined} />
      {item ? (
        <Fragment key={faceOf(item)}>
          <Card item={item} />
          <Decision sitting={sitting} item={item} />
        </Fragment>
      ) : (
        withoutCard()
      )}
      {last && (
        <LastStep
          label={last.label}
          fact={last.memory.fact}
          busy={sitting.busy}
          undo={() => sitting.undo()}
        />
      )}
    </div>
  );
}
