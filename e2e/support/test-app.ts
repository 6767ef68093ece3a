import { type ContractServer, MODEL_ID, type ProtocolId } from '#e2e/support/contract-server/index.ts'
import { type App, createApp } from '#main/app.ts'
import { DEFAULT_WORKSPACE, type ModelView, type NewModel } from '#shared/models.ts'
import { makeScratch } from './scratch.ts'

export interface TestApp extends AsyncDisposable {
  app: App
  home: string
  /** Lets another process open the same store. */
  env: Record<string, string>
  /** Adds, verifies and enables a model in the default workspace. The first one becomes the default. */
  addInService(model: NewModel): Promise<ModelView>
  close(): Promise<void>
}

/** The real core on a scratch data folder, which closing removes. */
export async function openTestApp(): Promise<TestApp> {
  const scratch = await makeScratch()
  const { home, env } = scratch
  const app = await createApp({ version: '0.0.0-test', home, env })

  async function addInService(model: NewModel): Promise<ModelView> {
    const { id } = await app.models.create(DEFAULT_WORKSPACE, model)
    const { capabilities } = await app.verifier.verify(DEFAULT_WORKSPACE, { id }, { activate: true })
    const failed = capabilities.find(({ success }) => !success)
    if (failed) throw new Error(`${model.name} failed its ${failed.id} probe with ${failed.error_code}.`)
    return app.models.enable(DEFAULT_WORKSPACE, { id })
  }

  async function close(): Promise<void> {
    await app.close()
    await scratch.remove()
  }

  return { app, home, env, addInService, close, [Symbol.asyncDispose]: close }
}

/** The fields of a model that the contract server answers. It is named after its protocol. */
export function modelAt(server: ContractServer, protocol: ProtocolId, fields: Partial<NewModel> = {}): NewModel {
  return {
    name: protocol,
    api_protocol: protocol,
    base_url: server.baseUrl(protocol),
    model: MODEL_ID,
    ...(server.key === null ? { no_key: true } : { keys: [server.key] }),
    ...fields,
  }
}
