import { REPAIRED } from "../../model/bookkeeping.js";
import { STATUSES } from "../../model/memory.js";
import type {
  DigestChange,
  DigestMemory,
  DigestResult,
  DigestSection,
} from "../../operations/review/digest.js";
import type { MaintainResult, MaintainStep } from "../../operations/upkeep/maintain.js";
import { localTime, memories, oneLine, shortened } from "../../text/display/values.js";
import { codeSpan } from "../../util/escaping.js";
import { scopeInWords } from "./memory.js";
import { paint, showNotices } from "./text.js";

/** Keeps a line within the 998 bytes that mail allows, in any script. */
const LONGEST_FACT = 280;
const LONGEST_DETAIL = 100;

interface Format {
  title(text: string): string;
  heading(text: string): string;
  /** Every stored text goes through this, on one line already. */
  quote(text: string): string;
  /** No line may start with stored text: `mail` reads `~` there as a command, and a lone dot as the end. */
  item(first: string, details: string[]): string;
}

const FORMATS = {
  text: {
    title: (text) => text,
    heading: (text) => text,
    quote: (text) => text,
    item: (first, details) => [`  ${first}`, ...details].join(`\n${" ".repeat(14)}`),
  },
  markdown: {
    title: (text) => `# ${text}`,
    heading: (text) => `## ${text}\n`,
    quote: codeSpan,
    item: (first, details) => [`- ${first}`, ...details].join("\n  - "),
  },
} satisfies Record<string, Format>;

const SPEAKERS = new Map([
  ["agent", "an agent's words"],
  ["tool", "tool output"],
  ["import", "imported"],
]);

function sectionsOf(digest: DigestResult, format: Format): string[] {
  const quote = (text: string, longest = LONGEST_DETAIL) => format.quote(shortened(oneLine(text), longest));
  const line = ({ id, fact }: DigestMemory) => `${quote(id, 40)}  ${quote(fact, LONGEST_FACT)}`;
  const source = (memory: DigestMemory) => {
    const speaker = memory.reported ? "the user, as an agent reports" : SPEAKERS.get(memory.origin);
    const scope = digest.scope === "all" ? `, in ${quote(scopeInWords(memory.scope))}` : "";
    return `from ${quote(memory.source)}${speaker ? ` (${speaker})` : ""}${scope}`;
  };
  const why = ({ reason }: DigestChange) => (reason ? `: ${quote(reason, LONGEST_FACT)}` : "");
  const who = ({ actor }: DigestChange) => (actor === "agent" ? "an agent" : "a person");
  const fate = ({ status }: DigestMemory) =>
    status !== "live" && STATUSES.includes(status) ? [`now ${status}`] : [];

  function section<Item extends { memory: DigestMemory }>(
    name: string,
    { items, total }: DigestSection<Item>,
    detailsOf: (item: Item) => string[],
  ): string[] {
    if (total === 0) return [];
    const lines = items.map((item) =>
      format.item(line(item.memory), [source(item.memory), ...detailsOf(item)]),
    );
    if (total > items.length) lines.push(format.item(`and ${total - items.length} more`, []));
    return [[format.heading(`${name} (${total})`), ...lines].join("\n")];
  }

  return [
    ...section("Failing checks", digest.failing, ({ evidence }) =>
      evidence.map((found) => `found: ${quote(found, LONGEST_FACT)}`),
    ),
    ...section("In doubt", digest.doubted, ({ changes }) =>
      changes.map(
        ({ path, commit }) =>
          `what it rested on has changed: ${quote(path)}${commit ? `, in commit ${quote(commit.slice(0, 7))}` : ""}`,
      ),
    ),
    ...section("Pending", digest.held, (held) => [
      `${held.request ? "an agent asks" : "needs your approval"}${why(held)}`,
    ]),
    ...section("Superseded", digest.replaced, (change) => [
      change.reason?.startsWith(REPAIRED)
        ? `repaired by ${who(change)}${why({ ...change, reason: change.reason.slice(REPAIRED.length) })}`
        : `replaced by ${who(change)}${why(change)}`,
      ...(change.replacement ? [`now ${line(change.replacement)}`, source(change.replacement)] : []),
      `to undo: ${quote(change.undo)}`,
    ]),
    ...section("Forgotten by agents", digest.forgotten, (change) =>
      change.reason ? [`why${why(change)}`] : [],
    ),
    ...section("Removed from their files", digest.removed, ({ undo }) => [`to undo: ${quote(undo)}`]),
    ...section("Expired", digest.expired, ({ at }) => [`expired ${localTime(at)}`]),
    ...section("Expired while pending", digest.lapsed, () => []),
    ...section("Archived as unused", digest.archived, () => []),
    ...section("New", digest.added, ({ memory, hides }) => [
      ...fate(memory),
      ...hides.map((hidden) => `overrides a memory of a wider scope: ${line(hidden)}`),
    ]),
  ];
}

/** Never coloured or wrapped, since it is made for mail and files. */
export function showDigest(digest: DigestResult, name: keyof typeof FORMATS): string {
  const format: Format = FORMATS[name];
  const { scope, review } = digest;
  const where = scope === "all" ? "all scopes" : format.quote(shortened(scopeInWords(scope), LONGEST_FACT));
  const span = `in ${where} since ${localTime(digest.since)}`;
  const command = (flags = "") => format.quote(`stilltrue review${scope === "all" ? " --all" : ""}${flags}`);
  const { agent, person } = review.byParty;
  const waiting =
    [
      person > 0 && `${memories(person)} ${person === 1 ? "waits" : "wait"} for your review: ${command()}`,
      agent > 0 && `An agent can settle ${memories(agent)} from the files: ${command(" --for agent")}`,
    ]
      .filter(Boolean)
      .join("\n\n") || "Nothing waits for review.";
  const sections = sectionsOf(digest, format);
  if (sections.length === 0) return `Nothing new ${span}. ${waiting}`;
  const retired = [digest.forgotten, digest.expired, digest.lapsed, digest.archived];
  const undo = retired.some(({ total }) => total > 0)
    ? [`To bring one back: ${format.quote("stilltrue restore ID")}`]
    : [];
  return [format.title(`Memory ${span}`), ...sections, ...undo, waiting].join("\n\n");
}

const STYLES = { done: "green", skipped: "dim", failed: "red" } as const;

function showStep({ name, status, summary, error, milliseconds }: MaintainStep): string {
  const took = milliseconds < 1000 ? "" : ` (${Math.round(milliseconds / 1000)} s)`;
  const code = error ? ` [${error.code}]` : "";
  return `${name.padEnd(10)}${paint(STYLES[status], status.padEnd(9))}${oneLine(summary)}${code}${took}`;
}

/** The digest also lists what was retired, but it may be skipped, and does not list what moved or was kept. */
function showFollowed({ retired, removed, moved, spared }: MaintainResult["followed"]): string[] {
  const item = (what: string, { id, fact }: { id: string; fact: string }, detail: string) =>
    oneLine(`${what} ${id} "${shortened(fact, LONGEST_DETAIL)}": ${shortened(detail, LONGEST_FACT)}`);
  return [
    ...retired.map((one) => item("Retired", one, `${one.reason}. To undo: ${one.undo}`)),
    ...(retired.length > 0 && removed > retired.length ? [`… and ${removed - retired.length} more.`] : []),
    ...moved.map((one) => item("Moved", one, `from ${one.from} to ${one.to}`)),
    ...spared.map((one) => item("Kept", one, one.reason)),
  ];
}

export function showUpkeep(
  { outcome, at, steps, followed, notices, digest }: MaintainResult,
  format: "text" | "markdown",
): string {
  if (outcome === "already-running") return "Another run is doing the upkeep now.";
  if (outcome === "already-done") return "Another run has just done the upkeep.";
  // Only systemd dates the lines of a log.
  const lines = [
    paint("bold", `Upkeep at ${localTime(at)}`),
    ...steps.map(showStep),
    ...showFollowed(followed),
    ...showNotices(notices),
  ];
  // Indented, they are a code block, in which no path can be taken for markup.
  const margin = format === "markdown" ? "    " : "";
  const report = lines.map((line) => margin + line).join("\n");
  return digest ? `${report}\n\n${showDigest(digest, format)}` : report;
}
