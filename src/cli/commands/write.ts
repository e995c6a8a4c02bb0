import type { Command } from "commander";
import type { Check } from "../../model/check.js";
import type { Citation } from "../../model/citation.js";
import { KINDS, ORIGINS, TIERS, TRIGGERS } from "../../model/memory.js";
import type { CorrectInput, PromoteOptions, RememberInput, Store } from "../../store.js";
import { CHECK_HELP, checkOption, citeOption } from "../check-option.js";
import { addCommand, answering, answeringById, type Invocation } from "../define.js";
import {
  choice,
  expiresOption,
  toJson,
  toList,
  toNumber,
  typedText,
  WIDER_SCOPES,
  type WiderScope,
  widerScope,
} from "../options.js";
import { showChange } from "../output/memory.js";

type Flagged<Input> = Omit<Partial<Input>, "scope" | "fact"> & { scope?: WiderScope };
type Checked<Options> = Options & { check?: Check[]; cite?: Citation[] };

const scopeOption = () =>
  choice(
    "--scope <wider>",
    "store it for all projects and users, for this user in every project, or for the whole project",
    WIDER_SCOPES,
  );

function addSlotOptions(command: Command): Command {
  return command
    .option(
      "-k, --key <key>",
      "a name for something with one value; the new fact replaces the one with this key",
    )
    .option("--subject <topic>", "a topic to filter by; unlike a key, it replaces nothing")
    .addOption(choice("--kind <kind>", "what sort of fact it is", KINDS))
    .addOption(expiresOption())
    .option("--source <source>", "the message, file or command that it comes from");
}

function addWriteOptions(command: Command): Command {
  return addSlotOptions(command)
    .addOption(choice("--origin <who>", "who said it; by default, the user", ORIGINS))
    .addOption(choice("--trigger <event>", "why it is stored now", TRIGGERS))
    .addOption(checkOption())
    .addOption(citeOption())
    .addHelpText("after", CHECK_HELP)
    .option("--at <when>", "when it was said, if not now")
    .option("--confidence <0-1>", "how certain the fact is", toNumber)
    .option("--pinned", "put it in every context, and keep its confidence from falling")
    .option("--recheck-on <event>", "send it to review when signal names this event; may be repeated", toList)
    .option("--metadata <json>", "any other data to store with it", toJson)
    .option("--reason <why>", "why it replaces an older memory");
}

function typedBy({ actor }: Store) {
  return { source: "command line", origin: actor === "person" ? "user" : "agent" } as const;
}

async function remember({
  store,
  args,
  options: { check, cite, ...options },
}: Invocation<Checked<Flagged<RememberInput>>>) {
  return store.remember({
    ...typedBy(store),
    trigger: store.actor === "person" ? "user-affirmed" : "task-completion",
    ...options,
    checks: check,
    citations: cite,
    scope: widerScope(store, options.scope),
    fact: await typedText(args),
  });
}

async function correct(
  store: Store,
  id: string,
  { args, options: { check, cite, ...options } }: Invocation<Checked<Partial<CorrectInput>>>,
) {
  return store.correct(id, {
    ...typedBy(store),
    ...options,
    checks: check,
    citations: cite,
    fact: await typedText(args.slice(1)),
  });
}

function promote(store: Store, id: string, { options }: Invocation<Flagged<PromoteOptions>>) {
  return store.promote(id, { ...options, scope: widerScope(store, options.scope) });
}

export function addWritingCommands(program: Command): void {
  addWriteOptions(
    addCommand(program, "remember <fact...>", {
      summary: "Store one fact.",
      details: `A dash reads the fact from standard input. An expiry is read from words such as "until
      Friday", and checks from the paths and names that the fact mentions. A fact with a secret in it is
      refused.`,
      examples: [
        'remember "We install with pnpm" --key package-manager',
        'remember "Staging is down until Friday"',
        'remember "The database is Postgres 15" --check "dependency postgres 15"',
      ],
    }),
  )
    .addOption(
      choice("--tier <tier>", "session makes it a working note, which expires within 24 hours", TIERS),
    )
    .addOption(scopeOption())
    .action(answering(remember, showChange));

  addWriteOptions(
    addCommand(program, "correct <id> <fact...>", {
      summary: "Replace a memory with what is true now.",
      details: `The old memory is superseded, and stays in history. The new one keeps its key, kind, subject
      and pin.`,
      examples: ['correct k3f "We install with Bun" --reason "moved in March"'],
    }),
  ).action(answeringById(correct, showChange));

  addSlotOptions(
    addCommand(program, "promote <id>", {
      summary: "Turn a working note into a durable memory.",
      examples: ["promote k3f --kind lesson"],
    }),
  )
    .addOption(scopeOption())
    .action(answeringById(promote, showChange));
}
