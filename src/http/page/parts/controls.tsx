import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Memory } from "../../../model/memory.js";
import { useKeys } from "../hooks.js";
import { capitalised, hasHidden, withoutHidden } from "../words.js";

function KeyHint({ name }: { name: string }) {
  return (
    <span class="key" aria-hidden="true">
      {name}
    </span>
  );
}

interface ActionProps {
  choice: { key?: string; label: string };
  look?: "primary" | "plain" | "quiet" | "danger";
  /** It keeps its place and the focus, but does nothing for now. */
  waits?: boolean;
  act(): void;
}

/** A button with its key. The key works exactly while the button is there. */
export function Action({ choice: { key, label }, look = "plain", waits = false, act }: ActionProps) {
  const press = () => waits || act();
  useKeys(key ? { [key]: press } : {});
  return (
    <button
      type="button"
      class={`button ${look}`}
      aria-disabled={waits}
      aria-keyshortcuts={key}
      onClick={press}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {capitalised(label)}
      {key && <KeyHint name={key} />}
    </button>
  );
}

interface DialogProps {
  title: string;
  close(): void;
  children: ComponentChildren;
}

export function Dialog({ title, close, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" onClose={close}>
      <header>
        <h2 id="dialog-title">{title}</h2>
        <button type="button" class="button quiet" onClick={() => dialog.current?.close()}>
          Close
          <KeyHint name="esc" />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface EditorProps {
  memory: Memory;
  busy: boolean;
  /** What was typed earlier, and the way to keep what is typed now. */
  draft?: { text: string | undefined; keep(text: string): void };
  /** Why the last attempt saved nothing. It stands between the box and its buttons. */
  refusal?: ComponentChildren;
  save(fact: string): void;
  cancel(): void;
}

export function Editor({ memory, busy, draft, refusal, save, cancel }: EditorProps) {
  const [text, setText] = useState(draft?.text ?? memory.fact);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(text.length, text.length);
  }, []);
  useLayoutEffect(() => {
    field.current?.form?.scrollIntoView({ block: "nearest" });
    field.current?.focus({ preventScroll: true });
  }, [Boolean(refusal)]);
  useLayoutEffect(() => draft?.keep(text), [text]);
  const waits = busy || text.trim() === "" || text.trim() === memory.fact;

  function submit(event: Event): void {
    event.preventDefault();
    if (!waits) save(text);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && !event.shiftKey && event.target === field.current) submit(event);
  }

  return (
    <form class="editor" onSubmit={submit} onKeyDown={onKeyDown}>
      <label for="new-fact" class="label">
        Now true
      </label>
      <textarea
        id="new-fact"
        ref={field}
        dir="auto"
        rows={3}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {hasHidden(text) && (
        <p class="note warn">
          This text contains invisible characters.{" "}
          <button
            type="button"
            class="link"
            onClick={() => {
              setText(withoutHidden(text));
              field.current?.focus();
            }}
          >
            Remove them
          </button>
        </p>
      )}
      {refusal}
      <div class="buttons">
        <button type="submit" class="button primary" aria-disabled={waits}>
          Save
          <KeyHint name="enter" />
        </button>
        <button type="button" class="button quiet" onClick={cancel}>
          Cancel
          <KeyHint name="esc" />
        </button>
        <span class="aside">It is saved as your own words. The old version stays in the history.</span>
      </div>
    </form>
  );
}
