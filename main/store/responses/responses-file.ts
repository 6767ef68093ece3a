// The Responses turns that the gateway stores. It works synchronously, so it runs on a worker thread.
import { join } from 'node:path'
import { BYTES_IN_USE, DisposableFile } from '../disposable-file.ts'
import type { Prepare } from '../sqlite.ts'
import { obstacleOf } from '../store-errors.ts'
import { releaseChain } from './chains.ts'
import { SCHEMA } from './schema.ts'
import { renew, TokenResponses } from './token-responses.ts'
import { type Lookup, type LookupResult, type NewResponse, type Owner, RESPONSES_FILE } from './types.ts'

/** What a sweep deletes in one transaction, so that other processes can write in between. */
const SWEEP_BATCH = 1000

const LIMITS = { bytes: 2 ** 30, responses: 500_000 }

/** Every write throws at once while another process is writing. */
export class ResponsesFile {
  readonly #file: DisposableFile
  readonly #limits: typeof LIMITS

  constructor(home: string, limits = LIMITS) {
    this.#file = new DisposableFile(join(home, RESPONSES_FILE), SCHEMA)
    this.#limits = limits
  }

  /** A copy that refers to anything of which there is no copy is left out, since it would be a history with a gap. */
  keep(owner: Owner, response: NewResponse): void {
    this.#file.add((prepare) => {
      const row = new TokenResponses(prepare, owner).add(response)
      const tooOld = prepare<number>('SELECT id FROM responses WHERE id <= ?')
        .pluck()
        .all(row - this.#limits.responses)
      for (const id of tooOld) deleteResponse(prepare, id)
      const leastUsed = prepare<number>('SELECT response_id FROM copies ORDER BY expires_at LIMIT 1').pluck()
      while (Number(prepare(BYTES_IN_USE).pluck().get()) > this.#limits.bytes) {
        const id = leastUsed.get()
        if (id === undefined) break
        deleteCopy(prepare, id)
      }
    })
  }

  /** Whatever is found counts as used, and is kept for its whole time again. */
  find(owner: Owner, lookup: Lookup): LookupResult {
    const aging = new Set<number>()
    const found = this.#file.read((prepare) => new TokenResponses(prepare, owner).find(lookup, aging))
    try {
      if (aging.size > 0) this.#file.write((prepare) => aging.forEach((id) => renew(prepare, id)))
    } catch (error) {
      // A lock or a full disk stops no read. The next use renews them.
      if (!obstacleOf(error)) throw error
    }
    return found ?? { response: undefined, items: new Map() }
  }

  deleteCopy(owner: Owner, id: string): void {
    this.#file.write((prepare) => {
      const row = new TokenResponses(prepare, owner).ownRow('response', id)
      if (row) deleteCopy(prepare, row.response_id)
    })
  }

  takeUnsettled(owner: Owner, id: string): number | undefined {
    return this.#file.write((prepare) => new TokenResponses(prepare, owner).takeUnsettled(id))
  }

  /** Deletes one batch, and gives its size. */
  deleteExpired(): number {
    return this.#file.deleteExpired((prepare, now) => {
      const expired = (sql: string): number[] =>
        prepare<number>(`${sql} WHERE expires_at <= ? LIMIT ${SWEEP_BATCH}`).pluck().all(now)
      const [copies, responses] = [expired('SELECT response_id FROM copies'), expired('SELECT id FROM responses')]
      for (const id of copies) deleteCopy(prepare, id)
      for (const id of responses) deleteResponse(prepare, id)
      return copies.length + responses.length
    })
  }

  close(): void {
    this.#file.close()
  }
}

/** A response that an endpoint has stored stays known, with its owner. */
function deleteCopy(prepare: Prepare, id: number): void {
  const chains = prepare<number[]>('DELETE FROM copies WHERE response_id = ? RETURNING preamble_id, last_id')
    .raw()
    .get(id)
  for (const last of chains ?? []) releaseChain(prepare, last)
  prepare('DELETE FROM responses WHERE id = ? AND account IS NULL').run(id)
}

function deleteResponse(prepare: Prepare, id: number): void {
  deleteCopy(prepare, id)
  prepare('DELETE FROM responses WHERE id = ?').run(id)
}
