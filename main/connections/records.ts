// What is known of each connected agent. It is a file beside the store, since it describes this computer's files: no
// backup takes it to another computer, and no restore makes it forget what `disconnect` must put back.
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { withLock } from '#main/store/drafts.ts'
import { asStoreError, codeOf } from '#main/store/store-errors.ts'
import type { AgentId } from '#shared/agents.ts'
import { invalidInput } from '#shared/errors.ts'
import { isObject, parseJson } from '#shared/json.ts'
import type { Written } from './edits.ts'

export interface Connection {
  workspace: string
  token_hash: string
  port: number
  files: (Written & {
    /** The whole text from before, encrypted. Null where there was no file. */
    sealed_original: string | null
  })[]
  /** The folders that were created for the files, the deepest first. */
  folders: string[]
  /** Set until every step is done, so that what a killed process began can be undone. */
  unfinished?: { previous?: Connection }
}

export class Records {
  readonly #folder: string

  constructor(home: string) {
    this.#folder = join(home, 'connections')
  }

  async read(agent: AgentId): Promise<Connection | undefined> {
    const path = this.#pathOf(agent)
    const text = await readFile(path, 'utf8').catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw asStoreError(error, 'STORE_UNREADABLE')
    })
    if (text === undefined) return undefined
    const record = parseJson(text)
    if (isObject(record) && Array.isArray(record.files)) return record as unknown as Connection
    throw invalidInput(null, 'connect_record_damaged', { path })
  }

  /** Undefined deletes the record. The caller holds the lock. */
  async save(agent: AgentId, connection: Connection | undefined): Promise<void> {
    const path = this.#pathOf(agent)
    try {
      if (!connection) return await rm(path, { force: true })
      await writeFile(`${path}.new`, JSON.stringify(connection), { mode: 0o600, flush: true })
      await rename(`${path}.new`, path)
    } catch (error) {
      throw asStoreError(error, 'STORE_WRITE_FAILED')
    }
  }

  /** One change at a time, across processes. */
  async locked<Result>(work: () => Promise<Result>): Promise<Result> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
    return withLock(this.#folder, work)
  }

  #pathOf(agent: AgentId): string {
    return join(this.#folder, `${agent}.json`)
  }
}
