import { useState } from "preact/hooks";
import { REPAIRED } from "../../../model/bookkeeping.js";
import type { DigestResult } from "../../../operations/review/digest.js";
import type { Step } from "../../../text/display/review.js";
import { useSession } from "../api.js";
import { useLoad } from "../hooks.js";
import { Action } from "../parts/controls.js";
import { Failure } from "../parts/states.js";
import { Marked, Text, When } from "../parts/text.js";
import { whyNotChange } from "../rights.js";
import { linkToMemory } from "../route.js";
import { differences, figure } from "../words.js";
import type { Sitting } from "./sitting.js";

const AT_FIRST = 5;
const AT_MOST = 200;

type Settling = DigestResult["settled"]["items"][number];

function whatHappened({ memory: { status }, actor, reason }: Settling): string {
  if (reason?.startsWith(REPAIRED)) return "Repaired from the files";
  const verb = { live: "Confirmed", superseded: "Corrected", archived: "Archived" }[status as string];
  return `${verb ?? "Retired"} by ${actor === "agent" && status !== "archived" ? "an agent" : "the store"}`;
}

function Row({ one, sitting, waits }: { one: Settling; sitting: Sitting; waits: boolean }) {
  const { memory, replacement, reason, at } = one;
  const { id, fact } = memory;
  // A confirmation has replaced the lines that were in doubt, so it can only be overruled.
  const [label, outcome, step]: [string, string, Step] =
    memory.status === "live"
      ? ["not true", "forgotten", { verb: "forget", id, reason: "in review" }]
      : ["take it back", "restored", { verb: "restore", id }];
  return (
    <li>
      <div>
        <a class="words" dir="auto" href={linkToMemory((replacement ?? memory).id)}>
          <Marked runs={differences(replacement?.fact ?? fact, fact)} />
        </a>
        {replacement && (
          <p class="aside">
            Was:{" "}
            <bdi>
              <Marked runs={differences(fact, replacement.fact)} />
            </bdi>
          </p>
        )}
        <p class="aside">
          <strong>{whatHappened(one)}</strong> <When at={at} brief />:{" "}
          <bdi>
            <Text of={reason?.replace(REPAIRED, "") ?? `from ${(replacement ?? memory).source}`} />
          </bdi>
        </p>
      </div>
      {!whyNotChange(useSession(), memory) && (
        <Action choice={{ label }} waits={waits} act={() => sitting.overrule(step, outcome, fact)} />
      )}
    </li>
  );
}

/** What needed nobody in the last week. It asks for no answer, so it has no keys. */
export function Settled({ sitting }: { sitting: Sitting }) {
  const { call } = useSession();
  const { scope, turns, busy } = sitting;
  const [limit, setLimit] = useState(AT_FIRST);
  const overruled = turns.filter(({ card }) => card.length === 0).length;
  const { data, failure, isBehind, reload } = useLoad(
    JSON.stringify([scope, limit, overruled]),
    async () => (await call("digest", { since: "7d", scope, withWider: true, limit })).settled,
  );
  if (!data?.total) return sitting.failure ? null : <Failure failure={failure} retry={reload} />;
  const more = Math.min(data.total, AT_MOST) - data.items.length;
  return (
    <section class="settled" aria-labelledby="settled">
      <h2 id="settled">
        Settled without you <span class="aside">{figure(data.total)} in the last 7 days</span>
      </h2>
      <ul>
        {data.items.map((one) => (
          <Row key={one.memory.id} one={one} sitting={sitting} waits={busy || isBehind} />
        ))}
      </ul>
      {more > 0 && (
        <Action choice={{ label: `show ${more} more` }} look="quiet" act={() => setLimit(AT_MOST)} />
      )}
    </section>
  );
}
