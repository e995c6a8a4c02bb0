import { useState } from "preact/hooks";
import { isLearned } from "../../../model/learning.js";
import type { Memory } from "../../../model/memory.js";
import type { EraseResult } from "../../../operations/erase/perform.js";
import { useSession } from "../api.js";
import { useLoad } from "../hooks.js";
import { Action } from "../parts/controls.js";
import { Checks, Fact, FieldList } from "../parts/memory.js";
import { Empty, Failure, Loading } from "../parts/states.js";
import { StatusBadge, Text, Warnings, When } from "../parts/text.js";
import { whyNotChange } from "../rights.js";
import { linkTo, linkToMemory } from "../route.js";
import { capitalised, scopeName, speakerOf } from "../words.js";
import { Actions } from "./actions.js";
import { Curve } from "./curve.js";
import { useDraft } from "./draft.js";
import { Erased } from "./erase.js";
import { Grounds } from "./grounds.js";
import { Timeline } from "./timeline.js";

function Details({ memory }: { memory: Memory }) {
  const { scopes } = useSession();
  const { quote: _shownAbove, ...rest } = memory.metadata;
  const metadata = isLearned(memory) ? rest : memory.metadata;
  const when = (at: string | null) => (at ? <When at={at} /> : "Never");
  return (
    <FieldList
      of={{
        Source: memory.source,
        "Said by": speakerOf(memory),
        Project: scopeName(memory.scope, scopes),
        Kind: `${capitalised(memory.kind)}${memory.tier === "session" ? ", a working note" : ""}`,
        Key: memory.key,
        Subject: memory.subject,
        Recorded: when(memory.createdAt),
        Confirmed: memory.confirmedAt ? when(memory.confirmedAt) : "No date",
        "Last used": when(memory.lastUsedAt),
        Expires: when(memory.expiresAt),
        "Recheck on": memory.recheckOn.join(", "),
        Metadata: Object.keys(metadata).length > 0 && JSON.stringify(metadata),
        Id: memory.id,
      }}
    />
  );
}

export function MemoryView({ id, changed }: { id: string; changed(): void }) {
  const session = useSession();
  const { call } = session;
  const [erasure, setErasure] = useState<EraseResult>();
  const { data, failure, isBehind, reload } = useLoad(id, async () => {
    const [history, curve] = await Promise.all([call("history", { id }), call("curve", { id })]);
    return { history, curve, memory: history.versions.find((version) => version.id === id) };
  });
  // While another is on its way, the one that is shown keeps its own draft.
  const draft = useDraft(data?.memory?.id ?? id);

  if (erasure?.erased.some((gone) => gone.id === id)) return <Erased result={erasure} />;
  if (failure?.code === "not-found") {
    return (
      <Empty title="There is no such memory">
        <p>It may have been erased or pruned, or your token may not see it.</p>
        {draft.text !== undefined && (
          <>
            <p>Your edit of it was not saved:</p>
            <blockquote class="fact long" dir="auto">
              <Text of={draft.text} />
            </blockquote>
            <Action choice={{ label: "discard it" }} act={() => draft.drop()} />
          </>
        )}
        <a class="button plain" href={linkTo("browse")}>
          Browse the others
        </a>
      </Empty>
    );
  }
  if (!data?.memory) return failure ? <Failure failure={failure} retry={reload} /> : <Loading />;

  const { memory, history, curve } = data;
  const whyNot = whyNotChange(session, memory);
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
        {whyNot && session.mayDecide && <p class="note neutral">{whyNot}</p>}
        {!whyNot && (
          <Actions
            memory={memory}
            versions={history.versions}
            draft={draft}
            isBehind={isBehind}
            reload={reload}
            changed={changed}
            erased={(result) => {
              draft.drop(result.erased.map((gone) => gone.id));
              setErasure(result);
              changed();
            }}
          />
        )}
      </header>
      <div class="columns">
        <div>
          <Grounds memory={memory} versions={history.versions} />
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
