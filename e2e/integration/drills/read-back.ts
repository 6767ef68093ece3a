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
    const sealed = sqlite.prepare<[string], string | null>(
      'SELECT sealed_credentials FROM model_configs AS model JOIN providers ON providers.id = provider_id WHERE model.id = ?',
    )
    const contentsOf = async (workspace: string) => {
      const models = (await app.models.list(workspace)).map(async (model) => ({
        ...model,
        credentials: await app.vault.open(sealed.pluck().get(model.id) ?? null),
        history: await app.fleet.history(workspace, { id: model.id }),
      }))
      const conversations = (await app.playground.list(workspace)).map(async ({ id }) => {
        for await (const whole of await app.playground.watch({ workspace, id })) return whole
        throw new Error('The conversation sent nothing.')
      })
      return {
        models: await Promise.all(models),
        providers: await app.providers.list(workspace),
        routes: await app.routes.list(workspace),
        calls: (await app.workspaces.contents(workspace)).calls,
        tokens: await app.tokens.list(workspace),
        conversations: await Promise.all(conversations),
      }
    }
    const others = (await app.workspaces.list()).filter(({ name }) => name !== DEFAULT_WORKSPACE)
    return {
      ...(await contentsOf(DEFAULT_WORKSPACE)),
      other_workspaces: await Promise.all(others.map(async ({ name }) => ({ name, ...(await contentsOf(name)) }))),
      settings: await app.settings.get(),
    }
  } finally {
    sqlite.close()
    await app.close()
  }
}
