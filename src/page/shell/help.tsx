import { Dialog } from "../parts/dialog.js";
import { useSession } from "../session.js";
import { keysAreOn, turnKeys } from "../use-keys.js";
import { scopeName } from "../words.js";

const LOOKING = {
  Anywhere: {
    "1 2 3": "Review, Browse, Health",
    "/": "Search",
    "j k": "Down and up a list",
    "?": "This help",
  },
};

const DECIDING = {
  "In review": {
    y: "Agree with the card",
    n: "Disagree with it",
    f: "Fine as it is, unconfirmed",
    b: "Both are true",
    e: "Edit the fact",
    s: "Skip for now",
    u: "Undo, step by step",
    o: "Open its history",
  },
  "On a memory's page": {
    "y n": "Still true, or no longer",
    "e u": "Edit, undo",
    p: "Pin or unpin",
    r: "Restore",
  },
};

export function Help({ close }: { close(): void }) {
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
