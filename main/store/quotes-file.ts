// The sealed parts of failed calls that may quote a prompt. Losing one costs a call its endpoint's words, and nothing else.
import { join } from 'node:path'
import { DAY } from './call-log/spans.ts'
import { DisposableFile } from './disposable-file.ts'

const QUOTES_FILE = 'endpoint-words.db'

const KEPT_FOR_MS = 7 * DAY
export const MAX_QUOTED_CALLS = 5000

const SCHEMA = `CREATE TABLE quotes (
  id INTEGER PRIMARY KEY, call_id TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL, sealed TEXT NOT NULL
) STRICT;
CREATE INDEX quotes_by_expiry ON quotes (expires_at);`

/** Writes throw at once while another process is writing. */
export class QuotesFile {
  readonly #file: DisposableFile

  constructor(home: string) {
    this.#file = new DisposableFile(join(home, QUOTES_FILE), SCHEMA)
  }

  /** Deletes the oldest rows once there are too many. */
  add(rows: readonly { call_id: string; sealed: string }[]): void {
    const insert = 'REPLACE INTO quotes (call_id, expires_at, sealed) VALUES (?, ?, ?)'
    this.#file.add((prepare) => {
      for (const { call_id, sealed } of rows) prepare(insert).run(call_id, Date.now() + KEPT_FOR_MS, sealed)
      prepare('DELETE FROM quotes WHERE id <= (SELECT max(id) FROM quotes) - ?').run(MAX_QUOTED_CALLS)
    })
  }

  find(call_id: string): string | undefined {
    const find = 'SELECT sealed FROM quotes WHERE call_id = ? AND expires_at > ?'
    return this.#file.read((prepare) => prepare<{ sealed: string }>(find).get(call_id, Date.now()))?.sealed
  }

  deleteExpired(): void {
    this.#file.deleteExpired((prepare, now) => prepare('DELETE FROM quotes WHERE expires_at <= ?').run(now).changes)
  }

  close(): void {
    this.#file.close()
  }
}
