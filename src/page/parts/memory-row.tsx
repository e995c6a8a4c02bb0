import type { Memory } from "../../model/memory.js";
import { shortened } from "../../wording/text.js";
import { linkToMemory } from "../route.js";
import { useSession } from "../session.js";
import { scopeName } from "../words.js";
import { Confidence } from "./confidence.js";
import { StatusBadge } from "./status-badge.js";
import { Text } from "./text.js";
import { When } from "./when.js";

const LONGEST = 220;

export function MemoryRow({ memory }: { memory: Memory }) {
  const { scopes } = useSession();
  const { status, confirmedAt, expiresAt } = memory;
  const has = (wanted: string) => memory.warnings.some(({ code }) => code === wanted);
  return (
    <li>
      <a class={`row ${status}`} href={linkToMemory(memory.id)}>
        <span class="words" dir="auto">
          <Text of={shortened(memory.fact, LONGEST)} />
        </span>
        <span class="standing">
          {has("check-failed") && <span class="badge bad">Check fails</span>}
          {has("conflict") && <span class="badge warn">Conflict</span>}
          {memory.pinned && <span class="badge">Pinned</span>}
          {status === "live" ? <Confidence value={memory.confidence} /> : <StatusBadge status={status} />}
        </span>
        <span class="about">
          <bdi class="project">{scopeName(memory.scope, scopes)}</bdi>
          {memory.kind !== "fact" && <span>{memory.kind}</span>}
          <span>{confirmedAt ? <When at={confirmedAt} brief /> : "undated"}</span>
          {status === "live" && expiresAt && (
            <span class="ends">
              ends <When at={expiresAt} brief />
            </span>
          )}
        </span>
      </a>
    </li>
  );
}
