import { useLayoutEffect, useRef } from "preact/hooks";

const SETTING = "stilltrue.keys";

export const keysAreOn = () => localStorage.getItem(SETTING) !== "off";
export const turnKeys = (on: boolean) => localStorage.setItem(SETTING, on ? "on" : "off");

function keyOf(event: KeyboardEvent): string | undefined {
  if (event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  if (event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select"))
    return undefined;
  if (document.querySelector("dialog[open]") || !keysAreOn()) return undefined;
  // Caps Lock is no modifier. Shift is one, except where it is needed to type the sign at all.
  if (/^[a-z]$/i.test(event.key)) return event.shiftKey ? undefined : event.key.toLowerCase();
  return event.key;
}

/** Single keys that act while this component is shown. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const action = latest.current[keyOf(event) ?? ""];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
