import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { LIKELY_STALE, LOW_CONFIDENCE } from "../../../model/ageing.js";
import type { MemoryCheck } from "../../../model/check.js";
import type { Memory } from "../../../model/memory.js";
import { checkInWords, shortened } from "../../../text/display/values.js";
import { useSession } from "../api.js";
import { linkToMemory } from "../route.js";
import { abridged, capitalised, differences, figure, scopeName } from "../words.js";
import { Marked, StatusBadge, Text, When } from "./text.js";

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
                  {check.derived && " · derived from the fact"}
                  {check.allowed && " · allowed to run"}
                </p>
              ))}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Citations({ citations }: Pick<Memory, "citations">) {
  if (citations.length === 0) return null;
  return (
    <ul class="checks" aria-label="Citations">
      {citations.map(({ path, text, allowed }) => (
        <li key={`${path} ${text}`} class="neutral">
          <strong>Cites</strong>
          <div>
            <p>
              <code>
                <Text of={text} />
              </code>
            </p>
            <p class="aside">
              <Text of={path} />
              {allowed === false && " · not compared with the file until a person runs stilltrue allow"}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Confidence({ value }: { value: number }) {
  const tone = value <= LIKELY_STALE ? "bad" : value <= LOW_CONFIDENCE ? "warn" : "good";
  return (
    <span class={`confidence ${tone}`} title="Confidence">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <circle
          cx="8"
          cy="8"
          r="6"
          pathLength={1}
          stroke-dasharray={`${value} 1`}
          transform="rotate(-90 8 8)"
        />
      </svg>
      <span class="unseen">confidence </span>
      {value.toFixed(2)}
    </span>
  );
}

const LONG = 240;
const FOLDED = 900;

/** A pending fact is never folded: nobody should approve words that they have not seen. */
export function Fact({
  memory: { fact, status },
  against,
}: {
  memory: Memory;
  against?: string | undefined;
}) {
  const [isOpen, setOpen] = useState(false);
  const folds = fact.length > FOLDED && status !== "pending";
  const runs = useMemo(() => {
    if (!folds || isOpen) return differences(fact, against ?? fact);
    if (against === undefined) return [{ text: shortened(fact, FOLDED), differs: false }];
    return abridged(differences(fact, against), FOLDED);
  }, [fact, against, folds, isOpen]);
  return (
    <>
      {fact.length > FOLDED && !folds && <p class="aside">All {figure(fact.length)} characters follow.</p>}
      <blockquote class={fact.length > LONG ? "fact long" : "fact"} dir="auto">
        <Marked runs={runs} />
      </blockquote>
      {folds && (
        <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show less" : `Show all ${figure(fact.length)} characters`}
        </button>
      )}
    </>
  );
}

/** Those without a value are left out. A string is taken for stored text. */
export function FieldList({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="fields">
      {Object.entries(of).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <bdi>{typeof value === "string" ? <Text of={value} /> : value}</bdi>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

const LONGEST = 220;

export function ListedMemory({ memory, children }: { memory: Memory; children?: ComponentChildren }) {
  const { scopes } = useSession();
  const { status, confirmedAt, expiresAt } = memory;
  const has = (wanted: string) => memory.warnings.some(({ code }) => code === wanted);
  return (
    <li data-id={memory.id}>
      {children}
      <a class={`row ${status}`} href={linkToMemory(memory.id)}>
        <span class="words" dir="auto">
          <Text of={shortened(memory.fact, LONGEST)} />
        </span>
        <span class="standing">
          {has("check-failed") && <span class="badge bad">Check fails</span>}
          {has("evidence-changed") && !has("check-failed") && (
            <span class="badge warn">Cited lines changed</span>
          )}
          {has("conflict") && <span class="badge warn">Conflict</span>}
          {has("recheck") && <span class="badge warn">Recheck</span>}
          {has("overridden") && <span class="badge">Overridden</span>}
          {memory.pinned && <span class="badge">Pinned</span>}
          {status === "live" ? <Confidence value={memory.confidence} /> : <StatusBadge status={status} />}
        </span>
        <span class="about">
          <bdi class="project">{scopeName(memory.scope, scopes)}</bdi>
          {memory.kind !== "fact" && <span>{memory.kind}</span>}
          <span>{confirmedAt ? <When at={confirmedAt} brief /> : "undated"}</span>
          {status === "live" && expiresAt && (
            <span class="ends">
              expires <When at={expiresAt} brief />
            </span>
          )}
        </span>
      </a>
    </li>
  );
}
