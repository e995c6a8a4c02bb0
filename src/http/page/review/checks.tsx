import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Check, MemoryCheck } from "../../../model/check.js";
import type { Memory } from "../../../model/memory.js";
import type { Draft } from "../memory/draft.js";
import { Action } from "../parts/controls.js";
import { capitalised } from "../words.js";
import { failingGiven } from "./cards.js";

/** What was typed, by the place of the check and the name of its field. */
type Typed = Record<string, string>;

function fieldsOf({ type: _t, derived: _d, result: _r, evidence: _e, allowed: _a, ...fields }: MemoryCheck) {
  return Object.entries(fields);
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Text stays text, so that a version such as 1.10 does not become a number. */
function asValue(text: string, before: unknown): unknown {
  if (text.trim() === "") return undefined;
  try {
    return typeof before === "string" ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

interface CheckEditorProps {
  memory: Memory;
  busy: boolean;
  draft: Draft;
  refusal: ComponentChildren;
  /** With the checks that take the place of those that fail. */
  save(checks: Check[]): void;
  cancel(): void;
}

/** "Still true" would leave a given check failing, and agents would go on reading that the fact is false. */
export function CheckEditor({ memory, busy, draft, refusal, save, cancel }: CheckEditorProps) {
  const checks = failingGiven(memory);
  const [typed, setTyped] = useState<Typed>(JSON.parse(draft.text ?? "{}"));
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => draft.keep(JSON.stringify(typed)), [typed]);
  useLayoutEffect(() => {
    form.current?.scrollIntoView({ block: "nearest" });
    if (!form.current?.querySelector("input:focus")) form.current?.querySelector("input")?.focus();
  }, [Boolean(refusal)]);

  function submit(event: Event): void {
    event.preventDefault();
    const updated = checks.map((check, place) => {
      const fields = fieldsOf(check).map(([name, value]) => [
        name,
        asValue(typed[`${place} ${name}`] ?? asText(value), value),
      ]);
      return { type: check.type, ...Object.fromEntries(fields) };
    });
    if (!busy) save(updated);
  }

  const them = checks.length > 1 ? "the checks" : "the check";
  return (
    <form ref={form} class="editor" onSubmit={submit} onKeyDown={({ key }) => key === "Escape" && cancel()}>
      <p>
        If the fact is still true, its check is out of date. Until you update or drop the check, agents read
        “No longer true”.
      </p>
      {checks.map((check, place) => (
        <fieldset>
          <legend class="label">{check.type} check</legend>
          {fieldsOf(check).map(([name, value]) => (
            <label key={name} class="aside">
              {capitalised(name)}
              <input
                autocapitalize="off"
                spellcheck={false}
                value={typed[`${place} ${name}`] ?? asText(value)}
                onInput={(event) => setTyped({ ...typed, [`${place} ${name}`]: event.currentTarget.value })}
              />
            </label>
          ))}
        </fieldset>
      ))}
      {refusal}
      <div class="buttons">
        <button type="submit" class="button primary" aria-disabled={busy}>
          Update {them}
        </button>
        <Action choice={{ label: `drop ${them}` }} waits={busy} act={() => save([])} />
        <Action choice={{ label: "cancel" }} look="quiet" act={cancel} />
      </div>
    </form>
  );
}
