import type { App } from '#main/app.ts'
import type { Spend } from '#shared/spend.ts'
import { shortlist, type WorkspaceRoles } from './role-menu.ts'

/** Today's spend and the roles, for the tray's menu. Each is read again only once it may have changed. */
export class TrayData {
  spend: Spend | undefined
  roles: WorkspaceRoles[] = []
  readonly #app: App
  readonly #onRead: () => Promise<void>
  /** The names that have had a role since the app started, oldest first. */
  readonly #recent = new Set<string>()
  /** The local day of `spend`. Undefined when it must be read again. */
  #spendDay: string | undefined
  #areRolesStale = true

  constructor(app: App, onRead: () => Promise<void>) {
    this.#app = app
    this.#onRead = onRead
    app.changes.subscribe(({ topic }) => {
      if (['activity', 'workspaces', 'store'].includes(topic)) this.markSpendStale()
      if (['models', 'workspaces', 'store'].includes(topic)) this.markRolesStale()
    })
  }

  markSpendStale(): void {
    this.#spendDay = undefined
  }

  markRolesStale(): void {
    this.#areRolesStale = true
  }

  forgetSpend(): void {
    this.spend = this.#spendDay = undefined
  }

  async refreshSpend(): Promise<void> {
    const today = new Date().toDateString()
    if (this.#spendDay === today) return
    this.#spendDay = today
    this.spend = await this.#app.activity.spendToday()
    await this.#onRead()
  }

  async refreshRoles(): Promise<void> {
    if (!this.#areRolesStale) return
    this.#areRolesStale = false
    const read: WorkspaceRoles[] = []
    for (const { name: workspace } of await this.#app.workspaces.list()) {
      const views = await this.#app.roles.list(workspace)
      for (const { name } of views) {
        if (name === null) continue
        this.#recent.delete(name)
        this.#recent.add(name)
      }
      read.push({ workspace, roles: views.map((view) => shortlist(view, [...this.#recent])) })
    }
    this.roles = read
    await this.#onRead()
  }
}
