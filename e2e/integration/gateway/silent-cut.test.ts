// A prompt well past a measured cut is refused unsent, in both of the gateway's modes.
import { describe, expect, test } from 'vitest'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { readingModel } from '#e2e/support/reading-model.ts'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, MESSAGES } from './wire.ts'

const gateway = await useGateway()
const { server } = gateway
const prompt = 'The tide turns at nine. '.repeat(1000)

async function addCutting(protocol, fields = {}) {
  const name = await gateway.add(protocol, fields)
  server.respond(readingModel({ window: 2048, cut: (tokens, window) => tokens.slice(-window) }))
  const job = await gateway.app.inspections.start(workspace, [{ name }], { only: ['context'] })
  await job.ended
  server.clear()
  return name
}

describe.each(PROTOCOL_IDS)('a model on %s', (protocol) => {
  test('refuses every client in words that say why, and still takes a short prompt', async () => {
    const name = await addCutting(protocol)
    for (const from of PROTOCOL_IDS) {
      const message = await expectError(await gateway.ask(from, name, { prompt }), from, 400)
      expect(message).toMatch(/an inspection found .* 2048 tokens.*--unset measured_window/)
      if (from === MESSAGES) expect(message).toMatch(/^prompt is too long/)
    }
    expect(await (await gateway.ask(CHAT, name, { prompt })).json()).toMatchObject({
      error: { code: 'context_length_exceeded' },
    })
    expect(server.requests).toEqual([])
    expect((await gateway.ask(protocol, name)).status).toBe(200)
  })
})

test.each([CHAT, MESSAGES] as const)('a route moves on for a client of %s', async (from) => {
  const members = [await addCutting(CHAT, { model: 'cutting' }), await gateway.add(CHAT, { model: 'unknown' })]
  const { name } = await gateway.app.routes.save(workspace, { name: `route-${from}`, members })
  expect((await gateway.ask(from, name, { prompt })).status).toBe(200)
  expect(server.requests.map(({ body }) => body.model)).toEqual(['unknown'])
})
