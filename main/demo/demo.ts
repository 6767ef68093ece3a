import { DEMO_ORIGIN } from '#shared/demo.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { NewModel } from '#shared/models.ts'
import type { Endpoint } from './endpoint.ts'

const DEMO_MODELS = new Map([
  ['openai_chat_completions', { name: 'demo-chat', path: '/v1' }],
  ['openai_responses', { name: 'demo-responses', path: '/v1' }],
  ['anthropic_messages', { name: 'demo-messages', path: '' }],
  ['gemini_generate_content', { name: 'demo-gemini', path: '' }],
])

/** A scripted endpoint, so that the whole product can be tried with no key and no network. */
export class Demo {
  #endpoint: Promise<Endpoint> | undefined

  model(api_protocol: string): NewModel {
    const demo = DEMO_MODELS.get(api_protocol)
    if (!demo) throw new ModelbayError('MODEL_PROTOCOL_UNSUPPORTED', { field: 'api_protocol' })
    return { name: demo.name, api_protocol, base_url: DEMO_ORIGIN + demo.path, model: 'scripted-demo', no_key: true }
  }

  /** Where a demo Base URL really is. The endpoint loads and starts on first use. */
  async locate(base_url: string): Promise<string> {
    this.#endpoint ??= import('./endpoint.ts').then(({ startEndpoint }) => startEndpoint())
    const { origin } = await this.#endpoint
    const { pathname, search } = new URL(base_url)
    return origin + pathname + search
  }

  async close(): Promise<void> {
    const endpoint = await this.#endpoint
    this.#endpoint = undefined
    endpoint?.close()
  }
}
