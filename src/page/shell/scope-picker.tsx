import { fromScopeKey, type Scope, toScopeKey } from "../../model/scope.js";
import { refine, scopeParameters } from "../route.js";
import { useSession } from "../session.js";
import { scopeName } from "../words.js";

export function ScopePicker({ scope }: { scope: Scope | undefined }) {
  const { scopes, scope: own } = useSession();
  // A link may name a scope that has no memories.
  const keys = new Set([...scopes.map((one) => one.scope), ...(scope ? [scope] : [])].map(toScopeKey));
  if (keys.size < 2 && !scope) return null;
  return (
    <select
      aria-label="Project"
      value={scope ? toScopeKey(scope) : ""}
      onChange={({ currentTarget: { value } }) =>
        refine(scopeParameters(value ? fromScopeKey(value) : undefined))
      }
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
