import { useRef, useState } from "preact/hooks";
import type { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { announce } from "../announce.js";
import { asFailure } from "../api.js";
import { linkToMemory } from "../route.js";
import { useSession } from "../session.js";

interface Change {
  label: string;
  of: Memory;
  /** The memory on whose page it can be undone: after a correction, the new one. */
  ledTo: string;
}

/** What the person changes on a memory's page, and the way back. */
export function useChanges(memory: Memory, reload: () => Promise<void>, changed: () => void) {
  const { call } = useSession();
  const [changes, setChanges] = useState<Change[]>([]);
  const [failure, setFailure] = useState<{ id: string; error: StilltrueError }>();
  const [busy, setBusy] = useState(false);
  const isRunning = useRef(false);
  const last = changes.findLast(({ ledTo }) => ledTo === memory.id);

  /** `work` gives the id of the memory to show next. */
  async function step(work: () => Promise<string>): Promise<boolean> {
    if (isRunning.current) return false;
    isRunning.current = true;
    setBusy(true);
    setFailure(undefined);
    const next = await work().catch((error: unknown) =>
      setFailure({ id: memory.id, error: asFailure(error) }),
    );
    if (next && next !== memory.id) location.replace(linkToMemory(next));
    else await reload();
    changed();
    isRunning.current = false;
    setBusy(false);
    return next !== undefined;
  }

  return {
    last,
    busy,
    failure: failure?.id === memory.id ? failure.error : undefined,
    change: (label: string, act: () => Promise<{ memory: Memory }>) =>
      step(async () => {
        const ledTo = (await act()).memory.id;
        setChanges([...changes, { label, of: memory, ledTo }]);
        announce(label);
        return ledTo;
      }),
    undo: (change: Change) =>
      step(async () => {
        await call("undo", { id: change.of.id });
        setChanges(changes.filter((other) => other !== change));
        announce(`Undone: ${change.label}`);
        return change.of.id;
      }),
  };
}
