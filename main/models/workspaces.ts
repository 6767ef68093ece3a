import type { Changes } from '#main/events/changes.ts'
import { expiryCutoff } from '#main/store/call-log/spans.ts'
import type { Store } from '#main/store/store.ts'
import { deleteWorkspace, insertWorkspace, listWorkspaces, readContents } from '#main/store/tables/workspaces.ts'
import { type ErrorInfo, type ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { ExpiringCalls, WorkspaceContents, WorkspaceView } from '#shared/fleet.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const MAX_NAME_LENGTH = 64
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u

/** Separate sets of models, routes and conversations. A workspace's name is its id, and never changes. */
export class Workspaces {
  readonly #store: Store
  readonly #changes: Changes
  readonly #onRemoved?: (name: string) => Promise<void>

  /** `onRemoved` deletes what is kept of a workspace outside the store. */
  constructor(store: Store, changes: Changes, onRemoved?: (name: string) => Promise<void>) {
    this.#onRemoved = onRemoved
    this.#store = store
    this.#changes = changes
  }

  list(): Promise<WorkspaceView[]> {
    return this.#store.read(listWorkspaces)
  }

  async create(typed: string): Promise<WorkspaceView> {
    const name = typed.trim()
    if (name.length > MAX_NAME_LENGTH || !NAME.test(name)) {
      throw refusal('workspace_name_invalid', { max: MAX_NAME_LENGTH })
    }
    await this.#store.write(async (db) => {
      const others = await listWorkspaces(db)
      if (others.some((other) => folded(other.name) === folded(name))) throw refusal('workspace_name_taken')
      await insertWorkspace(db, name)
    })
    this.#changes.announce('workspaces')
    return { name, models: 0 }
  }

  async contents(name: string): Promise<WorkspaceContents> {
    return { ...(await this.#store.read((db) => readContents(db, name))), calls: await this.#countCalls(name) }
  }

  /** The calls of all workspaces that this retention would delete now. Days expire whole. */
  async expiringCalls(retentionDays: number): Promise<ExpiringCalls> {
    const before = expiryCutoff(Date.now(), retentionDays)
    return { calls: await this.#store.calls.run('count', { before }), before: new Date(before).toISOString() }
  }

  /** Gives what was deleted. */
  async remove(name: string, { force = false }: { force?: boolean } = {}): Promise<WorkspaceView & WorkspaceContents> {
    if (name === DEFAULT_WORKSPACE) throw refusal('workspace_is_default')
    const calls = await this.#countCalls(name)
    const removed = await this.#store.erase(async (db) => {
      const contents = { ...(await readContents(db, name)), calls }
      if (contents.models > 0 && !force) {
        throw refusal('workspace_not_empty', {
          ...contents,
          routes: contents.routes.length,
          tokens: contents.tokens.length,
          suites: contents.suites.length,
        })
      }
      await deleteWorkspace(db, name)
      return { name, ...contents }
    })
    this.#changes.announce('workspaces')
    await this.#onRemoved?.(name)
    return removed
  }

  #countCalls(workspace: string): Promise<number> {
    return this.#store.calls.run('count', { workspace, before: Date.now() + 1 })
  }
}

/** Two names that read alike would invite work in the wrong workspace. */
function folded(name: string): string {
  return name.normalize().toLowerCase()
}

function refusal(reason: ErrorReason, params: ErrorInfo['params'] = {}): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field: 'name', reason, params })
}
