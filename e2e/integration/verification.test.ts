import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { type ContractServer, PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import type { NewModel } from '#shared/models.ts'
import { userMessage } from '#shared/neutral.ts'
import type { VerificationResult } from '#shared/verification.ts'

const workspace = 'default'
const codesOf = ({ capabilities }: VerificationResult) => capabilities.map(({ error_code }) => error_code)

describe.each(PROTOCOL_IDS)('verification on %s', (protocol) => {
  const ref = { name: protocol }
  let server: ContractServer
  let core: TestApp

  beforeEach(async () => {
    server = await startContractServer()
    core = await openTestApp()
  })
  afterEach(async () => {
    await core.close()
    await server.close()
  })

  async function addAndVerify(fields: Partial<NewModel> = {}) {
    await core.app.models.create(workspace, modelAt(server, protocol, fields))
    return core.app.verifier.verify(workspace, ref, { activate: true })
  }

  it('passes a healthy endpoint in three requests, and activates the first model', async () => {
    const result = await addAndVerify()
    expect(result).toMatchObject({ trust_status: 'verified', attempt_status: 'succeeded', suggestions: [] })
    expect(result.capabilities.map(({ id }) => id)).toEqual(['text', 'stream', 'json'])
    expect(server.requests.map(({ stream }) => stream)).toEqual([false, true, false])
    expect(await core.app.models.get(workspace, ref)).toMatchObject({ in_service: true, is_default: true })
  })

  it.each(['none', 'minimal', 'high', 'max'])('passes with the reasoning effort %s', async (reasoning_effort) => {
    const result = await addAndVerify({ protocol_options: { reasoning_effort } })
    expect(server.requests.flatMap(({ refusal }) => refusal ?? [])).toEqual([])
    expect(result.trust_status).toBe('verified')
  })

  it('gives more room to a model that spent the limit on reasoning', async () => {
    server.script({ answer: { reasoning: 'Let me see', stop: 'max_tokens' } })
    expect(codesOf(await addAndVerify())).toEqual([null, null, null])
    expect(server.requests.map(({ body }) => JSON.stringify(body).includes(':4096'))).toEqual([false, true, true, true])
  })

  it('fails a wrong key without repeating it, and then sends nothing for that model', async () => {
    const key = 'wrong-key-9876543210'
    const result = await addAndVerify({ keys: [key] })
    expect(result).toMatchObject({ trust_status: 'unverified', attempt_status: 'failed' })
    expect(codesOf(result)).toEqual(Array(3).fill('MODEL_AUTHENTICATION_FAILED'))
    expect(JSON.stringify(result)).not.toContain(key)

    server.clear()
    const call = core.app.client.generateText({ workspace, model: ref }, { messages: [userMessage('Hi')] })
    await expect(call).rejects.toMatchObject({ code: 'MODEL_CONFIG_VERIFICATION_REQUIRED' })
    expect(server.requests).toEqual([])
  })

  it('never retries a probe, and goes on after one fails', async () => {
    server.script({ error: { status: 500 } })
    expect(codesOf(await addAndVerify())).toEqual(['MODEL_UPSTREAM_ERROR', null, null])
    expect(server.requests).toHaveLength(3)
  })

  it('fails an endpoint that answers a stream with a whole reply', async () => {
    server.respond(() => ({ stream: false }))
    expect(codesOf(await addAndVerify())).toEqual([null, 'MODEL_INVALID_RESPONSE', null])
  })

  it('fails a stream that is cut, and JSON that is wrong', async () => {
    server.script({}, { after: 'Hello', end: 'cut' }, { answer: { text: '{"ok": false}' } })
    expect(codesOf(await addAndVerify())).toEqual([null, 'MODEL_STREAM_INTERRUPTED', 'MODEL_INVALID_JSON'])
  })

  it('keeps a model in service when its retest fails', async () => {
    await addAndVerify()
    server.respond(() => ({ error: { status: 503 } }))
    expect(await core.app.verifier.verify(workspace, ref, {})).toMatchObject({ attempt_status: 'failed' })
    expect(await core.app.models.get(workspace, ref)).toMatchObject({ in_service: true, is_default: true })
  })
})
