import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { type Fields, fieldsOf, isFields } from "../../util/json.js";
import { isHostRecord, sentToHost } from "./host-records.js";
import type { UserMessage } from "./user-message.js";

export type { UserMessage };

/** With any of these, Claude Code has put a machine's text into a user's turn. */
const MACHINE_MARKS = [
  "isMeta",
  "isCompactSummary",
  "isSidechain",
  "isVisibleInTranscriptOnly",
  "isVirtual",
  "isSynthetic",
  "textNotTyped",
  "wakeupSource",
  "scheduledTaskId",
  "toolUseResult",
  "parent_tool_use_id",
];

const isMachineMade = (fields: Fields) => MACHINE_MARKS.some((mark) => fields[mark]);
const isByHuman = ({ origin }: Fields) => fieldsOf(origin).kind === "human";

/** A block that is no typed text, such as a tool's result, an image or a file, has none. */
function textOfBlock(block: unknown): string[] {
  if (typeof block === "string") return [block];
  const { type = "text", text, synthetic } = fieldsOf(block);
  return (type === "text" || type === "input_text") && typeof text === "string" && !synthetic ? [text] : [];
}

function textOf(content: unknown): string {
  return [content].flat().flatMap(textOfBlock).join("\n\n");
}

function timeOf(fields: Fields): UserMessage["timestamp"] {
  return [fields, fieldsOf(fields.metadata)]
    .flatMap(({ timestamp, createdAt, created_at }) => [timestamp, createdAt, created_at])
    .find((time) => typeof time === "string" || typeof time === "number" || time instanceof Date);
}

function typed(content: unknown, fields: Fields): UserMessage | undefined {
  const text = textOf(content);
  const line = Number.isSafeInteger(fields.line) ? Number(fields.line) : undefined;
  if (!text.trim()) return undefined;
  const message: UserMessage = { role: "user", content: text, timestamp: timeOf(fields), line };
  return fields.unattested ? { ...message, unattested: true } : message;
}

/** Some of Claude Code's own turns have no mark at all, so only a turn that is marked as a person's counts. */
export function typedInTranscript(entry: Fields): UserMessage | undefined {
  // A program that drives Claude Code can give its turns any origin.
  if (isMachineMade(entry) || /^sdk/.test(String(entry.entrypoint))) return undefined;
  if (entry.type === "user")
    return isByHuman(entry) ? typed(fieldsOf(entry.message).content, entry) : undefined;
  const queued = fieldsOf(entry.attachment);
  const isQueued = entry.type === "attachment" && queued.type === "queued_command" && !isMachineMade(queued);
  return isQueued && isByHuman(queued) ? typed(queued.prompt, entry) : undefined;
}

/** A transcript's turn that may be a person's, but does not say who made it. */
export function isUnattributed(entry: unknown): boolean {
  if (!isFields(entry) || entry.type !== "user" || entry.origin || isMachineMade(entry)) return false;
  return textOf(fieldsOf(entry.message).content) !== "";
}

/** LangChain writes a message as a pair, as `{ type, data }`, or as a call of its constructor. */
function unwrapped(message: unknown): Fields {
  if (Array.isArray(message)) return message.length === 2 ? { role: message[0], content: message[1] } : {};
  const fields = fieldsOf(message);
  if (fields.type === "human" && isFields(fields.data)) return { ...fields.data, type: "human" };
  if (fields.type !== "constructor" || !Array.isArray(fields.id)) return fields;
  return { ...fieldsOf(fields.kwargs), type: fields.id.at(-1) === "HumanMessage" ? "human" : "other" };
}

const USER_ROLE = /^\s*(?:user|human)\s*$/i;
const OTHER_ROLE = /^\s*(?:assistant|ai|model|system|developer|tool|function)\s*$/i;

export function hasUnknownRole(message: unknown): boolean {
  const { role } = unwrapped(message);
  return typeof role === "string" && !USER_ROLE.test(role) && !OTHER_ROLE.test(role);
}

export function unknownRoleNotice(place: string): Notice {
  const message = `${place} has an unknown role. Only messages with the role "user" or "human" are read.`;
  return { code: "unknown-role", message };
}

/** Such a message may be the user's under another name, so it is not passed over in silence. */
export function unknownRoleNotices(messages: readonly unknown[]): Notice[] {
  const at = messages.findIndex(hasUnknownRole);
  return at < 0 ? [] : [unknownRoleNotice(`Message ${at + 1}`)];
}

/** What the user typed in a message of any known shape, if anything. `place` names it in an error. */
export function typedIn(message: unknown, place: string): UserMessage | undefined {
  const fields = unwrapped(message);
  if (isFields(fields.message) || isFields(fields.attachment)) return typedInTranscript(fields);
  if (isHostRecord(fields)) return sentToHost(fields);
  const role = fields.role ?? fields.type;
  if (typeof role !== "string")
    throw new StilltrueError("invalid", `${place} has no role. Give each message as { role, content }.`);
  // LangChain marks with lc_source the summaries and notifications that it sends in the user's role.
  if (!USER_ROLE.test(role) || isMachineMade(fields) || fieldsOf(fields.additional_kwargs).lc_source)
    return undefined;
  const content = fields.parts ?? fields.content;
  if (typeof content === "string" || typeof content === "object") return typed(content, fields);
  throw new StilltrueError(
    "invalid",
    `${place} has no content. Give its text, or a list of blocks or parts.`,
  );
}
