import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ResultOf } from "../operations/registry.js";
import type { ScopesResult } from "../operations/scopes.js";
import type { Call } from "./api.js";

export type Identity = ResultOf<"identity">;

export interface Session extends Identity, ScopesResult {
  call: Call;
  /** Decisions are a person's, so an agent's token only looks, like a read-only one. */
  mayDecide: boolean;
  signOut(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("A view was shown before signing in.");
  return session;
}
