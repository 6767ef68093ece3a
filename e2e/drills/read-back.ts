import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { STORE_FILE } from '#main/store/store.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { openApp } from './fixtures.ts'

/** Opens a store with the real core, and gives all that its user would miss. */
export async function readBack(home: string) {
  const app = await openApp(home)
  const sqlite = new Sqlite(join(home, STORE_FILE))
  try {
    const sealed = sqlite.prepare<[string], string | null>('SELECT sealed_credentials FROM model_configs WHERE id = ?')
    const models = (await app.models.list(DEFAULT_WORKSPACE)).map(async (model) => ({
      ...model,
      credentials: await app.vault.open(sealed.pluck().get(model.id) ?? null),
    }))
    return { models: await Promise.all(models), settings: await app.settings.get() }
  } finally {
    sqlite.close()
    await app.close()
  }
}
