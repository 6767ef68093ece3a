import { describe, expect, test } from 'vitest'
import { capable, PROTOCOL_IDS, type ProtocolId } from '#e2e/support/contract-server/index.ts'
import { useGateway, workspace } from './gateway.ts'
import { AGENTS } from './sdk-agents.ts'
import { CHAT, GEMINI, PAIRS } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway

// It streams as one delta: of a field that it does not know, OpenAI's SDK keeps only the last.
const REASONING = 'Pondering two cities.'
const CITIES = ['Tromsø', '杭州']
const signatureOf = (protocol: string) => Buffer.from(`signed by ${protocol}`).toString('base64')
const lastSent = () => JSON.stringify(server.requests.at(-1)?.body)

async function callTools(step, model: string, answeredBy: ProtocolId) {
  const tool_calls = CITIES.map((city, at) => ({ id: `call_${at}`, name: 'weather', input: { city } }))
  server.script({
    answer: { reasoning: [REASONING], signature: signatureOf(answeredBy), text: 'One moment', tool_calls },
  })
  const turn = await step(gateway, model).finally(expectNoRefusal)
  expect(turn).toEqual({ text: 'One moment', calls: CITIES.map((city) => ['weather', { city }]) })
}

async function finish(step, model: string) {
  server.respond(capable)
  const { text, calls } = await step(gateway, model).finally(expectNoRefusal)
  expect(calls).toEqual([])
  expect(text).toMatch(/Rain in Tromsø.*Rain in 杭州/)
  expect(lastSent()).not.toContain(Buffer.from('modelbay:').toString('base64'))
}

function expectNoRefusal() {
  expect(server.requests.flatMap(({ refusal }) => refusal?.message ?? []).join()).toBe('')
}

const expectReasoningBack = (to: ProtocolId) => expect(lastSent()).toContain(to === CHAT ? REASONING : signatureOf(to))

describe.each(PAIRS)('the SDK of %s on a model of %s', (from, to) => {
  test('finishes a streamed tool round trip, and the reasoning goes back', async () => {
    const step = AGENTS[from]()
    await callTools(step, to, to)
    await finish(step, to)
    expectReasoningBack(to)
    const headers = JSON.stringify(server.requests.map((request) => request.headers))
    expect(headers).not.toContain(gateway.token)
  })

  test('finishes it across a restart', async () => {
    const step = AGENTS[from]()
    await callTools(step, to, to)
    await gateway.restart()
    await finish(step, to)
    expectReasoningBack(to)
  })

  test.each(PROTOCOL_IDS.filter((next) => next !== to))('finishes it after the default moves to %s', async (next) => {
    const step = AGENTS[from]()
    await gateway.app.models.makeDefault(workspace, { name: to })
    await callTools(step, 'default', to)
    await gateway.app.models.makeDefault(workspace, { name: next })
    await finish(step, 'default')
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([to, next])
    expect(lastSent()).not.toContain(signatureOf(to))
  })

  test.runIf(from !== to && from !== GEMINI)('keeps turns apart where the endpoint repeats its ids', async () => {
    const step = AGENTS[from]()
    await callTools(step, to, to)
    await callTools(step, to, to)
    await finish(step, from)
    expect(new Set(lastSent().match(/mb_\w+/g)).size).toBe(4)
  })
})

test.each(PROTOCOL_IDS.filter((id) => id !== CHAT))(
  'within %s, a signature goes to no other endpoint',
  async (protocol) => {
    const other = await gateway.add(protocol, { model: 'contract-model-mini' })
    const step = AGENTS[protocol]()
    await callTools(step, protocol, protocol)
    await finish(step, other)
    expect(lastSent()).not.toContain(signatureOf(protocol))
  },
)
