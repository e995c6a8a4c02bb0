import { useState } from "preact/hooks";
import type { Memory } from "../../model/memory.js";
import type { EraseResult } from "../../operations/erasing/perform.js";
import { EDIT, EDITED, isEditable } from "../../wording/choices.js";
import { Action } from "../parts/action.js";
import { Editor } from "../parts/editor.js";
import { Failure } from "../parts/failure.js";
import { LastStep } from "../parts/last-step.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";
import { useSeen } from "../use-seen.js";
import { EraseDialog } from "./erase-dialog.js";
import { useChanges } from "./use-changes.js";

interface Props {
  memory: Memory;
  /** Another memory is on its way. */
  isBehind: boolean;
  reload(): Promise<void>;
  changed(): void;
  erased(result: EraseResult): void;
}

export function Actions({ memory, isBehind, reload, changed, erased }: Props) {
  const { call } = useSession();
  const { id, status, pinned } = memory;
  const { last, busy, failure, change, undo } = useChanges(memory, reload, changed);
  const [open, setOpen] = useState<{ id: string; what: "editor" | "erasing" }>();
  const opened = open?.id === id ? open.what : undefined;
  const waits = !useSeen(`${id} ${status} ${pinned}`) || busy || isBehind;

  function close(): void {
    setOpen(undefined);
    document.querySelector("main")?.focus({ preventScroll: true });
  }

  async function save(fact: string): Promise<void> {
    if (await change("corrected", () => call("correct", { id, fact, ...EDITED }))) close();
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
      act={() => change(done, () => call(verb, { id }))}
    />
  );

  return (
    <>
      {opened === "editor" ? (
        <Editor memory={memory} busy={busy} save={save} cancel={close} />
      ) : (
        <div class="buttons">
          {status === "live" && action("y", "still true", "confirmed", "confirm")}
          {status === "live" && action("n", "no longer true", "forgotten", "forget")}
          {status === "pending" && (
            <a class="button primary" href={linkTo("review")}>
              Decide in the review
            </a>
          )}
          {!isEditable(memory) && action("r", "restore", "restored", "restore")}
          {isEditable(memory) && (
            <Action choice={EDIT} waits={waits} act={() => setOpen({ id, what: "editor" })} />
          )}
          {status === "live" &&
            (pinned ? action("p", "unpin", "unpinned", "unpin") : action("p", "pin", "pinned", "pin"))}
          <Action
            choice={{ label: "erase…" }}
            look="danger"
            waits={waits}
            act={() => setOpen({ id, what: "erasing" })}
          />
        </div>
      )}
      <Failure failure={failure} />
      {last && (
        <LastStep label={last.label} fact={last.of.fact} busy={busy || isBehind} undo={() => undo(last)} />
      )}
      {opened === "erasing" && <EraseDialog id={id} close={() => setOpen(undefined)} erased={erased} />}
    </>
  );
}
