import type { NewRecord } from "../model/record.js";

export const REDACTED = "[redacted]";

export interface Span {
  start: number;
  end: number;
}

/** Gives the spans to take out of a text, sorted by their starts. */
export type SpanFinder = (text: string) => Span[];

export const reachOfMemory = ({ id }: NewRecord) => `id ${id}`;

/** A redaction reaches the whole store, some scopes, or some memories. These are the three that cover this memory. */
export function reachesOf(record: NewRecord): string[] {
  return ["all", record.scope, reachOfMemory(record)];
}

export function redactText(text: string, find: SpanFinder, marker = REDACTED): string {
  let redacted = "";
  let copied = 0;
  for (const { start, end } of find(text)) {
    if (start >= copied) redacted += text.slice(copied, start) + marker;
    copied = Math.max(copied, end);
  }
  return redacted + text.slice(copied);
}

function redactJson(value: unknown, find: SpanFinder): unknown {
  if (typeof value === "string") return redactText(value, find);
  if (typeof value === "number") return find(String(value)).length > 0 ? REDACTED : value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => redactJson(item, find));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [redactText(name, find), redactJson(item, find)]),
  );
}

function holds(value: unknown, find: SpanFinder): boolean {
  if (typeof value === "object" && value !== null)
    return Object.values(value).some((item) => holds(item, find));
  return (typeof value === "string" || typeof value === "number") && find(String(value)).length > 0;
}

/**
 * The memory with the spans taken out of every field that holds a user's text.
 * `tagOf` tells keys apart that would otherwise become one, and so join two lineages.
 */
export function redactRecord<Stored extends NewRecord>(
  record: Stored,
  find: SpanFinder,
  tagOf: (key: string) => string,
): Stored {
  const redact = <Text extends string | null>(text: Text) => (text && redactText(text, find)) as Text;
  const { key, proposal, request } = record;
  return {
    ...record,
    fact: redact(record.fact),
    subject: redact(record.subject),
    key: key && find(key).length > 0 ? redactText(key, find, `[redacted ${tagOf(key)}]`) : key,
    source: redact(record.source),
    recheck: redact(record.recheck),
    recheckOn: record.recheckOn.map(redact),
    metadata: redactJson(record.metadata, find) as Stored["metadata"],
    proposal: proposal && { ...proposal, reason: redact(proposal.reason) },
    request: request && { ...request, reason: redact(request.reason) },
    // A check with a gap in it would fail for ever, or run another command than the one allowed.
    checks: record.checks
      .filter(({ check: { type: _type, ...fields } }) => !holds(fields, find))
      .map((one) => {
        if (!holds([one.foundIn, one.verified?.evidence, one.verified?.foundIn, one.dismissed], find))
          return one;
        const { foundIn: _foundIn, verified: _verified, dismissed: _dismissed, ...check } = one;
        return check;
      }),
  };
}
