// The captured calls, already encrypted. It works synchronously, so it runs on a worker thread.
import { join } from 'node:path'
import { DAY } from '../call-log/spans.ts'
import { BYTES_IN_USE, DisposableFile } from '../disposable-file.ts'
import { type CaptureRow, CAPTURES_FILE } from './types.ts'

const LIMITS = { bytes: 512 * 2 ** 20, calls: 10_000 }
/** How far back a call's predecessor is looked for. */
const EARLIER_CALLS = 100

const SCHEMA = `
  PRAGMA auto_vacuum = INCREMENTAL;
  CREATE TABLE captures (
    id INTEGER PRIMARY KEY,
    call_id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    token_id TEXT NOT NULL,
    started_at REAL NOT NULL,
    outline TEXT,
    sealed TEXT NOT NULL
  ) STRICT;
  CREATE INDEX captures_by_time ON captures (started_at, workspace);
  CREATE INDEX captures_by_token ON captures (token_id, started_at);`

type Earlier = { call_id: string; outline: string }

/** Uses the clock and not `trustedTime`, since a capture is better deleted early than late. */
const cutoff = (): number => Date.now() - DAY

/** Every write throws at once while another process is writing. */
export class CapturesFile {
  readonly #file: DisposableFile
  readonly #limits: typeof LIMITS

  constructor(home: string, limits = LIMITS) {
    this.#file = new DisposableFile(join(home, CAPTURES_FILE), SCHEMA)
    this.#limits = limits
  }

  /** Deletes the oldest calls once a limit is exceeded. */
  add(row: CaptureRow): void {
    this.#file.add((prepare) => {
      const { lastInsertRowid } = prepare(
        'INSERT OR REPLACE INTO captures VALUES (NULL, :call_id, :workspace, :token_id, :started_at, :outline, :sealed)',
      ).run(row)
      prepare('DELETE FROM captures WHERE id <= ?').run(Number(lastInsertRowid) - this.#limits.calls)
      const oldest = prepare('DELETE FROM captures WHERE id = (SELECT min(id) FROM captures)')
      while (Number(prepare(BYTES_IN_USE).pluck().get()) > this.#limits.bytes) if (oldest.run().changes === 0) break
    })
  }

  find(workspace: string, call_id: string): CaptureRow | undefined {
    const sql = 'SELECT * FROM captures WHERE workspace = ? AND call_id = ? AND started_at > ?'
    return this.#file.read((prepare) => prepare<CaptureRow>(sql).get(workspace, call_id, cutoff()))
  }

  /** The same token's earlier calls, the latest first. */
  before({ token_id, started_at }: CaptureRow): Earlier[] {
    const sql = `SELECT call_id, outline FROM captures
      WHERE token_id = ? AND started_at < ? AND started_at > ? AND outline IS NOT NULL
      ORDER BY started_at DESC LIMIT ${EARLIER_CALLS}`
    return this.#file.read((prepare) => prepare<Earlier>(sql).all(token_id, started_at, cutoff())) ?? []
  }

  count(workspace: string): number {
    const sql = 'SELECT count(*) FROM captures WHERE started_at > ? AND workspace = ?'
    return this.#file.read((prepare) => prepare<number>(sql).pluck().get(cutoff(), workspace)) ?? 0
  }

  /** Deletes what has expired, and all of `workspace` if that is given. Says how many calls that was. */
  delete(workspace?: string): number {
    const sql = 'DELETE FROM captures WHERE started_at <= ? OR workspace = ?'
    return this.#file.deleteExpired((prepare) => prepare(sql).run(cutoff(), workspace ?? null).changes)
  }

  close(): void {
    this.#file.close()
  }
}
