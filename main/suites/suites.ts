import { parse } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Changes } from '#main/events/changes.ts'
import { writeExport } from '#main/files/write-export.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { listRuns, pruneRuns } from '#main/store/tables/suite-runs.ts'
import {
  deleteSuite,
  insertSuite,
  listSuites,
  readSuite,
  renameSuite,
  requireSuite,
  updateSuite,
} from '#main/store/tables/suites.ts'
import type { WorkerThread } from '#main/worker/worker-thread.ts'
import { invalidInput } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import { type SuiteCase, type SuiteFile, suiteFileSchema } from '#shared/suite-file.ts'
import type { StoredSuite, SuiteListing, SuiteRef } from '#shared/suites.ts'
import { readSuiteSource } from './format/folder.ts'
import { writeSuite } from './format/write-suite.ts'

const MAX_NAME_LENGTH = 100
const EMPTY: SuiteFile = { prompts: [], defaultTest: { vars: {}, assert: [] }, tests: [] }
/** People edit suites by hand, so no file counts as an earlier export. */
const SUITE_EXPORT = { start: '', isUnedited: () => false }

/** The suites that workspaces keep. */
export class Suites {
  readonly #store: Store
  readonly #changes: Changes
  readonly #worker: WorkerThread
  readonly #home: string

  constructor({ store, changes, worker }: { store: Store; changes: Changes; worker: WorkerThread }, home: string) {
    this.#worker = worker
    this.#store = store
    this.#changes = changes
    this.#home = home
  }

  list(workspace: string): Promise<SuiteListing[]> {
    return this.#store.read(async (db) =>
      Promise.all(
        (await listSuites(db, workspace)).map(async (suite) => {
          const [last_run = null] = await listRuns(db, suite.id, { limit: 1 })
          return { ...suite, last_run }
        }),
      ),
    )
  }

  get(workspace: string, ref: SuiteRef): Promise<StoredSuite> {
    return this.#store.read((db) => readSuite(db, workspace, ref))
  }

  create(workspace: string, name: string, suite = EMPTY): Promise<StoredSuite> {
    return this.#write(async (db) => insertSuite(db, workspace, await freeName(db, workspace, name), checked(suite)))
  }

  /** Without `name`, it is named after the file. `replace` updates the suite of that name, which keeps its runs. */
  async importFile(
    workspace: string,
    path: string,
    options: { name?: string; file_name?: string; replace?: boolean } = {},
  ): Promise<StoredSuite> {
    const { file_name } = options
    const source = file_name === undefined ? { path } : { text: await readSuiteSource(path), file_name }
    const suite = await this.#worker.run('suiteFiles', 'readSuite', source)
    const stem =
      options.name?.trim() ??
      parse(file_name ?? path)
        .name.trim()
        .slice(0, MAX_NAME_LENGTH - 10)
    return this.#write(async (db) => {
      const ids = new Map((await listSuites(db, workspace)).map(({ id, name }) => [name, id]))
      const id = ids.get(stem)
      if (id && options.replace) return updateSuite(db, await requireSuite(db, workspace, { id }), suite)
      let name = stem
      for (let number = 2; options.name === undefined && ids.has(name); number++) name = `${stem} ${number}`
      return insertSuite(db, workspace, await freeName(db, workspace, name), suite)
    })
  }

  async exportFile(workspace: string, ref: SuiteRef, target: ExportTarget): Promise<{ path: string }> {
    await writeExport(target, SUITE_EXPORT, writeSuite((await this.get(workspace, ref)).suite), this.#home)
    return { path: target.path }
  }

  edit(workspace: string, ref: SuiteRef, revision: number, suite: SuiteFile): Promise<StoredSuite> {
    return this.#write(async (db) => {
      const saved = await requireSuite(db, workspace, ref)
      if (saved.revision !== revision) throw invalidInput('revision', 'suite_changed_meanwhile')
      return updateSuite(db, saved, checked(suite))
    })
  }

  addCase(workspace: string, ref: SuiteRef, added: SuiteCase): Promise<StoredSuite> {
    return this.#write(async (db) => {
      const { suite, ...saved } = await readSuite(db, workspace, ref)
      return updateSuite(db, saved, checked({ ...suite, tests: [...suite.tests, added] }))
    })
  }

  rename(workspace: string, ref: SuiteRef, typed: string): Promise<StoredSuite> {
    return this.#write(async (db) => {
      const saved = await readSuite(db, workspace, ref)
      const name = await freeName(db, workspace, typed, saved.id)
      await renameSuite(db, saved.id, name)
      return { ...saved, name }
    })
  }

  /** A run that is under way stops when it finds that its row has been deleted. */
  async remove(workspace: string, ref: SuiteRef): Promise<void> {
    const { id } = await this.#store.read((db) => requireSuite(db, workspace, ref))
    while (await this.#store.write((db) => pruneRuns(db, id, 0))) await nextTurn()
    await this.#store.erase((db) => deleteSuite(db, id))
    this.#announce()
  }

  async #write(change: (db: Db) => Promise<StoredSuite>): Promise<StoredSuite> {
    const changed = await this.#store.write(change)
    this.#announce()
    return changed
  }

  /** Alerts name their suite, and end with it. */
  #announce(): void {
    this.#changes.announce('suites')
    this.#changes.announce('health')
  }
}

function checked(suite: SuiteFile): SuiteFile {
  const { data, error } = suiteFileSchema.safeParse(suite)
  if (error) throw invalidInput(error.issues[0]?.path.join('.') || null, 'suite_not_storable')
  return data
}

async function freeName(db: Db, workspace: string, typed: string, own_id?: string): Promise<string> {
  const name = typed.trim()
  if (name === '' || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name))
    throw invalidInput('name', 'suite_name_invalid', { max: MAX_NAME_LENGTH })
  const others = await listSuites(db, workspace)
  if (others.some((other) => other.name === name && other.id !== own_id))
    throw invalidInput('name', 'suite_name_taken', { name })
  return name
}
