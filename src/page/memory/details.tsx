import type { Memory } from "../../model/memory.js";
import { Fields } from "../parts/fields.js";
import { When } from "../parts/when.js";
import { useSession } from "../session.js";
import { capitalised, scopeName, speakerOf } from "../words.js";

export function Details({ memory }: { memory: Memory }) {
  const { scopes } = useSession();
  const when = (at: string | null) => (at ? <When at={at} /> : "Never");
  return (
    <Fields
      of={{
        Source: memory.source,
        "Said by": speakerOf(memory),
        Project: scopeName(memory.scope, scopes),
        Kind: `${capitalised(memory.kind)}${memory.tier === "session" ? ", a working note" : ""}`,
        Key: memory.key,
        Subject: memory.subject,
        Recorded: when(memory.createdAt),
        Confirmed: memory.confirmedAt ? when(memory.confirmedAt) : "No date",
        "Last used": when(memory.lastUsedAt),
        Ends: when(memory.expiresAt),
        "Recheck on": memory.recheckOn.join(", "),
        Metadata: Object.keys(memory.metadata).length > 0 && JSON.stringify(memory.metadata),
        Id: memory.id,
      }}
    />
  );
}
