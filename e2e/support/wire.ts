// The driver against the contract server, with no retries or store in between.
import { afterAll, beforeAll } from 'vitest'
import {
  type ContractServer,
  encodeFrames,
  MODEL_ID,
  type ProtocolId,
  type Scripted,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { Network } from '#main/net/network.ts'
import type { NetworkPolicy } from '#main/net/policy.ts'
import { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { generate, type Outcome } from '#main/protocols/driver/generate.ts'
import { protocolOf } from '#main/protocols/table.ts'

const DIRECT: NetworkPolicy = {
  proxy_mode: 'none',
  proxy_url: '',
  proxy_bypass: '',
  certificates: [],
  openCredentials: async () => undefined,
}

interface Wire {
  call: (id: ProtocolId, reply: Scripted, silence_ms?: number) => Promise<Outcome>
  /** Settles when the socket of the latest call closes. */
  closed: () => Promise<void>
}

export const frame = (payload: unknown): string => `data: ${JSON.stringify(payload)}\n\n`

/** The frames of the reply "Halfway", as far as "Half". */
export function framesUntil(id: ProtocolId): string[] {
  const frames = encodeFrames(id, { text: ['Half', 'way'] })
  return frames.slice(0, frames.findIndex((one) => one.includes('Half')) + 1)
}

export function useWire(): Wire {
  const network = new Network({ version: '0.0.0', home: '', env: {} }, async () => DIRECT)
  let server: ContractServer
  beforeAll(async () => {
    server = await startContractServer()
  })
  afterAll(async () => {
    await network.close()
    await server.close()
  })
  return {
    call(id, reply, silence_ms = 30_000) {
      server.clear()
      server.script(reply)
      const address = { base_url: server.baseUrl(id), model: MODEL_ID, options: {} }
      return generate(
        new Endpoint(protocolOf(id), address, { key: TEST_KEY, headers: {} }, network),
        { messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }] },
        { stream: true, limits: { connect_ms: 30_000, silence_ms } },
      )
    },
    closed: async () => (await server.received(0)).closed,
  }
}
