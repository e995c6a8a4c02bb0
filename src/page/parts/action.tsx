import { useKeys } from "../use-keys.js";
import { capitalised } from "../words.js";

interface Props {
  choice: { key?: string; label: string };
  look?: "primary" | "plain" | "quiet" | "danger";
  /** It keeps its place and the focus, but does nothing for now. */
  waits?: boolean;
  act(): void;
}

/** A button with its key. The key works exactly while the button is there. */
export function Action({ choice: { key, label }, look = "plain", waits = false, act }: Props) {
  const run = () => waits || act();
  useKeys(key ? { [key]: run } : {});
  return (
    <button
      type="button"
      class={`button ${look}`}
      aria-disabled={waits}
      aria-keyshortcuts={key}
      onClick={run}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {capitalised(label)}
      {key && (
        <span class="key" aria-hidden="true">
          {key}
        </span>
      )}
    </button>
  );
}
