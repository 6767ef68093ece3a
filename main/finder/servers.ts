// Model servers on this computer, at their usual ports. No key is sent to them.
import type { Environment } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import type { Network } from '#main/net/network.ts'
import { fetchModelList } from '#main/protocols/driver/documents.ts'
import { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { RequestControl } from '#main/protocols/driver/exchange.ts'
import type { ListedModel } from '#main/protocols/reading/document.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { fault, hostOf } from '#main/transfer/contents.ts'
import type { Preset } from '#shared/catalog.ts'
import { chooseLocal } from './choose-models.ts'
import type { Connection, Discovery } from './discovery.ts'

const PORTS_VARIABLE = 'MODELBAY_LOCAL_PORTS'
/** Windows takes seconds to refuse a connection, and what is not a model server may never answer. */
const LIMITS = { connect_ms: 600, silence_ms: 2000, total_ms: 2000 }
/** Any program may use these servers' ports, so they are known by the owner that their lists give. */
const KNOWN_BY_OWNER = new Set(['vllm', 'llamacpp'])

/** `MODELBAY_LOCAL_PORTS`, as `ollama=11435,vllm=9000` or `none`, takes the place of the usual ports. */
export function serversToAsk(env: Environment): { preset: Preset; connection: Connection }[] {
  const local = PRESETS.filter((preset) => preset.local)
  const given = env[PORTS_VARIABLE]?.trim()
  if (given === 'none') return []
  return (given ? given.split(',') : local.map(({ id }) => id)).map((item) => {
    const [, id, port] = /^\s*(\w+)(?:=([1-9]\d*))?\s*$/.exec(item) ?? []
    const preset = local.find((one) => one.id === id)
    const [usual] = preset?.endpoints ?? []
    if (!preset || !usual || Number(port) > 65_535)
      throw fault(PORTS_VARIABLE, 'local_ports_invalid', { known: local.map((one) => one.id).join(', ') })
    const base_url = port ? usual.base_url.replace(/:\d+/, `:${port}`) : usual.base_url
    return { preset, connection: { protocol_options: {}, ...usual, base_url } }
  })
}

export function readList(
  { connection, credentials }: Pick<Discovery, 'connection' | 'credentials'>,
  network: Network,
  control: RequestControl,
): Promise<ListedModel[]> {
  const address = { base_url: connection.base_url, model: '', options: connection.protocol_options }
  const secrets = { key: credentials.keys[0], headers: credentials.headers }
  return fetchModelList(new Endpoint(protocolOf(connection.api_protocol), address, secrets, network), control)
}

/** Whatever does not answer with a list of models, such as Modelbay's own gateway, is passed over. */
export async function askServers(env: Environment, network: Network, signal: AbortSignal): Promise<Discovery[]> {
  const asked = serversToAsk(env).map(async ({ preset, connection }): Promise<Discovery[]> => {
    const credentials = { keys: [], headers: {} }
    // The limits are for one page, and a list may name its next page for ever.
    const control = { limits: LIMITS, signal: AbortSignal.any([signal, AbortSignal.timeout(LIMITS.total_ms)]) }
    const listed = await readList({ connection, credentials }, network, control).catch(() => [])
    const ids = chooseLocal(listed.map(({ id }) => id))
    if (ids.length === 0) return []
    const isKnown = !KNOWN_BY_OWNER.has(preset.id) || listed.some(({ entry }) => entry.owned_by === preset.id)
    const host = hostOf(connection.base_url)
    return [
      {
        source: { kind: 'server', title: isKnown ? preset.name : host },
        name: isKnown ? preset.id : host,
        connection,
        key_status: 'none',
        credentials,
        variables: [],
        models: ids.map((model) => ({ ...connection, name: model, model })),
        preset: isKnown ? preset.id : undefined,
        listed,
      },
    ]
  })
  return (await Promise.all(asked)).flat()
}
