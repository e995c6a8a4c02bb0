import { useLayoutEffect, useState } from "preact/hooks";
import { StilltrueError } from "../../../model/errors.js";
import {
  asFailure,
  type CallVerb,
  post,
  type Session,
  SIGNED_OUT,
  type SignedIn,
  UNREACHABLE,
} from "../api.js";
import { useReturn, useWindowEvent } from "../hooks.js";
import { Failure } from "../parts/states.js";
import { Wordmark } from "./header.js";

const TOKEN_SETTING = "stilltrue.token";
/** A typed token outlives the server, so only its tab keeps it. A link's dies with the server, and all tabs share it. */
const STORES = [sessionStorage, localStorage];
const SENDABLE = /^[\x21-\x7e]+$/;

const ENDED = "You are signed out: the server has restarted, or the token has expired or was revoked.";
const NOT_ENDED = "This tab is signed out, but the server did not answer, so its token may still be valid.";
const SPENT =
  'That link has been used, or the server has restarted since. Each link signs in once. Run "stilltrue ui" for a new one.';
const REFUSED = "That token is not accepted. It may be mistyped, expired or revoked.";

interface SignInState {
  session?: Session;
  failure?: StilltrueError;
  busy?: boolean;
}

/** Takes the code out of the address at once, so that it stays in no history. */
function takeCode(): string | undefined {
  const code = /^#code=(.+)$/.exec(location.hash)?.[1];
  if (code) history.replaceState(null, "", "#/review");
  return code;
}

export function useSignIn(): SignInState & { enter(token: string): void; resume(): void } {
  const [state, setState] = useState<SignInState>({ busy: true });

  function leave(token: string | undefined, why?: string): void {
    for (const store of STORES) if (store.getItem(TOKEN_SETTING) === token) store.removeItem(TOKEN_SETTING);
    setState(why ? { failure: new StilltrueError(SIGNED_OUT, why) } : {});
  }

  async function open(token: string, keeper?: Storage): Promise<Session> {
    if (!SENDABLE.test(token)) throw new StilltrueError(SIGNED_OUT, REFUSED);
    const identity = await post<SignedIn>("identity", {}, token);
    keeper?.setItem(TOKEN_SETTING, token);
    const call: CallVerb = (verb, input) =>
      post<never>(verb, input, token).catch((error: unknown) => {
        if (asFailure(error).code === SIGNED_OUT) leave(token, ENDED);
        throw error;
      });
    const mayDecide = identity.actor === "person" && !identity.readOnly;
    const signOut = () => {
      // Drafts go too.
      sessionStorage.clear();
      return post("signOut", {}, token).then(
        () => leave(token),
        (error: unknown) => leave(token, asFailure(error).code === SIGNED_OUT ? undefined : NOT_ENDED),
      );
    };
    return { ...identity, ...(await call("scopes", {})), call, mayDecide, signOut };
  }

  function fail(error: unknown, token: string | undefined, ifRefused: string): void {
    const failure = asFailure(error);
    if (failure.code === SIGNED_OUT) leave(token, ifRefused);
    else setState({ failure });
  }

  const attempt = (token: string, ifRefused: string, keeper?: Storage) =>
    open(token, keeper).then(
      (session) => setState({ session }),
      (error: unknown) => fail(error, token, ifRefused),
    );

  async function resume(): Promise<void> {
    const code = takeCode();
    const stored = STORES.map((store) => store.getItem(TOKEN_SETTING)).find(Boolean);
    setState({ busy: Boolean(code ?? stored) });
    if (!code) return stored ? attempt(stored, ENDED) : undefined;
    try {
      const { token } = await post<{ token: string }>("signIn", { code });
      sessionStorage.removeItem(TOKEN_SETTING);
      localStorage.setItem(TOKEN_SETTING, token);
      await attempt(token, SPENT);
    } catch (error) {
      // Opening a spent link again should not sign out a browser that it has signed in.
      if (stored) await attempt(stored, SPENT);
      else fail(error, undefined, SPENT);
    }
  }

  useLayoutEffect(() => void resume(), []);
  useWindowEvent("hashchange", () => location.hash.startsWith("#code=") && resume());

  // Another tab has signed in by a link, or out.
  useWindowEvent("storage", ({ key, newValue }) => {
    const isOwn = sessionStorage.getItem(TOKEN_SETTING) !== null;
    if (key === TOKEN_SETTING && !isOwn && !(newValue && state.session)) void resume();
  });

  // Projects come into being while the page is open. A failure here is told by the view, which asks too.
  useReturn(async () => {
    const { session } = state;
    const found = await session?.call("scopes", {}).catch(() => undefined);
    if (session && found)
      setState((now) => (now.session === session ? { session: { ...session, ...found } } : now));
  });

  return { ...state, resume, enter: (token) => void attempt(token.trim(), REFUSED, sessionStorage) };
}

interface SignInProps {
  failure?: StilltrueError;
  enter(token: string): void;
  resume(): void;
}

export function SignIn({ failure, enter, resume }: SignInProps) {
  const [token, setToken] = useState("");
  return (
    <main class="sign-in">
      <Wordmark />
      <h1>Sign in to see what your agents remember</h1>
      <Failure failure={failure} retry={failure?.code === UNREACHABLE ? resume : undefined} />
      <section>
        <h2>On your own machine</h2>
        <p>This command opens the page, signed in.</p>
        <ul class="commands">
          <li>stilltrue ui</li>
        </ul>
      </section>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          enter(token);
        }}
      >
        <h2>
          <label for="token">With a token</label>
        </h2>
        <p>
          Whoever runs the server makes one with <code>stilltrue token create</code>. It is kept in this tab
          only.
        </p>
        <div class="buttons">
          <input
            id="token"
            type="password"
            autocomplete="off"
            required
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
          <button type="submit" class="button primary">
            Sign in
          </button>
        </div>
      </form>
    </main>
  );
}
