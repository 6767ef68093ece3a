import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import type { JsonObject } from '#shared/json.ts'
import type { NewModel } from '#shared/models.ts'
import { type Message, type ModelRequest, type Reply, userMessage } from '#shared/neutral.ts'
import { type ContractServer, type ProtocolId, startContractServer } from './index.ts'

export const workspace = 'default'
export const HI = userMessage('What time is it?')
export const TOOLS = [{ name: 'clock', parameters: { type: 'object', properties: { zone: { type: 'string' } } } }]

export interface Caller {
  id: string
  /** Sends `HI` unless given other messages. */
  ask(request?: Partial<ModelRequest>, method?: 'generateText' | 'streamText'): Promise<Reply>
}

export interface Bay {
  server: ContractServer
  core: TestApp
  /** Puts a model in service, and forgets its probes' requests. */
  add(protocol: ProtocolId, fields?: Partial<NewModel>): Promise<Caller>
  lastBody(): JsonObject
}

/** One core and one contract server for a test file. A test fails if the server had to refuse a request. */
export function useBay(): Bay {
  let added = 0
  const bay = {
    async add(protocol, fields) {
      const { id } = await bay.core.addInService(modelAt(bay.server, protocol, { name: `model-${++added}`, ...fields }))
      bay.server.clear()
      return {
        id,
        ask: (request, method = 'generateText') =>
          bay.core.app.client[method]({ workspace, model: { id } }, { messages: [HI], ...request }),
      }
    },
    lastBody: () => bay.server.requests.at(-1)!.body,
  } as Bay
  beforeAll(async () => {
    bay.server = await startContractServer()
    bay.core = await openTestApp()
  })
  beforeEach(() => bay.server.clear())
  afterEach(() => expect(bay.server.requests.flatMap(({ refusal }) => refusal ?? [])).toEqual([]))
  afterAll(async () => {
    await bay.core.close()
    await bay.server.close()
  })
  return bay
}

/** A reply as a turn, and then the user's: a result for each call, or thanks where there were none. */
export function answered({ content }: Reply, result: object = {}): Message[] {
  const results = content
    .filter((block) => block.type === 'tool_call')
    .map(({ id, input }) => ({
      type: 'tool_result' as const,
      tool_call_id: id,
      content: [{ type: 'text' as const, text: `noon in ${String(input.zone)}` }],
      ...result,
    }))
  return [
    { role: 'assistant', content },
    results.length > 0 ? { role: 'user', content: results } : userMessage('Thanks.'),
  ]
}
