import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Check } from "../../../model/check.js";
import { StilltrueError } from "../../../model/errors.js";
import type { Memory } from "../../../model/memory.js";
import { type Choice, EDIT, isEditable, othersInWords, SKIP, TAKE } from "../../../text/display/review.js";
import { counted, shortened } from "../../../text/display/values.js";
import { countIn } from "../../../util/collections.js";
import { UNREACHABLE, useSession } from "../api.js";
import { useReturn, useSeen } from "../hooks.js";
import { useDraft } from "../memory/draft.js";
import { Action, Editor } from "../parts/controls.js";
import { Failure, FirstSteps, LastStep, Loading } from "../parts/states.js";
import { Text } from "../parts/text.js";
import { whyEmpty, whyNotChange } from "../rights.js";
import { linkTo, linkToMemory, refine } from "../route.js";
import { figure } from "../words.js";
import { Card, CommitCard, useFocusOnArrival } from "./card.js";
import { checksDraft, choicesOf, faceOf, type Items, needsChecksMended } from "./cards.js";
import { CheckEditor } from "./checks.js";
import { Settled } from "./settled.js";
import type { Sitting } from "./sitting.js";

/** Where agreeing is no safer than disagreeing, it gets no more weight than the others. */
const DOUBTFUL = ["check-failed", "evidence-changed", "pending", "conflict"];

const ONE_BY_ONE = { key: "x", label: "one by one" };

/** What stays in view under the card: a failure, the buttons, and the way back. */
function Footer({ sitting, children }: { sitting: Sitting; children?: ComponentChildren }) {
  const { items, failure, busy, turns } = sitting;
  const last = turns.at(-1);
  const mayRetry = !items || sitting.isCutOff;
  return (
    <footer class="deciding">
      {busy && <Waiting />}
      <Failure failure={failure} retry={mayRetry ? () => sitting.refresh() : undefined} />
      {children}
      {last && <LastStep label={last.label} fact={last.fact} busy={busy} undo={() => sitting.undo()} />}
    </footer>
  );
}

/** Most answers come at once, and need no word. */
function Waiting() {
  const isLong = useSeen("waiting", 1000);
  return isLong ? (
    <p class="note neutral" role="status">
      Waiting for the server…
    </p>
  ) : null;
}

/** What stands between an editor's box and its buttons. */
function refusalOf({ failure, busy }: Sitting, editTarget?: Memory): ComponentChildren {
  if (busy) return <Waiting />;
  if (!failure && !editTarget) return undefined;
  const told =
    failure?.code === UNREACHABLE
      ? "The server does not answer, so this may not be saved. Your text is kept: try again."
      : `Nothing was saved. ${failure?.message}`;
  return (
    <>
      <Failure failure={failure && new StilltrueError("failed", told)} />
      {editTarget && (
        <p class="note warn" role="status">
          This card has changed elsewhere. Your text is kept.{" "}
          {isEditable(editTarget) ? "Saving replaces " : "To save it, first restore "}
          <a href={linkToMemory(editTarget.id)}>
            <q dir="auto">
              <Text of={shortened(editTarget.fact, 300)} />
            </q>
          </a>
        </p>
      )}
    </>
  );
}

/** One card with its buttons. Each card gets new ones, which wait until it has been seen. */
function Decision({ sitting, items }: { sitting: Sitting; items: Items }) {
  const session = useSession();
  const [item] = items;
  const { memory, related, reasons, suggestion } = item;
  const { busy } = sitting;
  const [words, checks] = [useDraft(memory.id), useDraft(checksDraft(memory.id))];
  const waits = !useSeen(memory.id) || busy;
  const isOne = items.length === 1;
  useLayoutEffect(() => {
    if (!busy) sitting.seen = faceOf(items);
  }, [busy]);

  function cancel(): void {
    words.drop();
    checks.drop();
    sitting.failure = undefined;
    void sitting.refresh();
    document.querySelector<HTMLElement>(".card")?.focus();
  }

  function confirmWith(given: Check[]): void {
    const label = `still true, check ${given.length > 0 ? "updated" : "dropped"}`;
    const steps = [{ verb: "confirm", id: memory.id, checks: given } as const];
    void sitting.decide(items, { key: "y", label, steps }, () => checks.drop());
  }

  function editor(): ComponentChildren {
    const { editTarget } = sitting;
    const shared = { busy, cancel };
    if (checks.text !== undefined)
      return (
        <CheckEditor
          {...shared}
          memory={memory}
          draft={checks}
          refusal={refusalOf(sitting)}
          save={confirmWith}
        />
      );
    if (words.text === undefined) return undefined;
    const save = (fact: string) => sitting.correct(items, fact, () => words.drop());
    return (
      <Editor
        {...shared}
        memory={editTarget ?? memory}
        draft={words}
        refusal={refusalOf(sitting, editTarget)}
        save={save}
      />
    );
  }

  const open = session.mayDecide && isOne && editor();
  const whyNotOf = ({ steps }: Choice) =>
    [memory, ...related]
      .map((one) => steps.some(({ id }) => id === one.id) && whyNotChange(session, one))
      .find(Boolean);
  const choices = session.mayDecide ? choicesOf(items) : [];
  const whyNot = choices.map(whyNotOf).find(Boolean);
  const isPrimary = ({ key }: Choice) => key === (DOUBTFUL.includes(reasons[0] ?? "") ? TAKE.key : "y");

  return (
    <>
      {isOne ? <Card item={item} editor={open} /> : <CommitCard items={items} />}
      {!open && (
        <Footer sitting={sitting}>
          {whyNot && <p class="note neutral">{whyNot}</p>}
          <div class="decision">
            {choices
              .filter((choice) => !whyNotOf(choice))
              .map((choice) => (
                <Action
                  key={choice.label}
                  choice={choice}
                  look={isPrimary(choice) ? "primary" : "plain"}
                  waits={waits}
                  act={() =>
                    isOne && needsChecksMended(item, choice)
                      ? checks.keep("{}")
                      : sitting.decide(items, choice)
                  }
                />
              ))}
            <span class="lesser">
              {!isOne && (
                <Action choice={ONE_BY_ONE} look="quiet" waits={busy} act={() => sitting.split(items)} />
              )}
              {isOne && session.mayDecide && isEditable(memory) && (
                <Action
                  choice={EDIT}
                  look="quiet"
                  waits={waits}
                  act={() => words.keep((suggestion ?? memory).fact)}
                />
              )}
              <Action choice={SKIP} look="quiet" waits={busy} act={() => sitting.skip(items)} />
            </span>
          </div>
        </Footer>
      )}
    </>
  );
}

function Finish({ sitting }: { sitting: Sitting }) {
  const { turns, skipped, others, waiting = 0 } = sitting;
  const heading = useFocusOnArrival<HTMLHeadingElement>();
  const decided = turns.filter(({ done }) => done.length > 0).length;
  const tally = new Map<string, number>();
  for (const { outcome } of turns.flatMap(({ done }) => done)) countIn(tally, outcome);
  if (skipped.size > 0) tally.set("skipped", skipped.size);
  const title =
    waiting > 0
      ? "That will do for now"
      : decided > 0
        ? "All caught up"
        : `Nothing waits for ${others > 0 ? "you" : "review"}`;

  return (
    <div class="finish">
      <svg viewBox="0 0 72 72" aria-hidden="true">
        <circle cx="36" cy="36" r="35" />
        <path d="M23 37l9 9 17-19" pathLength={1} />
      </svg>
      <h2 ref={heading} tabIndex={-1}>
        {title}
      </h2>
      <p>
        {decided > 0 && `${counted(decided, "decision")} made. `}
        {waiting > 0
          ? `${figure(waiting)} left to review.`
          : "A memory appears here when only you can decide on it. A look once a week is enough."}
      </p>
      {others > 0 && <p>{othersInWords(others)}</p>}
      {tally.size > 0 && (
        <ul class="tally">
          {[...tally]
            .sort(([, a], [, b]) => b - a)
            .map(([outcome, count]) => (
              <li key={outcome}>
                <strong>{count}</strong> {outcome}
              </li>
            ))}
        </ul>
      )}
      <div class="buttons">
        {waiting > 0 && (
          <Action
            choice={{ key: "c", label: sitting.ahead > 0 ? "carry on" : "go through the skipped cards" }}
            look="primary"
            waits={sitting.busy}
            act={() => sitting.carryOn()}
          />
        )}
        {waiting === 0 && others > 0 && (
          <Action
            choice={{ key: "a", label: "go through those too" }}
            waits={sitting.busy}
            act={() => sitting.widen()}
          />
        )}
        <a class="button plain" href={linkTo("health")}>
          See the store's health
        </a>
      </div>
    </div>
  );
}

function Progress({ sitting: { turns, length, ahead } }: { sitting: Sitting }) {
  const later = ahead - (length - turns.length);
  const stateOf = (place: number) => {
    if (place >= turns.length) return place === turns.length ? "now" : "";
    return turns[place]?.done.length ? "done" : "skipped";
  };
  return (
    <div class="progress">
      <p>
        <strong>{turns.length + 1}</strong> of {length}
      </p>
      <div class="ticks" aria-hidden="true">
        {Array.from({ length }, (_, place) => (
          <i class={stateOf(place)} />
        ))}
      </div>
      {later > 0 && <p>{figure(later)} more after these</p>}
    </div>
  );
}

/** Why the memory that the address names has no card. */
function Absent({ memory }: { memory: Memory }) {
  const session = useSession();
  return (
    <p class="note neutral" role="status">
      {(session.mayDecide && whyNotChange(session, memory)) || "That memory is not in the review queue."}{" "}
      <a href={linkToMemory(memory.id)}>See its page</a>
    </p>
  );
}

/** `id` names the memory whose card comes first. */
export function ReviewView({ sitting, id }: { sitting: Sitting; id: string }) {
  const session = useSession();
  const { items, failure, waiting, turns, notices, absent, busy } = sitting;
  const refresh = () => sitting.refresh();
  useLayoutEffect(() => void (!id && waiting !== undefined && refresh()), []);
  useLayoutEffect(() => void (id && sitting.open(id)), [id]);
  useLayoutEffect(() => {
    if (id && !sitting.busy && sitting.named !== id) refine({ id: undefined });
  });
  useReturn(refresh);

  function withoutCard() {
    if (sitting.isCutOff || (failure && waiting === undefined) || whyEmpty(session)) return null;
    if (waiting === undefined || (busy && id)) return <Loading />;
    return session.scopes.length === 0 && turns.length === 0 ? <FirstSteps /> : <Finish sitting={sitting} />;
  }

  return (
    <div class="review">
      <h1 class="unseen">Review</h1>
      <div>
        {items && <Progress sitting={sitting} />}
        {absent && <Absent memory={absent} />}
        {notices.map((notice) => (
          <p key={notice} class="note warn" role="alert">
            <Text of={notice} />
          </p>
        ))}
        {items ? (
          <Decision key={faceOf(items)} sitting={sitting} items={items} />
        ) : (
          <>
            {withoutCard()}
            <Footer sitting={sitting} />
          </>
        )}
      </div>
      {waiting !== undefined && <Settled sitting={sitting} />}
    </div>
  );
}
