import type { MemoryCheck } from "../../model/attached-checks.js";
import { checkInWords } from "../../wording/checks.js";
import { capitalised } from "../words.js";
import { Text } from "./text.js";

const TONES = { holds: "good", fails: "bad", unknown: "neutral" };

/** Checks that found the same are shown as one finding. */
export function Checks({ checks }: { checks: readonly MemoryCheck[] }) {
  if (checks.length === 0) return null;
  const findingOf = ({ result, evidence }: MemoryCheck) => `${result} ${evidence}`;
  const findings = new Map(checks.map((check) => [findingOf(check), check]));
  return (
    <ul class="checks" aria-label="Checks">
      {[...findings].map(([finding, { result, evidence }]) => (
        <li key={finding} class={TONES[result]}>
          <strong>{capitalised(result)}</strong>
          <div>
            <p>
              <Text of={evidence} />
            </p>
            {checks
              .filter((check) => findingOf(check) === finding)
              .map((check) => (
                <p class="aside">
                  <code>
                    <Text of={checkInWords(check)} />
                  </code>
                  {check.derived && " · read from the fact's words"}
                  {check.allowed && " · allowed to run"}
                </p>
              ))}
          </div>
        </li>
      ))}
    </ul>
  );
}
