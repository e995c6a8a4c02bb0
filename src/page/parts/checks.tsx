import type { MemoryCheck } from "../../model/attached-checks.js";
import { checkInWords } from "../../wording/checks.js";
import { capitalised } from "../words.js";
import { Text } from "./text.js";

const TONES = { holds: "good", fails: "bad", unknown: "neutral" };

export function Checks({ checks }: { checks: readonly MemoryCheck[] }) {
  if (checks.length === 0) return null;
  return (
    <ul class="checks" aria-label="Checks">
      {checks.map((check) => (
        <li class={TONES[check.result]}>
          <strong>{capitalised(check.result)}</strong>
          <div>
            <p>
              <Text of={check.evidence} />
            </p>
            <p class="aside">
              <code>{checkInWords(check)}</code>
              {check.derived && " · read from the fact's words"}
              {check.allowed && " · allowed to run"}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}
