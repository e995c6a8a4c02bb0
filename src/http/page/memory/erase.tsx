import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { StilltrueError } from "../../../model/errors.js";
import type { EraseResult } from "../../../operations/erase/perform.js";
import { memories, shortened } from "../../../text/display/values.js";
import { asFailure, useSession } from "../api.js";
import { announce, useLoad } from "../hooks.js";
import { Dialog } from "../parts/controls.js";
import { Empty, Failure, Loading } from "../parts/states.js";
import { StatusBadge, Text } from "../parts/text.js";
import { linkTo } from "../route.js";

const WORD = "erase";

interface EraseDialogProps {
  id: string;
  close(): void;
  erased(result: EraseResult): void;
}

export function EraseDialog({ id, close, erased }: EraseDialogProps) {
  const { call } = useSession();
  const plan = useLoad(id, () => call("erase", { id, dryRun: true }));
  const [typed, setTyped] = useState("");
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<StilltrueError>();
  const waits = busy || typed.trim().toLowerCase() !== WORD;
  const field = useRef<HTMLInputElement>(null);
  // The box comes with the preview, after the dialog has given the focus to its first button.
  useLayoutEffect(() => field.current?.focus(), [plan.data === undefined]);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (waits) return;
    setBusy(true);
    await call("erase", { id, preview: plan.data?.preview }).then(erased, (error: unknown) =>
      setFailure(asFailure(error)),
    );
    setBusy(false);
  }

  return (
    <Dialog title="Erase for good?" close={close}>
      <Failure failure={failure ?? plan.failure} />
      {!plan.data && !plan.failure && <Loading />}
      {plan.data && (
        <form class="erasing" onSubmit={submit}>
          <p>
            This erases {memories(plan.data.erased.length)} from the store, with all history.{" "}
            <strong>It cannot be undone.</strong> To forget a fact but keep its history, choose “No longer
            true” instead.
          </p>
          <ul class="doomed">
            {plan.data.erased.map(({ id, fact, status }) => (
              <li key={id} class="version">
                <bdi class="words">
                  <Text of={shortened(fact ?? id, 160)} />
                </bdi>
                <StatusBadge status={status} />
              </li>
            ))}
          </ul>
          <label for="erase-word">
            Type <strong>{WORD}</strong> to confirm
          </label>
          <div class="buttons">
            <input
              id="erase-word"
              ref={field}
              type="text"
              autocomplete="off"
              autocapitalize="off"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
            <button type="submit" class="button primary bad" aria-disabled={waits}>
              Erase for good
            </button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

export function Erased({ result: { erased, complete, notices } }: { result: EraseResult }) {
  const title = `Erased ${memories(erased.length)}`;
  const isGone = complete && !notices.some(({ code }) => code === "database-copies");
  useLayoutEffect(() => announce(title), [title]);
  return (
    <Empty title={title}>
      {isGone && <p>No byte of it is left in the store's files.</p>}
      {notices.map(({ message }) => (
        <p class="note warn">{message}</p>
      ))}
      <a class="button plain" href={linkTo("browse")}>
        Back to Browse
      </a>
    </Empty>
  );
}
