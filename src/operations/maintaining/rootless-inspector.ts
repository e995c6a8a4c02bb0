import { allowanceFor, readKey } from "../../checks/active/allowance.js";
import type { AttachedCheck, Finding } from "../../model/attached-checks.js";
import type { ScopeKey } from "../../model/scope.js";
import { Inspector } from "../checking/inspector.js";
import type { Call } from "../operation.js";

/** Reads no folder. A request is the same from anywhere, so it runs in whichever folder it was allowed. */
export class RootlessInspector extends Inspector {
  readonly #key: Buffer | undefined;

  constructor(
    call: Call,
    private readonly folders: readonly string[],
  ) {
    super({ ...call, root: undefined });
    this.#key = readKey(call.allowanceKeyPath());
  }

  override findingOf(one: AttachedCheck, scope: ScopeKey): Finding {
    const { check, allowances } = one;
    const key = this.#key;
    const finding = super.findingOf(one, scope);
    if (finding.allowed || check.type !== "http" || !Array.isArray(allowances) || !key) return finding;
    return { allowed: this.folders.some((folder) => allowances.includes(allowanceFor(check, folder, key))) };
  }
}
