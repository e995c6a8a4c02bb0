import type { ComponentChildren } from "preact";
import type { Memory } from "../../model/memory.js";
import { Checks } from "../parts/checks.js";
import { Confidence } from "../parts/confidence.js";
import { Fact } from "../parts/fact.js";
import { Fields } from "../parts/fields.js";
import { Warnings } from "../parts/warnings.js";
import { When } from "../parts/when.js";
import { useSession } from "../session.js";
import { scopeName, speakerOf } from "../words.js";

const TOLD_BY_THE_CARD = [
  "check-failed",
  "held",
  "conflict",
  "recheck",
  "low-confidence",
  "likely-stale",
  "undated",
];

interface Props {
  memory: Memory;
  label?: ComponentChildren;
  /** The fact beside it. */
  against?: string | undefined;
}

/** One memory on a card: its words, the evidence, and where it came from. */
export function Side({ memory, label, against }: Props) {
  const { scopes } = useSession();
  const { status, confirmedAt, expiresAt, metadata } = memory;
  const isHeld = status === "pending";
  return (
    <div class="side">
      <div class="said">
        {label && <h3 class="label">{label}</h3>}
        <Fact memory={memory} against={against} />
        <Warnings memory={memory} except={TOLD_BY_THE_CARD} />
        <Checks checks={memory.checks} />
      </div>
      <Fields
        of={{
          Source: memory.source,
          "Said by": speakerOf(memory),
          [isHeld ? "Proposed" : "Confirmed"]: confirmedAt ? <When at={confirmedAt} /> : "No date",
          Project: scopeName(memory.scope, scopes),
          Confidence: status === "live" && <Confidence value={memory.confidence} />,
          Ends: expiresAt && <When at={expiresAt} brief />,
          Key: isHeld && memory.key,
          Subject: isHeld && memory.subject,
          Metadata: isHeld && Object.keys(metadata).length > 0 && JSON.stringify(metadata),
        }}
      />
    </div>
  );
}
