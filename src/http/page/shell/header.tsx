import { useState } from "preact/hooks";
import { fromScopeKey, type Scope, toScopeKey } from "../../../model/scope.js";
import { useSession } from "../api.js";
import { keysAreOn, turnKeys, useKeys } from "../hooks.js";
import { Dialog } from "../parts/controls.js";
import { linkTo, refine, scopeParameters } from "../route.js";
import { capitalised, figure, scopeName } from "../words.js";

const THEME_SETTING = "stilltrue.theme";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_SETTING) ?? "system";
}

/** Switching back to the system's theme follows the system again. */
function switchTheme(): void {
  const next = (localStorage.getItem(THEME_SETTING) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(THEME_SETTING);
  else localStorage.setItem(THEME_SETTING, next);
  applyTheme();
}

export function Wordmark() {
  return (
    <span class="wordmark">
      <img src="icon.svg" alt="" width="24" height="24" />
      <span>
        still<em>true</em>
      </span>
    </span>
  );
}

function ScopePicker({ scope }: { scope: Scope | undefined }) {
  const { scopes, scope: own } = useSession();
  // A link may name a scope that has no memories.
  const keys = new Set([...scopes.map((one) => one.scope), ...(scope ? [scope] : [])].map(toScopeKey));
  if (keys.size < 2 && !scope) return null;
  return (
    <select
      aria-label="Project"
      value={scope ? toScopeKey(scope) : ""}
      onChange={({ currentTarget: { value, dataset } }) => {
        dataset.picked = "yes";
        refine(scopeParameters(value ? fromScopeKey(value) : undefined));
      }}
      onBlur={({ currentTarget }) => delete currentTarget.dataset.picked}
    >
      <option value="">{own === "all" ? "All projects" : "Everything"}</option>
      {[...keys].map((key) => (
        <option key={key} value={key}>
          {scopeName(fromScopeKey(key), scopes)}
        </option>
      ))}
    </select>
  );
}

const LOOKING = {
  Anywhere: {
    "1 2 3 4": "Go to a view",
    "/": "Search",
    "j k": "Down and up a list",
    "?": "This help",
  },
};

const DECIDING = {
  "In review": {
    y: "Agree with the card",
    n: "Disagree with it",
    t: "Take the suggestion",
    f: "Leave it as it is, unconfirmed",
    b: "Both are true",
    x: "Go through a commit's facts one by one",
    e: "Edit the fact",
    s: "Skip for now",
    u: "Undo, step by step",
    o: "Open its history",
  },
  "In a list": {
    x: "Select the row",
    "y n p": "Confirm, forget or pin them",
    u: "Undo",
  },
  "On a memory's page": {
    "y n": "Still true, or no longer",
    "e u": "Edit, undo",
    p: "Pin or unpin",
    r: "Restore",
  },
};

function Help({ close }: { close(): void }) {
  const { scope, scopes, actor, readOnly, mayDecide, signOut } = useSession();
  return (
    <Dialog title="Keys" close={close}>
      <div class="keys">
        {Object.entries({ ...(mayDecide && DECIDING), ...LOOKING }).map(([place, keys]) => (
          <section key={place}>
            <h3 class="label">{place}</h3>
            <dl>
              {Object.entries(keys).map(([names, meaning]) => (
                <div key={names}>
                  <dt>
                    {names.split(" ").map((name) => (
                      <kbd class="key">{name}</kbd>
                    ))}
                  </dt>
                  <dd>{meaning}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <label class="tick">
        <input
          type="checkbox"
          defaultChecked={keysAreOn()}
          onChange={(event) => turnKeys(event.currentTarget.checked)}
        />
        Use single keys as shortcuts
      </label>
      <footer>
        <span class="aside">
          Signed in as {actor === "person" ? "a person" : "an agent"}
          {readOnly && ", read-only"}, for {scope === "all" ? "all projects" : scopeName(scope, scopes)}.
        </span>
        <button type="button" class="button plain" onClick={signOut}>
          Sign out
        </button>
      </footer>
    </Dialog>
  );
}

function focusSearch(): void {
  document.getElementById("search")?.focus();
}

const VIEWS = ["review", "browse", "health", "profile"];

interface HeaderProps {
  view: string;
  scope: Scope | undefined;
  waiting: number | undefined;
}

export function Header({ view, scope, waiting }: HeaderProps) {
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
