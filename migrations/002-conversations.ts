// When SQLite moves rows between pages it leaves copies that even `secure_delete` misses. A page of padding puts the
// columns after it on overflow pages, which never move and are overwritten when freed.
export default `
  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    updated_at TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    title TEXT NOT NULL,
    setup_json TEXT NOT NULL CHECK (json_type(setup_json) = 'object')
  ) STRICT;
  CREATE INDEX ix_conversations_tenant ON conversations (tenant_id, updated_at);

  CREATE TABLE conversation_turns (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    text TEXT NOT NULL,
    images_json TEXT NOT NULL CHECK (json_type(images_json) = 'array')
  ) STRICT;
  CREATE UNIQUE INDEX uq_conversation_turns_position ON conversation_turns (conversation_id, position);

  CREATE TABLE conversation_answers (
    id TEXT PRIMARY KEY,
    turn_id TEXT NOT NULL REFERENCES conversation_turns (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    answer_json TEXT NOT NULL CHECK (json_type(answer_json) = 'object')
  ) STRICT;
  CREATE UNIQUE INDEX uq_conversation_answers_position ON conversation_answers (turn_id, position);
`
