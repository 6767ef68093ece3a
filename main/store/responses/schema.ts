// A conversation is a chain of links, each to its parent and to an item. Equal items are stored once, and so are equal
// beginnings of conversations, so a turn adds only what is new in it. Both last as long as any copy leads to them.
export const SCHEMA = `
  PRAGMA auto_vacuum = INCREMENTAL;
  CREATE TABLE items (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, account TEXT, sealed TEXT NOT NULL) STRICT;
  -- The first link's parent is 0, which also stands for an empty chain.
  CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    parent_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    UNIQUE (parent_id, item_id)
  ) STRICT;
  CREATE INDEX links_by_item ON links (item_id);

  -- The model and the account are set where an endpoint has stored the response.
  CREATE TABLE responses (id INTEGER PRIMARY KEY, expires_at INTEGER NOT NULL, model_id TEXT, account TEXT) STRICT;
  CREATE INDEX responses_by_expiry ON responses (expires_at);
  CREATE TABLE copies (
    response_id INTEGER PRIMARY KEY REFERENCES responses,
    expires_at INTEGER NOT NULL,
    preamble_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    outputs INTEGER NOT NULL,
    sealed TEXT NOT NULL
  ) STRICT;
  CREATE INDEX copies_by_expiry ON copies (expires_at);
  CREATE INDEX copies_by_preamble ON copies (preamble_id);
  CREATE INDEX copies_by_last ON copies (last_id);

  -- Background responses whose usage has not been logged, with the dollars that have.
  CREATE TABLE unsettled (
    response_id INTEGER PRIMARY KEY REFERENCES responses ON DELETE CASCADE,
    paid_usd REAL NOT NULL
  ) STRICT;

  -- Digests of the ids that clients know. An item's id holds only while its response has a copy.
  CREATE TABLE names (
    digest BLOB NOT NULL,
    owner BLOB NOT NULL,
    response_id INTEGER NOT NULL REFERENCES responses ON DELETE CASCADE,
    item_id INTEGER,
    PRIMARY KEY (digest, owner)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX names_by_response ON names (response_id);`
