import { useState } from "preact/hooks";
import type { StilltrueError } from "../../model/errors.js";
import { UNREACHABLE } from "../api.js";
import { Failure } from "../parts/failure.js";
import { Wordmark } from "./wordmark.js";

interface Props {
  failure?: StilltrueError;
  enter(token: string): void;
  resume(): void;
}

export function SignIn({ failure, enter, resume }: Props) {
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
