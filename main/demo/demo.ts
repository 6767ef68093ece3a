import { protocolOf } from '#main/protocols/table.ts'
import { DEMO_ORIGIN, DISHONEST_PATH } from '#shared/demo.ts'
import type { NewModel } from '#shared/models.ts'
import { CLAIMED } from './behaviour.ts'
import type { Endpoint } from './endpoint.ts'

/** A scripted endpoint, so that the whole product can be tried with no key and no network. */
export class Demo {
  #endpoint: Promise<Endpoint> | undefined

  model(api_protocol: string): NewModel {
    const { nickname, base_version = '' } = protocolOf(api_protocol)
    const base_url = DEMO_ORIGIN + base_version
    return { name: `demo-${nickname}`, api_protocol, base_url, model: 'scripted-demo', no_key: true }
  }

  /** A model that passes its test, but that an inspection shows not to be what it claims. */
  dishonestModel(api_protocol: string): NewModel {
    const { nickname, base_version = '' } = protocolOf(api_protocol)
    return {
      ...this.model(api_protocol),
      name: `dishonest-${nickname}`,
      base_url: DEMO_ORIGIN + DISHONEST_PATH + base_version,
      model: CLAIMED.model,
      user_facts: { context_window: CLAIMED.context_window },
    }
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
