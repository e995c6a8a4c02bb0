import { HAND_EDIT_CHECKS, HAND_EDIT_TRIGGERS, NOW } from "./hand-edits.js";

/** Format 1. */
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
