import type { Memory } from "../../model/memory.js";
import { hasHidden } from "../hidden.js";
import { Text } from "./text.js";

/** `except` names the codes that the view tells of in its own way. */
export function Warnings({ memory, except }: { memory: Memory; except: readonly string[] }) {
  const messages = memory.warnings.filter(({ code }) => !except.includes(code)).map(({ message }) => message);
  if (hasHidden(memory.fact))
    messages.push("It holds invisible characters, spelt out above. A model reads them.");
  return (
    <>
      {messages.map((message) => (
        <p class="note warn">
          <Text of={message} />
        </p>
      ))}
    </>
  );
}
