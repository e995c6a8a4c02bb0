import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Memory } from "../../../model/memory.js";
import type { ReviewItem } from "../../../model/review.js";
import {
  isAboutFiles,
  reasonsInWords,
  relationInWords,
  requestInWords,
} from "../../../text/display/review.js";
import { useSession } from "../api.js";
import { useKeys } from "../hooks.js";
import { Checks, Citations, Confidence, Fact, FieldList } from "../parts/memory.js";
import { Text, Warnings, When } from "../parts/text.js";
import { linkToMemory } from "../route.js";
import { capitalised, scopeName, speakerOf } from "../words.js";
import type { Items } from "./cards.js";
import { Commit, Evidence } from "./evidence.js";

function toneOf(reason: string | undefined): string {
  if (reason === "check-failed") return "bad";
  if (reason === "pending" || reason === "agent-change") return "pending";
  return ["conflict", "recheck", "evidence-changed"].includes(reason ?? "") ? "warn" : "neutral";
}

/** What is at stake on this card, in a sentence or two. */
function explain({ memory, reasons, related, request }: ReviewItem): string {
  const warning = (wanted: string) => memory.warnings.find(({ code }) => code === wanted)?.message ?? "";
  switch (reasons[0]) {
    case "check-failed":
    case "evidence-changed":
      return "Agents still get this fact, with a warning, until you decide.";
    case "pending":
      if (request) return requestInWords(request);
      return `${capitalised(warning("held").replace(/^[^:]*: /, ""))} It is pending until you approve it, and no agent gets it before then.`;
    case "conflict":
      return `These seem to disagree. Agents get ${related.length > 1 ? "them all" : "both"}, with a warning, until you decide.`;
    case "agent-change":
      return related.some(({ status }) => status === "live")
        ? "Agents get the new wording already. You can restore yours."
        : "An agent retired this, so agents no longer get it. You can restore it.";
    case "recheck":
      return warning("recheck");
    case "low-confidence":
      return "Agents are told to verify it before they rely on it.";
    case "unconfirmed":
      return memory.confirmedAt
        ? "Things may have changed since it was last confirmed. Is it still true?"
        : "It may be of any age. Is it still true?";
    case "duplicate":
      return "These seem to say the same thing. One may be enough.";
    case "unused":
      return "No agent has needed it for half a year. Is it worth keeping?";
    default:
      return "";
  }
}

const TOLD_BY_THE_CARD = [
  "check-failed",
  "held",
  "conflict",
  "recheck",
  "low-confidence",
  "likely-stale",
  "undated",
];

function Findings({ memory, item }: { memory: Memory; item?: ReviewItem }) {
  const isInDoubt = item && isAboutFiles(item);
  return (
    <>
      <Warnings
        memory={memory}
        except={item ? [...TOLD_BY_THE_CARD, "evidence-changed"] : TOLD_BY_THE_CARD}
      />
      <Checks checks={memory.checks.filter(({ result }) => !isInDoubt || result !== "holds")} />
      {item && <Evidence item={item} />}
    </>
  );
}

function Suggested({ item: { memory, suggestion } }: { item: ReviewItem }) {
  if (!suggestion) return null;
  return (
    <div class="suggested">
      <h3 class="label">Suggested</h3>
      <Fact memory={{ ...memory, fact: suggestion.fact }} against={memory.fact} />
    </div>
  );
}

interface SideProps {
  memory: Memory;
  label?: ComponentChildren;
  /** The fact beside it. */
  against?: string | undefined;
  /** What follows the fact: its suggestion or its editor, and its evidence. */
  children?: ComponentChildren;
}

/** One memory on a card: its words, the evidence, and where it came from. */
function Side({ memory, label, against, children }: SideProps) {
  const { scopes } = useSession();
  const { status, confirmedAt, expiresAt, metadata } = memory;
  const isPending = status === "pending";
  return (
    <div class="side">
      <div class="said">
        {label && <h3 class="label">{label}</h3>}
        <Fact memory={memory} against={against} />
        {children ?? <Findings memory={memory} />}
        {isPending && <Citations citations={memory.citations} />}
      </div>
      <FieldList
        of={{
          Source: memory.source,
          "Said by": speakerOf(memory),
          [isPending ? "Written" : "Confirmed"]: confirmedAt ? <When at={confirmedAt} /> : "No date",
          Project: scopeName(memory.scope, scopes),
          Confidence: status === "live" && <Confidence value={memory.confidence} />,
          Expires: expiresAt && <When at={expiresAt} brief />,
          Key: isPending && memory.key,
          Subject: isPending && memory.subject,
          Metadata: isPending && Object.keys(metadata).length > 0 && JSON.stringify(metadata),
        }}
      />
    </div>
  );
}

const OWN_SIDE: Record<string, string> = { pending: "Pending", "agent-change": "What you said" };

/** Arrow keys go through the projects one by one, and each brings a new card. */
export function useFocusOnArrival<Target extends HTMLElement>() {
  const target = useRef<Target>(null);
  useLayoutEffect(() => {
    if (document.activeElement?.matches("select, .editor *")) return;
    target.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return target;
}

/** `editor` takes the place of the suggestion. */
export function Card({ item, editor }: { item: ReviewItem; editor: ComponentChildren }) {
  const { memory, related, request, changeReason, suggestion } = item;
  const [reason = ""] = item.reasons;
  const [why, ...others] = reasonsInWords(item);
  const card = useFocusOnArrival();
  useKeys({ o: () => location.assign(linkToMemory(memory.id)) });

  return (
    <article
      ref={card}
      class={`card ${toneOf(reason)}`}
      tabIndex={-1}
      aria-labelledby="why"
      aria-describedby="stake sides"
    >
      <header>
        <h2 id="why">
          {why}
          {others.length > 0 && <span class="aside"> · {others.join(" · ")}</span>}
        </h2>
        <a href={linkToMemory(memory.id)} aria-keyshortcuts="o">
          History
        </a>
        <p id="stake">
          <Text of={explain(item)} />
          {changeReason && (
            <>
              {" Reason: "}
              <q dir="auto">
                <Text of={changeReason} />
              </q>
            </>
          )}
        </p>
        <Commit item={item} />
      </header>
      <div id="sides" class={related.length > 0 ? "pair" : undefined}>
        <Side
          memory={memory}
          label={related.length > 0 && ((!request && OWN_SIDE[reason]) || "The first")}
          against={suggestion?.fact ?? related[0]?.fact}
        >
          {(related.length === 0 && editor) || <Suggested item={item} />}
          <Findings memory={memory} item={item} />
        </Side>
        {related.map((other) => (
          <Side key={other.id} memory={other} label={relationInWords(item, other)} against={memory.fact} />
        ))}
      </div>
      {related.length > 0 && editor}
    </article>
  );
}

/** All that one commit has put in doubt. */
export function CommitCard({ items }: { items: Items }) {
  const card = useFocusOnArrival();
  const failing = items.filter(({ reasons }) => reasons[0] === "check-failed").length;
  return (
    <article
      ref={card}
      class={`card ${failing > 0 ? "bad" : "warn"}`}
      tabIndex={-1}
      aria-labelledby="why"
      aria-describedby="stake"
    >
      <header>
        <h2 id="why">One commit affects {items.length} facts</h2>
        <p id="stake">
          Agents still get them, with a warning, until you decide. You can answer for all of them at once.
        </p>
        <Commit item={items[0]} />
      </header>
      <ol class="together">
        {items.map((item) => (
          <li key={item.memory.id}>
            <div class="part">
              <h3 class="label why">
                {reasonsInWords(item)[0]} <a href={linkToMemory(item.memory.id)}>History</a>
              </h3>
              <Fact memory={item.memory} against={item.suggestion?.fact} />
              <Suggested item={item} />
            </div>
            <div class="part">
              <Findings memory={item.memory} item={item} />
            </div>
          </li>
        ))}
      </ol>
    </article>
  );
}
