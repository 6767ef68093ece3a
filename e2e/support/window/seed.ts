// Fills a window's store through the core's API, so that only a test about a step has to click through it.
import { expect, type Page } from '@playwright/test'
import { type ContractServer, MODEL_ID, type ProtocolId, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import type { Scratch } from '#e2e/support/scratch.ts'
import { modelAt } from '#e2e/support/test-app.ts'
import { type App, createApp } from '#main/app.ts'
import type { RouteView } from '#shared/fleet.ts'
import { DEFAULT_WORKSPACE, type ModelView, type NewModel } from '#shared/models.ts'
import type { NewProvider, ProviderView } from '#shared/providers.ts'

interface Seeding {
  protocol?: ProtocolId
  /** `in_service` unless given. A `tested` model is verified and disabled. */
  state?: 'untested' | 'tested' | 'in_service'
}

export async function withApp<Result>({ home, env }: Scratch, work: (app: App) => Result): Promise<Awaited<Result>> {
  const app = await createApp({ version: '0.0.0-test', home, env })
  try {
    return await work(app)
  } finally {
    await app.close()
  }
}

/** Everything goes into the default workspace, at the contract server. The first chat model in service is the default. */
export class Seed {
  readonly #scratch: Scratch
  readonly #server: ContractServer
  readonly #ui: Page

  constructor(scratch: Scratch, server: ContractServer, ui: Page) {
    this.#scratch = scratch
    this.#server = server
    this.#ui = ui
  }

  /** It joins the provider that has its URL and keys, or makes one. */
  model(name: string, options: Seeding & Partial<NewModel> = {}): Promise<ModelView> {
    const { protocol = 'openai_chat_completions', state, ...fields } = options
    return withApp(this.#scratch, async (app) => {
      const model = await app.models.create(DEFAULT_WORKSPACE, modelAt(this.#server, protocol, { name, ...fields }))
      return bringTo(app, model, state)
    })
  }

  /** A provider with a model named `NAME/ID` for each id. */
  provider(name: string, model_ids = [MODEL_ID], options: Seeding & Partial<NewProvider> = {}): Promise<ProviderView> {
    const { protocol = 'openai_chat_completions', state, ...fields } = options
    const provider = { name, base_urls: { [protocol]: this.#server.baseUrl(protocol) }, keys: [TEST_KEY], ...fields }
    return withApp(this.#scratch, async (app) => {
      const { id } = await app.providers.create(DEFAULT_WORKSPACE, provider)
      const models = model_ids.length > 0 ? await app.providers.addModels(DEFAULT_WORKSPACE, { id }, { model_ids }) : []
      for (const model of models) await bringTo(app, model, state)
      return app.providers.get(DEFAULT_WORKSPACE, { id })
    })
  }

  route(name: string, members: string[], { is_default = false } = {}): Promise<RouteView> {
    return withApp(this.#scratch, async ({ routes }) => {
      const route = await routes.save(DEFAULT_WORKSPACE, { name, members })
      return is_default ? routes.makeDefault(DEFAULT_WORKSPACE, { name }) : route
    })
  }

  /** Gives the token itself. */
  async token(name: string, fallback?: string): Promise<string> {
    const { token } = await withApp(this.#scratch, ({ tokens }) => tokens.create(DEFAULT_WORKSPACE, { name, fallback }))
    return token
  }

  /** Loads the window afresh at a place such as `models/routes`, with all that has been seeded. */
  async open(place = 'models'): Promise<void> {
    await this.#ui.evaluate((hash) => {
      history.replaceState(null, '', hash)
      // The page that is being left may still be loading, and its redirect would replace this place.
      history.replaceState = () => undefined
    }, `#/${place}`)
    await this.#ui.reload()
    await expect(this.#ui.getByRole('heading', { level: 1, includeHidden: true })).toBeAttached()
  }
}

async function bringTo(app: App, model: ModelView, state: Seeding['state'] = 'in_service'): Promise<ModelView> {
  if (state === 'untested') return model
  const ref = { id: model.id }
  const serves = state === 'in_service'
  const { attempt_status } = await app.verifier.verify(DEFAULT_WORKSPACE, ref, { activate: serves, enable: serves })
  if (attempt_status !== 'succeeded') throw new Error(`${model.name} failed its test, so it could not be seeded.`)
  return app.models.get(DEFAULT_WORKSPACE, ref)
}
