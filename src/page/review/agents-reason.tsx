import { Text } from "../parts/text.js";
import { useSession } from "../session.js";
import { useLoad } from "../use-load.js";

/** Why an agent retired or replaced a memory. Only the history has it. */
export function AgentsReason({ id }: { id: string }) {
  const { call } = useSession();
  const { data } = useLoad(id, () => call("history", { id }));
  const reason = data?.events.findLast(({ memoryId, actor }) => memoryId === id && actor === "agent")?.reason;
  if (!reason) return null;
  return (
    <>
      {" Reason: "}
      <q dir="auto">
        <Text of={reason} />
      </q>
    </>
  );
}
