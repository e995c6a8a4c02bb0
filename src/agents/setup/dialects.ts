// The hook reads this table at every event, so it imports nothing.

/** The hook's own names for its events, which are Claude Code's. */
export const EVENT_NAMES = ["SessionStart", "UserPromptSubmit", "SessionEnd"] as const;
export type EventName = (typeof EVENT_NAMES)[number];

/** Where two hosts' signs both fit an event, the earlier one sent it. */
export const HOOK_HOSTS = ["claude", "cursor", "gemini", "codex", "vscode", "copilot"] as const;
export type HookHost = (typeof HOOK_HOSTS)[number];

/** How a host's file lists its hooks. */
export interface HookForm {
  /** An event has groups, each with `hooks`. Else it has the hooks themselves, and the file has a `version`. */
  isGrouped: boolean;
  /** The field that the host shows for a hook. */
  label?: "statusMessage" | "name";
  /** The units of `timeout` in a second. */
  perSecond: number;
  /** The seconds above which the host warns of a `timeout` at the end. */
  mostAtTheEnd?: number;
}

/** What a host sends to a hook, takes from it and can attest. */
export interface Dialect {
  /** Its names for the events at which the hook is of use. */
  events: Partial<Record<EventName, string>>;
  /** Whether this host sent the event. A variable alone is no proof, since a host inherits those of one that started it. */
  sent(event: Record<string, unknown>): boolean;
  /** The other hosts whose hooks it runs too. */
  alsoRuns: HookHost[];
  /** Names the project, wherever the conversation has gone since. */
  projectVariable?: string;
  /** It sends the first prompt while the hook is still at the start. */
  overlaps?: boolean;
  /** What it puts before the person's words in a prompt. */
  preamble?: RegExp;
  /** Where it takes text for the model. */
  context: ("hookSpecificOutput" | "additionalContext" | "additional_context")[];
  /** Where it takes a line for the person. Standard error only reaches its log. */
  warning: "systemMessage" | "progress" | "stderr";
  /** It marks the turns that a person typed. Any other host attests nothing, and what is learned from it is pending. */
  marksTyped: boolean;
  form: HookForm;
}

const { env } = process;
const START_AND_PROMPT = { SessionStart: "SessionStart", UserPromptSubmit: "UserPromptSubmit" };
const ALL_THREE = { ...START_AND_PROMPT, SessionEnd: "SessionEnd" };
const isSession = (id: unknown, variable: string) => id !== undefined && id === env[variable];

export const DIALECTS: Record<HookHost, Dialect> = {
  claude: {
    events: ALL_THREE,
    sent: ({ session_id }) => isSession(session_id, "CLAUDE_CODE_SESSION_ID"),
    alsoRuns: [],
    projectVariable: "CLAUDE_PROJECT_DIR",
    context: ["hookSpecificOutput"],
    warning: "systemMessage",
    marksTyped: true,
    form: { isGrouped: true, label: "statusMessage", perSecond: 1 },
  },
  cursor: {
    // Its hook for a prompt can only let the prompt pass or stop it.
    events: { SessionStart: "sessionStart", SessionEnd: "sessionEnd" },
    sent: (event) => "cursor_version" in event || "conversation_id" in event,
    alsoRuns: ["claude"],
    projectVariable: "CURSOR_PROJECT_DIR",
    context: ["additional_context"],
    warning: "stderr",
    marksTyped: false,
    form: { isGrouped: false, perSecond: 1 },
  },
  gemini: {
    events: { ...ALL_THREE, UserPromptSubmit: "BeforeAgent" },
    sent: (event) =>
      event.hook_event_name === "BeforeAgent" || isSession(event.session_id, "GEMINI_SESSION_ID"),
    // "gemini hooks migrate" copies them.
    alsoRuns: ["claude"],
    // With -p, the hook's own answer to the start. Within it, each "<" is escaped.
    preamble: /^<hook_context>[^<]*<\/hook_context>\s*/,
    context: ["hookSpecificOutput"],
    warning: "systemMessage",
    marksTyped: false,
    form: { isGrouped: true, label: "name", perSecond: 1000 },
  },
  codex: {
    events: ALL_THREE,
    sent: ({ turn_id, transcript_path: path }) =>
      turn_id !== undefined || path === null || /[\\/]rollout-[^\\/]*$/.test(String(path)),
    // It loads Claude Code's plugins.
    alsoRuns: ["claude"],
    context: ["hookSpecificOutput"],
    warning: "systemMessage",
    marksTyped: false,
    form: { isGrouped: true, label: "statusMessage", perSecond: 1, mostAtTheEnd: 3 },
  },
  // These two read the same files and send much the same events, so each is answered in a form that both take.
  vscode: {
    events: START_AND_PROMPT,
    sent: (event) => "timestamp" in event && ("transcript_path" in event || "hookEventName" in event),
    alsoRuns: ["claude", "copilot"],
    context: ["hookSpecificOutput", "additionalContext"],
    warning: "systemMessage",
    marksTyped: false,
    form: { isGrouped: false, perSecond: 1 },
  },
  copilot: {
    events: ALL_THREE,
    sent: (event) => "timestamp" in event,
    alsoRuns: ["claude", "vscode"],
    overlaps: true,
    context: ["hookSpecificOutput", "additionalContext"],
    warning: "progress",
    marksTyped: false,
    form: { isGrouped: false, perSecond: 1 },
  },
};

/** `named` is the host that the hook was registered for, which need not be the one that runs it. */
export function hostOfEvent(event: Record<string, unknown>, named: HookHost | undefined): HookHost {
  const mayRunIt = (host: HookHost) => !named || host === named || DIALECTS[host].alsoRuns.includes(named);
  return HOOK_HOSTS.find((host) => mayRunIt(host) && DIALECTS[host].sent(event)) ?? named ?? "claude";
}
