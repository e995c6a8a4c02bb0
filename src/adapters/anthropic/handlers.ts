import type { MemoryToolHandlers } from "@anthropic-ai/sdk/helpers/beta/memory";
import type * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import { parseInput } from "../../operations/input/parse.js";
import { maskSecrets } from "../../screen/secrets.js";
import type { Store } from "../../store/store.js";
import { Slots } from "../slots.js";
import { COMMANDS, ROOT } from "./commands.js";
import { insert, replaceText } from "./edit.js";
import { create, remove, rename } from "./tree.js";
import { view } from "./view.js";

/** The tool's own messages repeat the path and the text that were asked for. */
function withoutSecrets(error: unknown): never {
  if (!(error instanceof StilltrueError)) throw error;
  const masked = maskSecrets(error.message);
  throw masked === error.message ? error : new StilltrueError(error.code, masked);
}

/**
 * The six commands of Anthropic's memory tool, on files kept in the scope of a stilltrue handle. They always act
 * as an agent, and run in the order in which they were called.
 *
 * @example
 * const tools = [betaMemoryTool(memoryToolHandlers(store))];
 */
export function memoryToolHandlers(store: Store): MemoryToolHandlers {
  const slots = new Slots(store, { source: "Anthropic's memory tool", content: "file", key: "path" });
  const handler =
    <Schema extends z.ZodObject>(
      schema: Schema,
      run: (slots: Slots, command: z.output<Schema>) => Promise<string>,
    ) =>
    (command: unknown) =>
      slots.inTurn(ROOT, async () => run(slots, parseInput(schema, command))).catch(withoutSecrets);
  const handlers: MemoryToolHandlers = {
    view: handler(COMMANDS.view, view),
    create: handler(COMMANDS.create, create),
    str_replace: handler(COMMANDS.str_replace, replaceText),
    insert: handler(COMMANDS.insert, insert),
    delete: handler(COMMANDS.delete, remove),
    rename: handler(COMMANDS.rename, rename),
  };
  // The SDK looks a command up by the model's word, and must not find "constructor".
  return Object.assign(Object.create(null), handlers);
}
