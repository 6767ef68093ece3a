import type { ZodError } from 'zod'
import type { Changes } from '#main/events/changes.ts'
import { audit, changeOf } from '#main/store/tables/audit-log.ts'
import type { Db } from '#main/store/schema.ts'
import { readSettings, saveSetting } from '#main/store/tables/settings.ts'
import type { Store } from '#main/store/store.ts'
import { invalidInput, type ModelbayError } from '#shared/errors.ts'
import { DEFAULT_SETTINGS, type Settings, settingsSchema } from '#shared/settings.ts'

type SettingValue = Settings[keyof Settings]

/** Every other setting is a limit or a threshold, and its changes are audited. */
const PREFERENCES = new Set(['language', 'theme', 'currency', 'currency_rate', 'wizard_dismissed'])

export class SettingsService {
  readonly #store: Store
  readonly #changes: Changes
  #current: Promise<Settings> | undefined

  constructor(store: Store, changes: Changes) {
    this.#store = store
    this.#changes = changes
    changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'store') this.#current = undefined
    })
  }

  /** Every call asks, so the store is read only after a write. */
  get(): Promise<Settings> {
    return (this.#current ??= this.#store.read(currentSettings).catch((error: unknown) => {
      this.#current = undefined
      throw error
    }))
  }

  /** Each setting is a row of its own, so processes that change different ones do not undo each other. */
  async update(patch: unknown): Promise<Settings> {
    const { data, error } = settingsSchema.partial().safeParse(patch)
    if (error) throw invalidSetting(error)
    const settings = await this.#store.write(async (db) => {
      const before: Record<string, SettingValue> = await currentSettings(db)
      for (const [name, value] of Object.entries(data)) {
        if (value === undefined) continue
        await saveSetting(db, name, value)
        if (!PREFERENCES.has(name)) await auditSetting(db, name, before[name] ?? null, value)
      }
      return currentSettings(db)
    })
    this.#changes.announce('settings')
    return settings
  }
}

async function auditSetting(db: Db, name: string, from: SettingValue, to: SettingValue): Promise<void> {
  const changes = changeOf(name, recorded(from), recorded(to))
  if (changes.length > 0) await audit(db, 'setting', { tenant_id: null, name }, 'edited', changes)
}

function recorded(value: SettingValue): string | number | null {
  return typeof value === 'boolean' ? String(value) : value
}

/** A newer version may have saved a choice that this one does not offer. It reads as the default, and stays stored. */
async function currentSettings(db: Db): Promise<Settings> {
  const stored = await readSettings(db)
  const known = Object.entries(settingsSchema.shape).filter(([name, schema]) => schema.safeParse(stored[name]).success)
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(known.map(([name]) => [name, stored[name]])) }
}

export function invalidSetting({ issues: [issue] }: ZodError): ModelbayError {
  const field = issue?.code === 'unrecognized_keys' ? issue.keys[0] : issue?.path.join('.')
  return invalidInput(field || null, 'setting_invalid')
}
