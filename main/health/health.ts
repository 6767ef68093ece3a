import { setTimeout as sleep } from 'node:timers/promises'
import type { CallLog } from '#main/activity/call-log.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { dismissAlert } from '#main/store/tables/alerts.ts'
import { listAudit } from '#main/store/tables/audit-log.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Verifier } from '#main/verification/verifier.ts'
import type { Topic } from '#shared/contract.ts'
import type { Alert, AuditEntry, Condition, HealthReport } from '#shared/health.ts'
import { modelHealthOf, providerHealthOf } from './conditions.ts'
import { Guard } from './guard.ts'
import { Retests, type RunSuite } from './retests.ts'
import { type Review, review } from './review.ts'

/** How often a process looks whether anything is due. */
const LOOK_EVERY_MS = 10_000
const MAX_NOTIFICATIONS_AT_ONCE = 3
/** The topics with which an alert can begin or end. */
const ALERTING = new Set<Topic>(['store', 'activity', 'health', 'models', 'gateway'])
const WORST_FIRST: Condition['state'][] = ['failing', 'unsteady', 'healthy']

export interface HealthParts {
  store: Store
  changes: Changes
  settings: SettingsService
  verifier: Verifier
  runSuite: RunSuite
  callLog: CallLog
  platform: Platform
  log: Logger
}

/** The health of models and providers, the guard, scheduled retests, alerts, and the audit log. */
export class Health {
  readonly guard: Guard
  readonly retests: Retests
  readonly #parts: HealthParts
  readonly #closing = new AbortController()
  #loops: Promise<void>[] | undefined
  /** The alerts as the desktop last saw them, each with the function that takes back its notification, if it has one. */
  #notified: Map<number, (() => void) | undefined> | undefined
  #mayHaveNews = true

  constructor(parts: HealthParts) {
    this.#parts = parts
    this.guard = new Guard(parts.store, parts.changes, parts.settings)
    this.retests = new Retests(parts.store, parts.changes, parts.verifier, parts.runSuite)
    parts.changes.subscribe(({ topic }) => void (this.#mayHaveNews ||= ALERTING.has(topic)))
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

  async report(workspace: string): Promise<HealthReport> {
    await this.#parts.store.read((db) => requireWorkspace(db, workspace))
    const { providers, alerts } = await this.#review()
    const own = providers.filter(([{ tenant_id }]) => tenant_id === workspace)
    const byWorkspace = Map.groupBy(alerts, (alert) => alert.workspace)
    return {
      models: worstFirst(own.flat().map(modelHealthOf)),
      providers: worstFirst(own.map(providerHealthOf)),
      alerts: byWorkspace.get(workspace) ?? [],
      elsewhere: Array.from(byWorkspace, ([name, { length }]) => ({ workspace: name, alerts: length })).filter(
        (other) => other.workspace !== workspace,
      ),
    }
  }

  async alerts(workspace: string): Promise<Alert[]> {
    return (await this.report(workspace)).alerts
  }

  async dismiss(workspace: string, ids: readonly number[]): Promise<void> {
    await this.#parts.store.write(async (db) => {
      await requireWorkspace(db, workspace)
      for (const id of ids) await dismissAlert(db, workspace, id)
    })
    this.#parts.changes.announce('health')
  }

  audit(workspace: string, before?: number): Promise<AuditEntry[]> {
    return this.#parts.store.read((db) => requireWorkspace(db, workspace).then(() => listAudit(db, workspace, before)))
  }

  async #review(): Promise<Review> {
    const { callLog, store, changes } = this.#parts
    await callLog.flush()
    return review(store, changes)
  }

  /** Another process may have raised them. Alerts from before this process started are skipped. */
  async #notifyOfNewAlerts(notify: NonNullable<Platform['notify']>): Promise<void> {
    if (!this.#mayHaveNews) return
    this.#mayHaveNews = false
    const [{ alerts }, settings] = await Promise.all([this.#review(), this.#parts.settings.get()])
    const before = this.#notified
    const notified = new Map(alerts.map(({ id }) => [id, before?.get(id)]))
    for (const [id, withdraw] of before ?? []) if (!notified.has(id)) withdraw?.()
    const fresh = before ? alerts.filter(({ id }) => !before.has(id)) : []
    this.#notified = notified
    for (const alert of fresh.slice(0, MAX_NOTIFICATIONS_AT_ONCE).toReversed())
      notified.set(alert.id, notify(alert, settings))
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

function worstFirst<Judged extends Condition>(all: Judged[]): Judged[] {
  return WORST_FIRST.flatMap((wanted) => all.filter(({ state }) => state === wanted))
}
