import { useLayoutEffect, useState } from "preact/hooks";
import { KINDS } from "../../model/memory.js";
import { refine } from "../route.js";
import { capitalised, STATUS_NAMES } from "../words.js";
import type { Filters } from "./filters.js";

const PAUSE = 250;

export function FilterBar({ filters: { query, status, kind, pinned } }: { filters: Filters }) {
  const [typed, setTyped] = useState(query);
  useLayoutEffect(() => setTyped((typed) => (typed.trim() === query ? typed : query)), [query]);
  useLayoutEffect(() => {
    if (typed.trim() === query) return undefined;
    const timer = setTimeout(() => refine({ q: typed.trim() }), PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <search class="filters">
      <div class="search">
        <svg viewBox="0 0 20 20" aria-hidden="true">
          <circle cx="9" cy="9" r="5.5" />
          <path d="m13 13 4 4" />
        </svg>
        <input
          id="search"
          type="search"
          dir="auto"
          aria-label="Search"
          placeholder="Ask as an agent would"
          autocomplete="off"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.isComposing) event.currentTarget.closest("main")?.focus();
          }}
        />
      </div>
      <select
        aria-label="Status"
        value={status}
        onChange={(event) => refine({ status: event.currentTarget.value })}
      >
        {Object.entries({ ...STATUS_NAMES, all: "Any status" }).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
      <select
        aria-label="Kind"
        value={kind ?? ""}
        onChange={(event) => refine({ kind: event.currentTarget.value })}
      >
        <option value="">Any kind</option>
        {KINDS.map((name) => (
          <option key={name} value={name}>
            {capitalised(name)}
          </option>
        ))}
      </select>
      <label class="tick">
        <input
          type="checkbox"
          checked={pinned === true}
          onChange={(event) => refine({ pinned: event.currentTarget.checked ? "1" : undefined })}
        />
        Pinned
      </label>
    </search>
  );
}
