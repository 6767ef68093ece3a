// Prepares for the call log's own file. Opening the store then moves the calls out, which takes too long to do under
// the write lock. Later migrations must leave the call tables alone, since they may or may not be here.
export default `
  DROP TABLE write_counts;

  -- Null while the calls are still inside the store.
  CREATE TABLE call_log_file (id TEXT) STRICT;
  INSERT INTO call_log_file VALUES (NULL);

  -- No foreign key reaches into another file, so calls name their workspace by a key that is never used again.
  ALTER TABLE workspaces ADD COLUMN log_key TEXT;
  UPDATE workspaces SET log_key = id;
  ALTER TABLE call_sources RENAME COLUMN tenant_id TO workspace_key;

  ALTER TABLE call_log_state ADD COLUMN days_of_use_json TEXT;
  UPDATE call_log_state SET days_of_use_json = (SELECT value_json FROM settings WHERE name = 'days_of_use');
  DELETE FROM settings WHERE name = 'days_of_use';
`
