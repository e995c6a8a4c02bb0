import { useRef, useState } from "preact/hooks";
import type { Check } from "../../../model/check.js";
import { StilltrueError } from "../../../model/errors.js";
import type { Memory, Notice } from "../../../model/memory.js";
import { sees, toScopeKey } from "../../../model/scope.js";
import type { EraseResult } from "../../../operations/erase/perform.js";
import { EDIT, EDITED, isEditable } from "../../../text/display/review.js";
import { asFailure, UNREACHABLE, useSession } from "../api.js";
import { announce, useSeen } from "../hooks.js";
import { Action, Editor } from "../parts/controls.js";
import { Failure, LastStep } from "../parts/states.js";
import { Linked, Text } from "../parts/text.js";
import { checksDraft, failingGiven } from "../review/cards.js";
import { CheckEditor } from "../review/checks.js";
import { linkTo, linkToMemory, scopeParameters, useRoute } from "../route.js";
import { type Draft, useDraft } from "./draft.js";
import { EraseDialog } from "./erase.js";

interface Change {
  label: string;
  of: Memory;
  /** The memory on whose page it can be undone: after a correction, the new one. */
  ledTo: string;
  notices: Notice[];
}

/** What the person changes on a memory's page, and the way back. */
function useChanges(memory: Memory, reload: () => Promise<void>, changed: () => void) {
  const { call } = useSession();
  const [changes, setChanges] = useState<Change[]>([]);
  const [failure, setFailure] = useState<{ id: string; error: StilltrueError }>();
  const [busy, setBusy] = useState(false);
  const isRunning = useRef(false);
  const last = changes.findLast(({ ledTo }) => ledTo === memory.id);

  /** `work` gives the id of the memory to show next. */
  async function step(work: () => Promise<string>): Promise<boolean> {
    if (isRunning.current) return false;
    isRunning.current = true;
    setBusy(true);
    setFailure(undefined);
    const next = await work().catch((error: unknown) =>
      setFailure({ id: memory.id, error: asFailure(error) }),
    );
    if (next && next !== memory.id) location.replace(linkToMemory(next));
    else await reload();
    changed();
    isRunning.current = false;
    setBusy(false);
    return next !== undefined;
  }

  return {
    last,
    busy,
    failure: failure?.id === memory.id ? failure.error : undefined,
    forgetFailure: () => setFailure(undefined),
    change: (label: string, act: () => Promise<{ memory: Memory; notices?: Notice[] }>, of = memory) =>
      step(async () => {
        const {
          memory: { id: ledTo },
          notices = [],
        } = await act();
        setChanges([...changes, { label, of, ledTo, notices }]);
        announce(label);
        return ledTo;
      }),
    undo: (change: Change) =>
      step(async () => {
        await call("undo", { id: change.of.id });
        setChanges(changes.filter((other) => other !== change));
        announce(`Undone: ${change.label}`);
        return change.of.id;
      }),
  };
}

/** With no answer, nobody knows whether it was saved. */
const notSaved = (failure: StilltrueError) =>
  failure.code === UNREACHABLE
    ? failure
    : new StilltrueError(failure.code, `Nothing was saved. ${failure.message}`);

interface ActionsProps {
  memory: Memory;
  versions: readonly Memory[];
  draft: Draft;
  /** Another memory is on its way. */
  isBehind: boolean;
  reload(): Promise<void>;
  changed(): void;
  erased(result: EraseResult): void;
}

export function Actions({ memory, versions, draft, isBehind, reload, changed, erased }: ActionsProps) {
  const { call } = useSession();
  const { id, status, pinned } = memory;
  const { last, busy, failure, forgetFailure, change, undo } = useChanges(memory, reload, changed);
  const { scope = "all" } = useRoute();
  const holdsIt = scope !== "all" && sees(scope, toScopeKey(memory.scope));
  const [erasing, setErasing] = useState<string>();
  const edits = draft.text !== undefined;
  const checks = useDraft(checksDraft(id));
  const hasFailingGiven = status === "live" && failingGiven(memory).length > 0;
  // If it is replaced during an edit, the edit goes to what stands in its place.
  const target = isEditable(memory) ? memory : (versions.findLast((one) => one.status === "live") ?? memory);
  const waits = !useSeen(`${id} ${status} ${pinned}`) || busy || isBehind;

  function close(): void {
    draft.drop();
    checks.drop();
    forgetFailure();
    document.querySelector("main")?.focus({ preventScroll: true });
  }

  async function save(fact: string): Promise<void> {
    if (await change("corrected", () => call("correct", { id: target.id, fact, ...EDITED }), target)) close();
  }

  const action = (
    key: string,
    label: string,
    done: string,
    verb: "confirm" | "forget" | "restore" | "pin" | "unpin",
  ) => (
    <Action
      choice={{ key, label }}
      look={verb === "confirm" || verb === "restore" ? "primary" : "plain"}
      waits={waits}
      act={() =>
        verb === "confirm" && hasFailingGiven ? checks.keep("{}") : change(done, () => call(verb, { id }))
      }
    />
  );

  if (hasFailingGiven && checks.text !== undefined) {
    const confirm = (given: Check[]) => change("confirmed", () => call("confirm", { id, checks: given }));
    return (
      <CheckEditor
        key={id}
        memory={memory}
        busy={busy || isBehind}
        draft={checks}
        refusal={failure && <Failure failure={notSaved(failure)} />}
        save={async (given) => (await confirm(given)) && close()}
        cancel={close}
      />
    );
  }

  return (
    <>
      {edits && !isEditable(memory) && (
        <p class="note warn" role="status">
          This memory has changed since you began to edit it. Your text is kept.{" "}
          {target === memory ? (
            "Restore the memory to save it."
          ) : (
            <>
              Saving replaces its current version:{" "}
              <q class="words" dir="auto">
                <Text of={target.fact} />
              </q>
            </>
          )}
        </p>
      )}
      {edits && !isEditable(target) && (
        <div class="buttons">{action("r", "restore", "restored", "restore")}</div>
      )}
      {edits ? (
        <Editor
          key={id}
          memory={target}
          busy={busy || isBehind}
          draft={draft}
          refusal={failure && <Failure failure={notSaved(failure)} />}
          save={save}
          cancel={close}
        />
      ) : (
        <div class="buttons">
          {status === "live" && action("y", "still true", "confirmed", "confirm")}
          {status === "live" && action("n", "no longer true", "forgotten", "forget")}
          {status === "pending" && (
            <a
              class="button primary"
              href={linkTo("review", { ...scopeParameters(holdsIt ? scope : undefined), id })}
            >
              Approve or reject it in review
            </a>
          )}
          {!isEditable(memory) && action("r", "restore", "restored", "restore")}
          {isEditable(memory) && <Action choice={EDIT} waits={waits} act={() => draft.keep(memory.fact)} />}
          {status === "live" &&
            (pinned ? action("p", "unpin", "unpinned", "unpin") : action("p", "pin", "pinned", "pin"))}
          <Action choice={{ label: "erase…" }} look="danger" waits={waits} act={() => setErasing(id)} />
        </div>
      )}
      {!edits && <Failure failure={failure} />}
      {last?.notices.map(({ message }) => (
        <p class="note warn">
          <Linked of={message} />
        </p>
      ))}
      {last && (
        <LastStep label={last.label} fact={last.of.fact} busy={busy || isBehind} undo={() => undo(last)} />
      )}
      {erasing === id && <EraseDialog id={id} close={() => setErasing(undefined)} erased={erased} />}
    </>
  );
}
