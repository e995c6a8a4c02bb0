import type { Command } from "commander";
import type { ConfirmOptions, ForgetOptions, Store } from "../../store/store.js";
import { addCommand, answeringById, type Invocation, printResult, withStore } from "../define.js";
import { isInteractive } from "../keyboard.js";
import { showChange } from "../output/changes.js";
import { showQueue } from "../output/review.js";
import { walkQueue } from "../review/walk.js";
import { toNumber } from "../values.js";
import { expiresOption } from "./writing.js";

const PLAIN_VERBS = {
  restore: "Serve a retired memory again.",
  approve: "Accept a held memory, or an agent's change.",
  dismiss: "Take a memory out of review as it is.",
  pin: "Keep a memory in every context, and from decay.",
  unpin: "Let a pinned memory age again.",
} as const;

async function forget(store: Store, id: string, { options }: Invocation<ForgetOptions>) {
  const supersededBy = options.supersededBy && (await store.resolveId(options.supersededBy));
  return store.forget(id, { ...options, supersededBy });
}

async function review({
  store,
  flags,
  options,
}: Invocation<{ limit: number; list?: boolean }>): Promise<void> {
  const queue = await store.review({ limit: options.limit });
  if (isInteractive(flags) && !options.list && queue.total > 0) await walkQueue(store, options.limit);
  else printResult(flags, queue, () => showQueue(queue, store.scope));
}

export function addDecidingCommands(program: Command): void {
  addCommand(
    program,
    "review",
    "Go through what waits for you, one key each.",
    "review",
    "review --all --list",
  )
    .option("-n, --limit <count>", "how many to take", toNumber, 20)
    .option("--list", "only list them")
    .action(withStore(review));

  addCommand(program, "confirm <id>", "Say that a memory is still true.", "confirm k3f --expires 30d")
    .addOption(expiresOption())
    .option("--evidence <what>", "what shows it")
    .action(
      answeringById(
        (store, id, { options }: Invocation<ConfirmOptions>) => store.confirm(id, options),
        showChange,
      ),
    );

  addCommand(
    program,
    "forget <id>",
    "Retire a memory. It stays in history.",
    'forget k3f --reason "we dropped it"',
  )
    .option("--reason <why>", "why it no longer holds")
    .option("--superseded-by <id>", "a stored memory that replaces it")
    .action(answeringById(forget, showChange));

  addCommand(program, "reject <id>", "Refuse a held memory, or undo an agent's change.", "reject k3f")
    .option("--reason <why>", "why it is refused")
    .action(
      answeringById(
        (store, id, { options }: Invocation<{ reason?: string }>) => store.reject(id, options),
        showChange,
      ),
    );

  for (const verb of Object.keys(PLAIN_VERBS) as (keyof typeof PLAIN_VERBS)[]) {
    addCommand(program, `${verb} <id>`, PLAIN_VERBS[verb], `${verb} k3f`).action(
      answeringById(async (store, id) => store[verb](id), showChange),
    );
  }
}
