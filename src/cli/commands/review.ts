import type { Command } from "commander";
import type { Citation } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import type { Party, ReviewItem } from "../../model/review.js";
import { PARTIES } from "../../model/review.js";
import type { HandleScope } from "../../model/scope.js";
import type { ReviewResult } from "../../operations/review/review.js";
import type { ConfirmOptions, ForgetOptions, Store } from "../../store.js";
import type { Step } from "../../text/display/review.js";
import {
  type Choice,
  choicesFor,
  EDIT,
  EDITED,
  isAboutFiles,
  isEditable,
  joined,
  othersInWords,
  reasonsInWords,
  relationInWords,
  requestInWords,
  SKIP,
  UNDO,
} from "../../text/display/review.js";
import { counted, oneLine, shortened } from "../../text/display/values.js";
import { groupBy } from "../../util/collections.js";
import { citeOption } from "../check-option.js";
import { addCommand, answeringById, type Invocation, print, printResult, withStore } from "../define.js";
import { choice, expiresOption, toNumber } from "../options.js";
import { showChange, showChecks, showMemory } from "../output/memory.js";
import { showAdvice } from "../output/repair.js";
import { paint, showNotices, wrap } from "../output/text.js";
import { isInteractive, Keyboard } from "../terminal.js";

/** A pending memory is shown whole: nobody should approve words or checks that they have not seen. */
function showItem(item: ReviewItem, scope: HandleScope): string {
  const { memory, related, request, changeReason } = item;
  return [
    paint("bold", reasonsInWords(item).join(" · ")),
    showMemory(memory, { withScope: scope === "all", whole: memory.status === "pending" }),
    ...showChecks(memory),
    ...showAdvice(item),
    ...(request ? wrap(requestInWords(request), 0) : []),
    ...(changeReason ? wrap(`Reason for the change: ${oneLine(changeReason)}`, 0) : []),
    ...[...groupBy(related, (other) => relationInWords(item, other))].flatMap(([relation, others]) => [
      `${relation}:`,
      ...others.map((other) => showMemory(other)),
    ]),
  ].join("\n");
}

function showOthers({ others = 0 }: ReviewResult, party: Party | undefined): string[] {
  return party === "person" && others > 0
    ? [paint("dim", `${othersInWords(others)} To see all: stilltrue review --for all`)]
    : [];
}

function showQueue(queue: ReviewResult, scope: HandleScope, party: Party | undefined): string {
  const { items, total, others } = queue;
  const footer =
    total === 0
      ? `Nothing waits for ${party === "agent" ? "an agent" : others ? "you" : "review"}.`
      : `${items.length} of ${total} waiting. Settle each with confirm, correct, forget, approve, reject or dismiss.`;
  return [
    ...items.map((item) => showItem(item, scope)),
    [footer, ...showOthers(queue, party)].join("\n"),
  ].join("\n\n");
}

const MOST_OF_A_COMMIT = 1000;

/** One sitting at the terminal: a card at a time, and one key for each decision. */
class Sitting {
  readonly #keyboard = new Keyboard();
  readonly #skipped = new Set<string>();
  /** For each decision, the ids that it was about. */
  readonly #decisions: string[][] = [];
  /** Listed once, since each takes a look at the history. */
  #doubts: ReviewItem[] | undefined;

  constructor(
    private readonly store: Store,
    private readonly party: Party | undefined,
  ) {}

  #settled(label: string, ids: string[]): void {
    this.#decisions.push(ids);
    print(paint("green", `✓ ${label}`));
  }

  #take(step: Step): Promise<unknown> {
    const { verb, id, ...options } = step;
    // Each step has the options of its own verb.
    return this.store[verb](id, options as never);
  }

  /** If a step fails, those before it can still be undone. */
  async #decide({ label, steps }: Pick<Choice, "label" | "steps">): Promise<void> {
    const ids: string[] = [];
    try {
      for (const step of steps) {
        await this.#take(step);
        ids.push(step.id);
      }
    } finally {
      if (ids.length > 0) this.#settled(ids.length < steps.length ? `${label}, in part` : label, ids);
    }
  }

  /** Offers one answer for all that a commit caused, once it has shown them. */
  async #settleCommit(items: readonly ReviewItem[]): Promise<void> {
    for (const item of items)
      print(`\n${[showMemory(item.memory), ...showAdvice({ ...item, commit: undefined })].join("\n")}`);
    const choices = joined(items.flatMap(choicesFor));
    const pressed = await this.#offer([...choices, { key: "q", label: "back" }]);
    const choice = choices.find(({ key }) => key === pressed);
    if (choice) await this.#decide(choice);
  }

  #offer(offered: readonly Pick<Choice, "key" | "label">[]): Promise<string> {
    print(offered.map(({ key, label }) => `${paint("bold", `[${key}]`)} ${label}`).join("  "));
    return this.#keyboard.next(offered.map(({ key }) => key));
  }

  /** The items in doubt for the same commit as this one, itself included. */
  async #ofSameCommit(own: ReviewItem): Promise<ReviewItem[]> {
    const { commit } = own;
    if (commit === undefined || !isAboutFiles(own)) return [];
    this.#doubts ??= (await this.store.review({ limit: MOST_OF_A_COMMIT, for: this.party })).items.filter(
      isAboutFiles,
    );
    const decided = new Set(this.#decisions.flat());
    return this.#doubts.filter((item) => item.commit === commit && !decided.has(item.memory.id));
  }

  async #correct({ memory: { id, fact }, suggestion }: ReviewItem): Promise<void> {
    const edited = await this.#keyboard.edit("Now true: ", oneLine(suggestion?.fact ?? fact));
    if (!edited?.trim()) return;
    const { notices } = await this.store.correct(id, { fact: edited, ...EDITED });
    this.#settled("corrected", [id]);
    for (const line of showNotices(notices)) print(line);
  }

  async #undo(): Promise<void> {
    for (const id of this.#decisions.pop()?.reverse() ?? []) await this.store.undo(id);
    print(paint("green", "✓ undone"));
  }

  /** Gives false to end the sitting. */
  async #ask(item: ReviewItem): Promise<boolean> {
    const choices = choicesFor(item).filter(({ key }) => key);
    const together = await this.#ofSameCommit(item);
    const offered = [
      ...choices,
      ...(together.length > 1 ? [{ key: "a", label: `all ${together.length} of this commit` }] : []),
      ...(isEditable(item.memory) ? [EDIT] : []),
      ...(this.#decisions.length > 0 ? [UNDO] : []),
      SKIP,
      { key: "q", label: "quit" },
    ];
    const pressed = await this.#offer(offered);
    const choice = choices.find(({ key }) => key === pressed);
    if (choice) await this.#decide(choice);
    else if (pressed === "a") await this.#settleCommit(together);
    else if (pressed === EDIT.key) await this.#correct(item);
    else if (pressed === UNDO.key) await this.#undo();
    else if (pressed === SKIP.key) this.#skipped.add(item.memory.id);
    return pressed !== "q";
  }

  async #walk(limit: number): Promise<void> {
    for (let going = true; going && this.#decisions.length + this.#skipped.size < limit; ) {
      // Asked anew each time, since one decision can settle or change other items.
      const { items, total } = await this.store.review({ limit: this.#skipped.size + 1, for: this.party });
      const item = items.find(({ memory }) => !this.#skipped.has(memory.id));
      if (!item) return;
      const place = `${this.#decisions.length + this.#skipped.size + 1} of ${Math.min(limit, this.#decisions.length + total)}`;
      print(`\n${paint("dim", `── ${place} ──`)}\n${showItem(item, this.store.scope)}`);
      try {
        going = await this.#ask(item);
      } catch (error) {
        if (!(error instanceof StilltrueError)) throw error;
        print(paint("red", oneLine(error.message)));
      }
    }
  }

  async run(limit: number): Promise<void> {
    this.#keyboard.listen();
    try {
      await this.#walk(limit);
    } finally {
      this.#keyboard.release();
    }
    const queue = await this.store.review({ limit: 1, for: this.party });
    const { total } = queue;
    print(
      `\n${counted(this.#decisions.length, "decision")} made. ${total === 0 ? "Nothing" : total} left to review.`,
    );
    print(showOthers(queue, this.party).join());
    const last = this.#decisions.at(-1) ?? [];
    for (const id of last) {
      const { status, fact } = await this.store.get(id);
      const what = last.length > 1 ? `"${shortened(oneLine(fact), 60)}"` : "the last one retired";
      if (status === "forgotten" || status === "superseded")
        print(paint("dim", `To bring back ${what}: stilltrue restore ${oneLine(id)}`));
    }
  }
}

const PLAIN_VERBS = {
  restore: "Make a retired or expired memory live again.",
  approve: "Approve a pending memory, or an agent's change.",
  dismiss: "Take a memory out of the review queue without confirming it.",
  pin: "Put a memory in every context, and keep its confidence from falling.",
  unpin: "Unpin a memory, so that it ages like any other.",
} as const;

async function forget(store: Store, id: string, { options }: Invocation<ForgetOptions>) {
  const supersededBy = options.supersededBy && (await store.resolveId(options.supersededBy));
  return store.forget(id, { ...options, supersededBy });
}

async function review({
  store,
  flags,
  options,
}: Invocation<{ limit: number; list?: boolean; for?: Party | "all" }>): Promise<void> {
  // A program that reads the JSON gets the whole queue, as the library gives it.
  const asked = options.for ?? (flags.json ? "all" : store.actor);
  const party = asked === "all" ? undefined : asked;
  const queue = await store.review({ limit: options.limit, for: party });
  if (isInteractive(flags) && !options.list && queue.total > 0)
    await new Sitting(store, party).run(options.limit);
  else printResult(flags, queue, () => showQueue(queue, store.scope, party));
}

export function addDecidingCommands(program: Command): void {
  addCommand(program, "review", {
    summary: "Go through the memories that need your decision.",
    details: `The review queue has memories that are pending, in conflict, failing a check, or old. At a
      terminal you see one at a time, and settle it with one of the keys shown. Each decision is saved at
      once, and "u" undoes it. Without a terminal, the queue is only printed.`,
    examples: ["review", "review --all --list"],
  })
    .option("-n, --limit <count>", "the most memories to go through", toNumber, 20)
    .option("--list", "only print the queue")
    .addOption(
      choice("--for <who>", "whose part of the queue to show; by default yours, or with --json all", [
        ...PARTIES,
        "all",
      ]),
    )
    .action(withStore(review));

  addCommand(program, "confirm <id>", {
    summary: "Say that a memory is still true.",
    details: "This renews its confidence. To bring back an expired memory, use restore.",
    examples: ["confirm k3f --expires 30d"],
  })
    .addOption(expiresOption())
    .option("--evidence <what>", "what shows that it is still true")
    .addOption(citeOption())
    .action(
      answeringById(
        (store, id, { options: { cite, ...options } }: Invocation<ConfirmOptions & { cite?: Citation[] }>) =>
          store.confirm(id, { ...options, citations: cite }),
        showChange,
      ),
    );

  addCommand(program, "forget <id>", {
    summary: "Retire a memory that is no longer true.",
    details: "It stays in history, and restore brings it back. To get rid of its text for good, use erase.",
    examples: ['forget k3f --reason "we dropped it"'],
  })
    .option("--reason <why>", "why it is no longer true")
    .option("--superseded-by <id>", "the id of a stored memory that replaces it")
    .action(answeringById(forget, showChange));

  addCommand(program, "reject <id>", {
    summary: "Reject a pending memory, or undo an agent's change.",
    examples: ["reject k3f"],
  })
    .option("--reason <why>", "why you reject it")
    .action(
      answeringById(
        (store, id, { options }: Invocation<{ reason?: string }>) => store.reject(id, options),
        showChange,
      ),
    );

  for (const verb of Object.keys(PLAIN_VERBS) as (keyof typeof PLAIN_VERBS)[]) {
    addCommand(program, `${verb} <id>`, { summary: PLAIN_VERBS[verb], examples: [`${verb} k3f`] }).action(
      answeringById(async (store, id) => store[verb](id), showChange),
    );
  }
}
