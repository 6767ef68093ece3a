import type { Database } from 'better-sqlite3'

// The padding is for the reason given in 002. A full-text index could not have it, and would keep deleted words.
const TABLES = `
  CREATE TABLE conversation_texts (
    conversation_id TEXT NOT NULL UNIQUE REFERENCES conversations (id) ON DELETE CASCADE,
    tenant_id TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    folded_text TEXT NOT NULL
  ) STRICT;

  -- Without a conversation, it is the draft of the workspace's next one.
  CREATE TABLE conversation_drafts (
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    conversation_id TEXT REFERENCES conversations (id) ON DELETE CASCADE,
    part TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    value_json TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ix_conversation_drafts_conversation ON conversation_drafts (conversation_id, tenant_id, part);

  CREATE TABLE model_renames (
    id INTEGER PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    old_name TEXT NOT NULL,
    new_name TEXT NOT NULL
  ) STRICT;
`

const FILL_TEXTS = `
  INSERT INTO conversation_texts (conversation_id, tenant_id, updated_at, folded_text)
  SELECT id, tenant_id, updated_at, fold_case(concat_ws(char(10), title,
    (SELECT group_concat(text, char(10)) FROM conversation_turns WHERE conversation_id = conversations.id),
    (SELECT group_concat(reply_text(answer_json), char(10))
      FROM conversation_turns AS turn JOIN conversation_answers ON turn_id = turn.id
      WHERE conversation_id = conversations.id)))
  FROM conversations`

type Blocks = ({ type: string; text?: string } | null)[]

function replyText(json: string): string {
  const { messages = [], arriving = [] } = JSON.parse(json) as { messages?: { content: Blocks }[]; arriving?: Blocks }
  const rounds = [...messages.map(({ content }) => content), arriving]
  return rounds.map((blocks) => blocks.map((block) => (block?.type === 'text' ? block.text : '')).join('')).join('\n')
}

export default function playground(sqlite: Database): void {
  sqlite.function('fold_case', (text: string) => text.normalize('NFKC').toLowerCase())
  sqlite.function('reply_text', replyText)
  sqlite.exec(TABLES + FILL_TEXTS)
}
