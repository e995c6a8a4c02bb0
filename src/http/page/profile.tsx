import { type Scope, toScopeKey } from "../../model/scope.js";
import { useSession } from "./api.js";
import { Rows, SelectionBar, useSelection } from "./browse/selection.js";
import { useListKeys, useLoad } from "./hooks.js";
import { Empty, Failure, FirstSteps, Loading } from "./parts/states.js";
import { usePlace } from "./place.js";
import { linkTo, scopeParameters } from "./route.js";
import { scopeName } from "./words.js";

const PARTS = [
  ["vital", "What an agent must never get wrong"],
  ["standing", "Who they are, and what they prefer"],
  ["pinned", "Pinned, and so in every context"],
] as const;

function Profile({ scope, changed }: { scope: Scope | undefined; changed(): void }) {
  const { call } = useSession();
  const { data, failure, isBehind, reload } = useLoad(JSON.stringify([scope]), () =>
    call("profile", { scope }),
  );
  const all = PARTS.flatMap(([part]) => data?.[part] ?? []);
  const selection = useSelection(all);
  useListKeys();
  usePlace(data !== undefined && !isBehind);
  return (
    <>
      {failure?.code === "invalid" ? (
        <Empty title="A profile belongs to one user">
          <p>Others share this store. To see a profile, pick a scope or use a token that names a user.</p>
        </Empty>
      ) : (
        <Failure failure={failure} retry={reload} />
      )}
      {!data && !failure && <Loading />}
      {data && all.length === 0 && (
        <Empty title="Nothing is known of this user yet">
          <p>What they say about themselves and what they prefer will appear here once it is stored.</p>
        </Empty>
      )}
      {PARTS.map(
        ([part, title]) =>
          data &&
          data[part].length > 0 && (
            <section key={part} aria-busy={isBehind}>
              <h2>{title}</h2>
              <Rows memories={data[part]} selection={selection} />
            </section>
          ),
      )}
      <SelectionBar selection={selection} isBehind={isBehind} changed={() => reload().then(changed)} />
    </>
  );
}

/** The users, or in a store that names none, its scopes. */
function candidatesAmong(scopes: Scope[]): Scope[] {
  const ofUsers = scopes.filter((scope) => scope !== "shared").filter(({ user }) => user !== undefined);
  return ofUsers.length === 0 ? scopes : ofUsers.filter(({ session }) => !session);
}

export function ProfileView({ scope, changed }: { scope: Scope | undefined; changed(): void }) {
  const { scope: own, scopes } = useSession();
  const candidates = candidatesAmong(scopes.map((one) => one.scope));
  const whose = own === "all" ? (scope ?? (candidates.length === 1 ? candidates[0] : undefined)) : own;

  function content() {
    if (whose) return <Profile scope={whose} changed={changed} />;
    if (candidates.length === 0) return <FirstSteps />;
    return (
      <section>
        <h2>Choose a user or a project</h2>
        <div class="buttons scopes">
          {candidates.map((one) => (
            <a key={toScopeKey(one)} class="button plain" href={linkTo("profile", scopeParameters(one))}>
              <bdi>{scopeName(one, scopes)}</bdi>
            </a>
          ))}
        </div>
      </section>
    );
  }

  return (
    <div class="browse">
      <h1>Profile{whose && <bdi>: {scopeName(whose, scopes)}</bdi>}</h1>
      <p class="aside">
        An agent that asks for the profile gets these facts about the user, whatever its question. Open a fact
        to correct it.
      </p>
      {content()}
    </div>
  );
}
