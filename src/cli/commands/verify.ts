import type { Command } from "commander";
import type { HandleScope } from "../../model/scope.js";
import type { RepairResult } from "../../operations/repair/outcome.js";
import type { AllowResult, VerifyProgress, VerifyResult } from "../../operations/verify/verify.js";
import type { Store } from "../../store.js";
import { checkInWords, memories, oneLine } from "../../text/display/values.js";
import { addCommand, answering, answeringById, type Invocation, requireNamedStore } from "../define.js";
import { FINDINGS, reportUndone } from "../failure.js";
import { toMilliseconds } from "../options.js";
import { allowHint, hasWarning, showChecks, showMemory } from "../output/memory.js";
import { showRepair } from "../output/repair.js";
import { paint, showProgress, withProgress } from "../output/text.js";
import { exitOnSignals, requireAgreement } from "../terminal.js";

/** What holds is only counted, unless it is all that was asked about. */
function showVerification({ results, holds, fails, unknown }: VerifyResult, scope: HandleScope): string {
  if (results.length === 0) return "No checks to run. Give a memory one with --check.";
  const cards = results
    .filter(
      ({ result, memory }) =>
        result !== "holds" || hasWarning(memory, "evidence-changed") || results.length === 1,
    )
    .sort((a, b) => Number(a.result === "fails") - Number(b.result === "fails"))
    .map(({ memory }) =>
      [showMemory(memory, { withScope: scope === "all" }), ...showChecks(memory), ...allowHint(memory)].join(
        "\n",
      ),
    );
  const confirmed = results.filter((one) => one.confirmed).length;
  // What a check proves false is past doubting.
  const doubted = results.filter(
    ({ result, memory }) => result !== "fails" && hasWarning(memory, "evidence-changed"),
  ).length;
  const summary = `Checked ${memories(results.length)}: ${holds} holding, ${fails} failing, ${unknown} unknown. Confirmed ${confirmed}.`;
  const footer = [
    summary,
    holds > confirmed && "Only a check that a person wrote, approved or allowed confirms a memory.",
    doubted > 0 && `${doubted} in doubt: what ${doubted === 1 ? "it" : "they"} rested on has changed.`,
    fails + doubted > 0 && "To settle these: stilltrue repair, then stilltrue review",
  ];
  return [...cards, footer.filter(Boolean).join("\n")].join("\n\n");
}

/** A file check may well be unknown. But an allowed command or request has to give a result. */
function whyUnverified({ results, holds, fails }: VerifyResult): string | undefined {
  const open = results.flatMap(({ memory }) => memory.checks).filter(({ result }) => result === "unknown");
  const check = open.find(({ allowed }) => allowed) ?? (holds + fails === 0 ? open[0] : undefined);
  return check && `The result of a check is unknown: ${check.evidence}.`;
}

async function verify({
  store,
  args: [prefix],
  options,
}: Invocation<{ timeout?: number }>): Promise<VerifyResult> {
  const id = prefix === undefined ? undefined : await store.resolveId(prefix);
  exitOnSignals();
  showProgress("Checking…");
  const onProgress = ({ done, total }: VerifyProgress) => showProgress(`Checking: ${done} of ${total} done`);
  const result = await withProgress(store.verify({ id, ...options, onProgress }));
  if (result.fails > 0) process.exitCode = FINDINGS;
  await reportUndone(whyUnverified(result));
  return result;
}

async function repair({ store, options }: Invocation<{ dryRun?: boolean }>): Promise<RepairResult> {
  exitOnSignals();
  showProgress("Repairing…");
  const result = await withProgress(store.repair(options));
  await reportUndone(result.notices.find(({ code }) => code === "no-root" || code === "llm-failed")?.message);
  return result;
}

const needsAllowing = ({ allowed }: { allowed?: boolean }) => allowed !== undefined;

function whatRuns({ checks }: AllowResult["memory"]): string[] {
  return checks.filter(needsAllowing).map((check) => `  ${checkInWords(check)}`);
}

function whatIsWatched({ citations }: AllowResult["memory"]): string[] {
  return citations.filter(needsAllowing).map(({ path, text }) => `  ${oneLine(`${path}: ${text}`)}`);
}

const under = (heading: string, lines: string[]) => (lines.length > 0 ? [heading, ...lines] : []);

async function allow(
  store: Store,
  id: string,
  { flags, options, root }: Invocation<{ revoke?: boolean }>,
): Promise<AllowResult> {
  const memory = await store.get(id);
  const [runs, watched] = [whatRuns(memory), whatIsWatched(memory)];
  const willBeRefused =
    store.actor !== "person" || memory.status !== "live" || runs.length + watched.length === 0;
  if (options.revoke || willBeRefused) return store.allow(id, options);
  const listed = (what: string, lines: string[]) =>
    lines.length > 0 ? [`${what}, in ${root}: ${lines.map((line) => line.trim()).join("; ")}`] : [];
  await requireAgreement(flags, {
    preview: [
      showMemory(memory),
      ...under(`Each verify would run, with your rights, in ${oneLine(root)}:`, runs),
      ...under(
        `These lines in ${oneLine(root)} would be watched, and the token would see how they change:`,
        watched,
      ),
    ].join("\n"),
    question: "Allow that?",
    would: [
      ...listed("let verify run", runs),
      ...listed("show a token how these lines change", watched),
    ].join(", and "),
    remedy: "Add --yes to allow it.",
    ifDeclined: "Nothing was allowed.",
  });
  return store.allow(id);
}

function showAllowance({ outcome, memory }: AllowResult, { root }: Invocation<unknown>): string {
  const all = memory.checks.map((check) => `  ${checkInWords(check)}`);
  const [heading, ...lines] =
    outcome === "allowed"
      ? [
          ...under(`verify now runs, in ${oneLine(root)}:`, all),
          ...under("These lines are now watched:", whatIsWatched(memory)),
        ]
      : [
          ...under("verify no longer runs:", whatRuns(memory)),
          ...under("These lines are no longer watched:", whatIsWatched(memory)),
        ];
  return [paint("green", `${outcome === "allowed" ? "Allowed" : "Revoked"}. ${heading}`), ...lines].join(
    "\n",
  );
}

export function addCheckingCommands(program: Command): void {
  addCommand(program, "verify [id]", {
    summary: "Check whether the memories are still true of the project.",
    details: `It runs the checks of one memory, or of all live memories in the scope. A memory with a
      failing check goes to review. One is confirmed when the checks that a person wrote or approved hold. A
      command or HTTP check runs only after "stilltrue allow".`,
    exits: `Exits 1 if a check fails. Exits 2 if an allowed command or request gave no result, or if every
      memory's result is unknown.`,
    examples: ["verify", "verify k3f --timeout 60"],
  })
    .option(
      "--timeout <seconds>",
      "the time limit for each command or request (default: 10)",
      toMilliseconds(3600),
    )
    .hook("preAction", requireNamedStore)
    .action(answering(verify, (result, { store }) => showVerification(result, store.scope)));

  addCommand(program, "repair", {
    summary: "Correct the facts whose path, name, number or version has changed in the project.",
    details: `It uses only what is committed on the default branch, and restore undoes each correction.
      Pinned memories, decisions, lessons and preferences are left for review, because there the code may be
      what is wrong. With a language model in the config file, it also tries wider corrections.`,
    exits: "Exits 2 if the project's files are not available, or the language model failed.",
    examples: ["repair --dry-run", "repair"],
  })
    .option("--dry-run", "only show what it would do")
    .hook("preAction", requireNamedStore)
    .action(answering(repair, (result, { options }) => showRepair(result, options.dryRun ?? false)));

  addCommand(program, "allow <id>", {
    summary: "Let verify run a memory's command and HTTP checks.",
    details: `It shows what would run, and asks first. It also turns on the file checks and citations of a
      memory that was written with a token, which lets that token see how those files change.`,
    examples: ["allow k3f"],
  })
    .option("--revoke", "withdraw the permission")
    .action(answeringById(allow, showAllowance));
}
