import { setTimeout as sleep } from 'node:timers/promises'
import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { deleteAlert, listAlerts } from '#main/store/tables/alerts.ts'
import { listAudit } from '#main/store/tables/audit-log.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Verifier } from '#main/verification/verifier.ts'
import type { Alert, AuditEntry } from '#shared/health.ts'
import { Guard } from './guard.ts'
import { Retests } from './retests.ts'

/** How often a process looks whether anything is due. */
const LOOK_EVERY_MS = 10_000
const MAX_NOTIFICATIONS_AT_ONCE = 3

export interface HealthParts {
  store: Store
  changes: Changes
  settings: SettingsService
  verifier: Verifier
  platform: Platform
  log: Logger
}

/** The rollout guard, scheduled retests, the alerts that they raise, and the audit log. */
export class Health {
  readonly guard: Guard
  readonly retests: Retests
  readonly #parts: HealthParts
  readonly #closing = new AbortController()
  #loops: Promise<void>[] | undefined
  #latestAlertId: number | undefined

  constructor(parts: HealthParts) {
    this.#parts = parts
    this.guard = new Guard(parts.store, parts.changes, parts.settings)
    this.retests = new Retests(parts.store, parts.changes, parts.verifier)
  }

  /** For hosts that stay up. Each job has its own loop, so that a slow retest does not delay the guard. */
  start(): void {
    const { notify } = this.#parts.platform
    this.#loops ??= [
      ...(notify ? [this.#repeat(() => this.#notifyOfNewAlerts(notify), 1000)] : []),
      this.#repeat(() => this.guard.judgeIfDue(), LOOK_EVERY_MS),
      this.#repeat(() => this.retests.runDue(this.#closing.signal), LOOK_EVERY_MS),
    ]
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.all(this.#loops ?? [])
  }

  alerts(workspace: string): Promise<Alert[]> {
    return this.#readIn(workspace, (db) => listAlerts(db, { workspace }))
  }

  async dismiss(workspace: string, ids: readonly number[]): Promise<void> {
    await this.#parts.store.write(async (db) => {
      await requireWorkspace(db, workspace)
      for (const id of ids) await deleteAlert(db, workspace, id)
    })
    this.#parts.changes.announce('health')
  }

  audit(workspace: string, before?: number): Promise<AuditEntry[]> {
    return this.#readIn(workspace, (db) => listAudit(db, workspace, before))
  }

  #readIn<Result>(workspace: string, query: (db: Db) => Promise<Result>): Promise<Result> {
    return this.#parts.store.read((db) => requireWorkspace(db, workspace).then(() => query(db)))
  }

  /** Reads them from the store, since another process may have raised them. Alerts from before this process started are skipped. */
  async #notifyOfNewAlerts(notify: NonNullable<Platform['notify']>): Promise<void> {
    const { store, settings } = this.#parts
    const alerts = await store.read((db) => listAlerts(db, { latest: MAX_NOTIFICATIONS_AT_ONCE }))
    const seen = this.#latestAlertId ?? Infinity
    this.#latestAlertId = alerts[0]?.id ?? 0
    for (const alert of alerts.toReversed()) if (alert.id > seen) notify(alert, (await settings.get()).language)
  }

  async #repeat(job: () => Promise<void>, interval_ms: number): Promise<void> {
    const { signal } = this.#closing
    let isFailing = false
    while (!signal.aborted) {
      try {
        await job()
        isFailing = false
      } catch (err) {
        if (!isFailing) this.#parts.log.error({ err }, 'A health check could not run')
        isFailing = true
      }
      await sleep(interval_ms, undefined, { signal, ref: false }).catch(() => undefined)
    }
  }
}
