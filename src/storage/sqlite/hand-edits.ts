// Part of format 1. People edit a store with a plain `sqlite3`, which has foreign keys off and may lack our
// FTS5 options. So the schema, not our code, keeps a hand edit consistent, and never touches the search index.

const FORMAT = "'%Y-%m-%d %H:%M:%f'";
export const NOW = `strftime(${FORMAT}, 'now')`;

const TIMES = ["created_at", "confirmed_at", "expires_at", "last_used_at", "retired_at", "reviewed_at"];
const SCOPE_FIELDS = ["user", "project", "agent", "session"];

const check = (name: string, condition: string) => `CONSTRAINT ${name} CHECK (${condition})`;

/** SQLite also reads `2027` and `12:30` as times, but not as the ones that a person means. */
function isTime(column: string): string {
  const words = column === "expires_at" ? "'now', 'never', ''" : "'now'";
  return `CASE WHEN ${column} IS NULL OR lower(${column}) IN (${words}) THEN 1
    ELSE ${column} NOT LIKE '__:%' AND coalesce(julianday(${column}), 0) >= 1721059.5 END`;
}

const isJson = (column: string, type: string) =>
  `CASE WHEN json_valid(${column}) THEN json_type(${column}) = '${type}' ELSE ${column} IS NULL END`;

const IS_SCOPE = `CASE WHEN json_valid(scope)
    THEN json(scope) <> '{}' AND json_remove(scope, ${SCOPE_FIELDS.map((field) => `'$.${field}'`).join(", ")}) = '{}'
    ELSE scope = 'shared' END`;

/** What could not be read back is refused as it is typed. The constraint's name is all that `sqlite3` shows. */
export const HAND_EDIT_CHECKS = [
  ...TIMES.map((column) => check(`${column}_is_a_time`, isTime(column))),
  ...["id", "subject", "fact", "source", "key"].map((column) =>
    check(`${column}_is_text`, `typeof(${column}) <> 'blob'`),
  ),
  ...["metadata", "proposal", "request"].map((column) =>
    check(`${column}_is_a_json_object`, isJson(column, "object")),
  ),
  check("recheck_on_is_a_json_array", isJson("recheck_on", "array")),
  check("checks_is_a_json_array", isJson("checks", "array")),
  check("confidence_is_from_0_to_1", "confidence BETWEEN 0 AND 1"),
  check("scope_is_shared_or_json_of_user_project_agent_session", IS_SCOPE),
].join(",\n  ");

/** Going through the day number carries 31 February and 24:00 over. */
const regular = (time: string) => `strftime(${FORMAT}, julianday(${time}))`;
const ANY_TIME_IS_IRREGULAR = TIMES.map((time) => `NEW.${time} IS NOT ${regular(`NEW.${time}`)}`).join(
  "\n  OR ",
);
const REGULARISE_TIMES = `UPDATE memory SET
    ${TIMES.map((time) => `${time} = ${regular(time)}`).join(",\n    ")}
  WHERE seq = NEW.seq;`;

/** Scopes are compared as text, so spacing and order must be ours. The patch drops the absent fields. */
const REGULAR_SCOPE = `json_patch('{}', json_object(
    ${SCOPE_FIELDS.map((field) => `'${field}', json_extract(scope, '$.${field}') || ''`).join(",\n    ")}
  ))`;

const STANDING = [
  "state",
  "confidence",
  "confirmed_at",
  "expires_at",
  "superseded_by",
  "depth",
  "pinned",
  "vouched",
];
const OLD_STANDING = `json_object(${STANDING.map((column) => `'${column}', OLD.${column}`).join(", ")})`;
const addEvent = (type: string, before = OLD_STANDING) =>
  `INSERT INTO event (memory_seq, type, at, actor, reason, before)
  VALUES (NEW.seq, '${type}', ${NOW}, 'person', 'edited with SQL', ${before});`;

const REVIVE = `UPDATE memory SET state = 'live', retired_at = NULL, depth = (
    SELECT coalesce(max(depth) + 1, 0) FROM memory WHERE scope = NEW.scope AND key = NEW.key AND state = 'live'
  ) WHERE seq = NEW.seq;
  ${addEvent("restored")}`;

/** A row with no `text_hash` is one whose words the search index does not know. */
export const HAND_EDIT_TRIGGERS = `
CREATE TRIGGER inserted_by_hand AFTER INSERT ON memory WHEN NEW.text_hash IS NULL BEGIN
  ${addEvent("stored", "NULL")}
  -- Changes nothing, but has the triggers below look at the row.
  UPDATE memory SET scope = scope, expires_at = expires_at, superseded_by = superseded_by WHERE seq = NEW.seq;
END;

CREATE TRIGGER words_edited AFTER UPDATE OF fact, subject, key, scope ON memory
WHEN (NEW.fact, NEW.subject, NEW.key, NEW.scope) IS NOT (OLD.fact, OLD.subject, OLD.key, OLD.scope) BEGIN
  UPDATE memory SET text_hash = NULL, opening = NULL, closing = NULL WHERE seq = NEW.seq;
  DELETE FROM vector WHERE memory_seq = NEW.seq;
END;

CREATE TRIGGER scope_edited AFTER UPDATE OF scope ON memory WHEN NEW.scope <> 'shared' BEGIN
  UPDATE memory SET scope = ${REGULAR_SCOPE} WHERE seq = NEW.seq AND scope <> ${REGULAR_SCOPE};
END;

CREATE TRIGGER time_edited AFTER UPDATE OF ${TIMES.join(", ")} ON memory
WHEN ${ANY_TIME_IS_IRREGULAR} BEGIN
  ${REGULARISE_TIMES}
END;

CREATE TRIGGER expiry_lifted AFTER UPDATE OF expires_at ON memory
WHEN OLD.state = 'expired' AND NEW.expires_at IS NOT OLD.expires_at
  AND (SELECT state FROM memory WHERE seq = NEW.seq) = 'expired'
  AND coalesce(julianday(NEW.expires_at) > julianday('now'), 1) BEGIN
  ${REVIVE}
END;

CREATE TRIGGER successor_set AFTER UPDATE OF superseded_by ON memory
WHEN NEW.superseded_by <> '' AND NEW.state <> 'superseded' BEGIN
  UPDATE memory SET state = 'superseded', retired_at = ${NOW} WHERE seq = NEW.seq;
  ${addEvent("superseded")}
END;

CREATE TRIGGER successor_blanked AFTER UPDATE OF superseded_by ON memory WHEN NEW.superseded_by = '' BEGIN
  UPDATE memory SET superseded_by = NULL WHERE seq = NEW.seq;
END;

CREATE TRIGGER successor_cleared AFTER UPDATE OF superseded_by ON memory
WHEN OLD.superseded_by <> '' AND coalesce(NEW.superseded_by, '') = '' AND NEW.state = 'superseded'
  AND NEW.depth = OLD.depth BEGIN
  ${REVIVE}
END;

CREATE TRIGGER memory_deleted AFTER DELETE ON memory BEGIN
  -- A deletion revives nothing. A retired row has no use for its depth, so moving that tells successor_cleared.
  UPDATE memory SET depth = depth - 1,
    superseded_by = nullif((SELECT next.id FROM memory next WHERE next.id = OLD.superseded_by), id)
  WHERE superseded_by = OLD.id;
  DELETE FROM event WHERE memory_seq = OLD.seq;
  DELETE FROM vector WHERE memory_seq = OLD.seq;
  DELETE FROM imported WHERE memory_id = OLD.id;
  DELETE FROM link WHERE queued_id = OLD.id OR other_id = OLD.id;
END;
`;
