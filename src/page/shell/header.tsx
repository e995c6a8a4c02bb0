import { useState } from "preact/hooks";
import type { Scope } from "../../model/scope.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";
import { useKeys } from "../use-keys.js";
import { capitalised, figure } from "../words.js";
import { Help } from "./help.js";
import { ScopePicker } from "./scope-picker.js";
import { switchTheme } from "./theme.js";
import { Wordmark } from "./wordmark.js";

const VIEWS = ["review", "browse", "health"];

interface Props {
  view: string;
  scope: Scope | undefined;
  waiting: number | undefined;
}

export function Header({ view, scope, waiting }: Props) {
  const { mayDecide } = useSession();
  const [helps, setHelps] = useState(false);
  const go = (to: string) => () => location.assign(linkTo(to));

  function search(): void {
    if (view !== "browse") addEventListener("hashchange", () => setTimeout(focusSearch), { once: true });
    if (view === "browse") focusSearch();
    else go("browse")();
  }

  useKeys({
    ...Object.fromEntries(VIEWS.map((name, index) => [index + 1, go(name)])),
    "/": search,
    "?": () => setHelps(true),
  });

  return (
    <header class="top">
      <Wordmark />
      <nav aria-label="Views">
        {VIEWS.map((name) => (
          <a key={name} href={linkTo(name)} aria-current={name === view ? "page" : undefined}>
            {capitalised(name)}
            {name === "review" && waiting ? (
              <span class="count">
                {figure(waiting)}
                <span class="unseen"> waiting</span>
              </span>
            ) : null}
          </a>
        ))}
      </nav>
      <div class="tools">
        {!mayDecide && <span class="badge">View only</span>}
        {view !== "memory" && <ScopePicker scope={scope} />}
        <button
          type="button"
          class="icon"
          aria-label="Switch between light and dark"
          title="Light or dark"
          onClick={switchTheme}
        >
          <svg viewBox="0 0 20 20" aria-hidden="true">
            <circle cx="10" cy="10" r="7.25" />
            <path d="M10 3a7 7 0 0 1 0 14z" fill="currentColor" />
          </svg>
        </button>
        <button
          type="button"
          class="icon"
          aria-label="Help and keys"
          title="Help and keys (?)"
          onClick={() => setHelps(true)}
        >
          <svg viewBox="0 0 20 20" aria-hidden="true">
            <circle cx="10" cy="10" r="7.25" />
            <path d="M8 8.2a2 2 0 1 1 3 1.7c-.7.4-1 .8-1 1.4M10 13.6v.1" />
          </svg>
        </button>
      </div>
      {helps && <Help close={() => setHelps(false)} />}
    </header>
  );
}

function focusSearch(): void {
  document.getElementById("search")?.focus();
}
