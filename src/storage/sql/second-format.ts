/** How one database writes the few things in which the step to format 2 differs. */
interface Spelling {
  flag: string;
  scope: string;
  /** A column that holds a JSON array of people's words. */
  list(column: string): string;
  /** A time, so many days later. */
  later(time: string, days: string): string;
  /** When a memory had last been confirmed before an event. */
  confirmedBefore: string;
}

const DAYS = "CASE kind WHEN 'status' THEN 7 WHEN 'hypothesis' THEN 30 WHEN 'version' THEN 180 END";

/** The migration to format 2. `model/record.ts` says what its new columns mean. */
export function secondFormat({ flag, scope, list, later, confirmedBefore }: Spelling): string {
  return `
ALTER TABLE memory ADD COLUMN ends_by_kind ${flag} NOT NULL DEFAULT 0;
ALTER TABLE memory ADD COLUMN author ${scope};
ALTER TABLE memory ADD COLUMN days_used integer NOT NULL DEFAULT 0;
ALTER TABLE memory ADD COLUMN citations ${list("citations")};
ALTER TABLE memory ADD COLUMN unjudged ${flag} NOT NULL DEFAULT 0;
CREATE INDEX memory_unjudged ON memory (scope) WHERE unjudged = 1;
CREATE INDEX memory_with_citations ON memory (scope) WHERE citations <> '[]';
CREATE INDEX memory_by_use ON memory (scope, days_used) WHERE days_used > 0;
UPDATE memory SET days_used = 1 WHERE last_used_at IS NOT NULL;
ALTER TABLE token ADD COLUMN metrics ${flag} NOT NULL DEFAULT 0;
ALTER TABLE token ADD COLUMN service ${flag} NOT NULL DEFAULT 0;
CREATE INDEX memory_by_author ON memory (author) WHERE author IS NOT NULL;

UPDATE memory SET author = scope WHERE proposal IS NOT NULL AND state <> 'live' AND vouched = 0;

-- Format 1 did not say where an end came from. One that lies a kind's span after a confirmation came from the kind.
UPDATE memory SET ends_by_kind = 1 WHERE tier = 'durable' AND (
  expires_at IN (${later("created_at", DAYS)}, ${later("confirmed_at", DAYS)})
  OR kind IN ('status', 'hypothesis', 'version') AND expires_at IN (
    SELECT ${later(confirmedBefore, DAYS)} FROM event WHERE memory_seq = memory.seq));
UPDATE memory SET expires_at = CASE WHEN pinned = 0 THEN ${later("confirmed_at", DAYS)} END
WHERE ends_by_kind = 1 AND state = 'live' AND expires_at > (SELECT max(at) FROM event) AND confirmed_at IS NOT NULL`;
}
