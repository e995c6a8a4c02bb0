import { Loading } from "../parts/loading.js";
import { SessionContext } from "../session.js";
import { Frame } from "./frame.js";
import { SignIn } from "./sign-in.js";
import { useSignIn } from "./use-sign-in.js";

export function App() {
  const { session, busy, ...signIn } = useSignIn();
  if (busy) return <Loading />;
  if (!session) return <SignIn {...signIn} />;
  return (
    <SessionContext.Provider value={session}>
      <Frame />
    </SessionContext.Provider>
  );
}
