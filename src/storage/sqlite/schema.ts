// Part of format 1. People edit a store with a plain `sqlite3`, which has foreign keys off and may lack our
// FTS5 options. So the schema, not our code, keeps a hand edit consistent, and never touches the search index.

const FORMAT = "'%Y-%m-%d %H:%M:%f'";
const NOW = `strftime(${FORMAT}, 'now')`;

const TIMES = ["created_at", "confirmed_at", "expires_at", "last_used_at", "retired_at", "reviewed_at"];
const SCOPE_FIELDS = ["user", "project", "agent", "session"];

const check = (name: string, condition: string) => `CONSTRAINT ${name} CHECK (${condition})`;

/** SQLite also reads `2027` and `12:30` as times, but not as the ones that a person means. */
function isTime(column: string): string {
  const words = column === "expires_at" ? "'now', 'never', ''" : "'now'";
  return `CASE WHEN ${column} IS NULL OR lower(${column}) IN (${words}) THEN 1
    ELSE ${column} NOT LIKE '__:%' AND coalesce(julianday(${column}), 0) >= 1721059.5 END`;
}

export const isJson = (column: string, type: string) =>
  `CASE WHEN json_valid(${column}) THEN json_type(${column}) = '${type}' ELSE ${column} IS NULL END`;

const IS_SCOPE = `CASE WHEN json_valid(scope)
    THEN json(scope) <> '{}' AND json_remove(scope, ${SCOPE_FIELDS.map((field) => `'$.${field}'`).join(", ")}) = '{}'
    ELSE scope = 'shared' END`;

/** What could not be read back is refused as it is typed. The constraint's name is all that `sqlite3` shows. */
const HAND_EDIT_CHECKS = [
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
const HAND_EDIT_TRIGGERS = `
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

/**
 * Format 1. `state` is the status as last written, so an expired row may still say `live`: the view `live_memory` knows.
 * `confidence` is as of `confirmed_at`, before decay. Plain `sqlite3` 3.40 can edit all but `term_index`.
 */
export const FIRST_SCHEMA = `
CREATE TABLE memory (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  subject TEXT,
  fact TEXT NOT NULL,
  source TEXT NOT NULL,
  key TEXT,
  scope TEXT NOT NULL DEFAULT 'shared',
  kind TEXT NOT NULL DEFAULT 'fact',
  tier TEXT NOT NULL DEFAULT 'durable',
  origin TEXT NOT NULL DEFAULT 'user',
  "trigger" TEXT NOT NULL DEFAULT 'user-affirmed',
  actor TEXT NOT NULL DEFAULT 'person',
  state TEXT NOT NULL DEFAULT 'live',
  confidence REAL NOT NULL DEFAULT 0.9,
  created_at TEXT NOT NULL DEFAULT (${NOW}),
  confirmed_at TEXT DEFAULT (${NOW}),
  expires_at TEXT,
  last_used_at TEXT,
  retired_at TEXT,
  reviewed_at TEXT,
  superseded_by TEXT REFERENCES memory (id) DEFERRABLE INITIALLY DEFERRED,
  depth INTEGER NOT NULL DEFAULT 0,
  pinned INTEGER NOT NULL DEFAULT 0,
  vouched INTEGER NOT NULL DEFAULT 1,
  verbatim INTEGER NOT NULL DEFAULT 0,
  instruction_like INTEGER NOT NULL DEFAULT 0,
  changed_by_agent INTEGER NOT NULL DEFAULT 0,
  recheck TEXT,
  recheck_on TEXT,
  metadata TEXT,
  checks TEXT,
  proposal TEXT,
  request TEXT,
  text_hash INTEGER,
  opening TEXT,
  closing TEXT,
  ${HAND_EDIT_CHECKS}
);
CREATE UNIQUE INDEX one_holder_per_key ON memory (scope, key, depth) WHERE key IS NOT NULL AND state = 'live';
CREATE INDEX memory_by_scope ON memory (scope);
CREATE INDEX memory_by_key ON memory (key, scope, state) WHERE key IS NOT NULL;
CREATE INDEX memory_by_successor ON memory (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memory_by_text ON memory (text_hash);
CREATE INDEX memory_by_opening ON memory (scope, opening) WHERE state = 'live';
CREATE INDEX memory_by_closing ON memory (scope, closing) WHERE state = 'live';
CREATE INDEX memory_pinned ON memory (scope) WHERE pinned = 1;
CREATE INDEX memory_with_checks ON memory (scope) WHERE checks IS NOT NULL;

CREATE TABLE event (
  seq INTEGER PRIMARY KEY,
  memory_seq INTEGER NOT NULL REFERENCES memory (seq) ON DELETE CASCADE,
  type TEXT NOT NULL,
  at TEXT NOT NULL,
  actor TEXT NOT NULL,
  reason TEXT,
  before TEXT,
  position INTEGER
);
CREATE INDEX event_by_memory ON event (memory_seq);

CREATE TABLE link (
  queued_id TEXT NOT NULL REFERENCES memory (id) ON DELETE CASCADE,
  other_id TEXT NOT NULL REFERENCES memory (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  other_confirmed INTEGER NOT NULL,
  PRIMARY KEY (queued_id, other_id)
) WITHOUT ROWID;
CREATE INDEX link_by_other ON link (other_id);

CREATE TABLE imported (
  scope TEXT NOT NULL,
  origin TEXT NOT NULL,
  ref TEXT NOT NULL,
  memory_id TEXT NOT NULL REFERENCES memory (id) ON DELETE CASCADE,
  version TEXT NOT NULL,
  state TEXT NOT NULL,
  successor TEXT,
  PRIMARY KEY (scope, origin, ref)
) WITHOUT ROWID;
CREATE INDEX imported_by_memory ON imported (memory_id, state, origin);
CREATE INDEX imported_with_successor ON imported (scope, origin, successor) WHERE successor IS NOT NULL;

CREATE TABLE project (
  id TEXT PRIMARY KEY NOT NULL,
  root TEXT NOT NULL,
  git_folder TEXT,
  remote TEXT,
  first_commit TEXT
);

CREATE TABLE erasure (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  at TEXT NOT NULL,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  length INTEGER,
  hint INTEGER,
  scrubbed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX erasure_by_key ON erasure (key);
CREATE INDEX erasure_of_text ON erasure (key, length, hint) WHERE length IS NOT NULL;
CREATE TABLE fingerprint (
  erasure INTEGER NOT NULL REFERENCES erasure (seq),
  digest TEXT NOT NULL,
  PRIMARY KEY (erasure, digest)
) WITHOUT ROWID;
CREATE INDEX fingerprint_by_digest ON fingerprint (digest);

CREATE TABLE token (
  id TEXT PRIMARY KEY NOT NULL,
  hash TEXT NOT NULL UNIQUE,
  name TEXT,
  scope TEXT NOT NULL,
  actor TEXT NOT NULL,
  read_only INTEGER NOT NULL,
  created_at TEXT NOT NULL,
  expires_at TEXT
);

CREATE TABLE upkeep (name TEXT PRIMARY KEY NOT NULL, value TEXT NOT NULL);

CREATE TABLE indexed_scope (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scope TEXT NOT NULL UNIQUE,
  memories INTEGER NOT NULL,
  terms INTEGER NOT NULL,
  added INTEGER NOT NULL,
  removed INTEGER NOT NULL DEFAULT 0
);
CREATE VIRTUAL TABLE term_index USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_+#.'"
);

CREATE TABLE vector_space (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scope TEXT NOT NULL,
  model TEXT NOT NULL,
  UNIQUE (scope, model)
);
CREATE TABLE vector (
  n INTEGER PRIMARY KEY AUTOINCREMENT,
  memory_seq INTEGER NOT NULL,
  space INTEGER NOT NULL REFERENCES vector_space (id),
  sketch BLOB NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (memory_seq, space)
);
CREATE INDEX vector_sketches ON vector (space, n, sketch);

CREATE VIEW live_memory AS
SELECT id, subject, fact, source, confirmed_at, expires_at, key, kind, tier, pinned, scope,
  json_extract(nullif(scope, 'shared'), '$.user') AS user,
  json_extract(nullif(scope, 'shared'), '$.project') AS project,
  json_extract(nullif(scope, 'shared'), '$.agent') AS agent,
  json_extract(nullif(scope, 'shared'), '$.session') AS session
FROM memory m
WHERE state = 'live' AND (expires_at IS NULL OR expires_at > ${NOW}) AND NOT EXISTS (
  SELECT 1 FROM memory over
  WHERE over.scope = m.scope AND over.key = m.key AND over.state = 'live' AND over.depth > m.depth
    AND (over.expires_at IS NULL OR over.expires_at > ${NOW})
);

${HAND_EDIT_TRIGGERS}`;
