import type { Command } from "commander";
import type { PruneResult } from "../../operations/upkeep/prune.js";
import { counted, memories } from "../../text/display/values.js";
import { addCommand, answering, type Invocation } from "../define.js";
import { showMemories } from "../output/memory.js";
import { showPrune, showScopes, showStats } from "../output/reports.js";
import { isInteractive, requireConsent } from "../terminal.js";

async function prune({
  store,
  flags,
  options,
}: Invocation<{ purge?: boolean; dryRun?: boolean }>): Promise<PruneResult> {
  if (flags.yes || options.dryRun) return store.prune(options);
  const due = await store.prune({ ...options, dryRun: true });
  // A script that purges learns on its first run that it needs --yes, and not on the day that something is due.
  if (due.deleted.length > 0 || (options.purge && !isInteractive(flags))) {
    const what = due.deleted.length > 0 ? memories(due.deleted.length) : "expired and long-retired memories";
    await requireConsent(flags, `delete ${what}`, showPrune(due));
  }
  return store.prune({ ...options, preview: due.preview });
}

export function addUpkeepCommands(program: Command): void {
  addCommand(program, "stats", {
    summary: "Count the memories by status, and those that wait for review.",
    examples: ["stats --all"],
  }).action(
    answering(
      ({ store }) => store.stats(),
      (stats, { db, store }) => showStats(stats, db, store.scope),
    ),
  );

  addCommand(program, "scopes", {
    summary: "List the projects and users that have memories.",
    details: "Add --all to see those outside the current scope, with the ids that --project takes.",
    examples: ["scopes --all"],
  }).action(answering(({ store }) => store.scopes(), showScopes));

  addCommand(program, "prune", {
    summary: "Clear out expired working notes, and archive agents' unused memories.",
    details: `It asks before it deletes anything, and restore brings back an archived memory. It never
      archives what a person said or confirmed, and leaves pinned memories, decisions and lessons alone.`,
    examples: ["prune --purge --dry-run"],
  })
    .option("--purge", "also delete for good the expired memories, and those retired over 180 days ago")
    .option("--dry-run", "only show what would be archived or deleted")
    .action(answering(prune, showPrune));

  addCommand(program, "signal <event>", {
    summary: "Say that an event has happened, so that memories which depend on it are reviewed.",
    details: "A memory names its events with --recheck-on.",
    examples: ["signal new-hire"],
  }).action(
    answering(
      ({ store, args: [event = ""] }) => store.signal(event),
      (sent, { store }) =>
        `Sent ${memories(sent.memories.length)} to review.\n${showMemories(sent.memories, store.scope)}`.trim(),
    ),
  );

  addCommand(program, "end-session", {
    summary: "Expire the working notes of this scope now.",
    examples: ["end-session --session s1"],
  }).action(
    answering(
      ({ store }) => store.endSession(),
      ({ ended }) => `Expired ${counted(ended.length, "working note")}.`,
    ),
  );
}
