import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { GoogleGenAI } from '@google/genai'
import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { embeddingOf, GREETING } from '#e2e/support/contract-server/index.ts'
import { expectError, useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, send } = gateway
const openai = (base = '/v1') => new OpenAI({ apiKey: gateway.token, baseURL: gateway.url + base, maxRetries: 0 })
const anthropic = (base = '') => new Anthropic({ apiKey: gateway.token, baseURL: gateway.url + base, maxRetries: 0 })
const google = (base = '') =>
  new GoogleGenAI({ apiKey: gateway.token, vertexai: false, httpOptions: { baseUrl: gateway.url + base } })
const messages = [{ role: 'user' as const, content: 'Hi' }]

test.each(['', '/v1', '/v1/', '/v1beta/v1', '/v1/v1'])('every SDK works with "%s" after the address', async (base) => {
  const replies = [
    await openai(base).chat.completions.create({ model: CHAT, messages }),
    await openai(base).responses.create({ model: CHAT, input: 'Hi', store: false }),
    await anthropic(base).messages.create({ model: CHAT, messages, max_tokens: 100 }),
    await google(base).models.generateContent({ model: CHAT, contents: 'Hi' }),
  ]
  for (const reply of replies) expect(JSON.stringify(reply)).toContain(GREETING)
  expect((await openai(base).models.list()).data[0]).toMatchObject({ object: 'model' })
  expect((await anthropic(base).models.list()).data[0]).toMatchObject({ type: 'model' })
  expect((await google(base).models.list()).page[0]?.name).toMatch(/^models\//)
})

test('each SDK gets one model by a name that holds a slash, and none that is out of service', async () => {
  const name = await gateway.add(CHAT, { name: 'org/llama:7b' })
  expect(await openai().models.retrieve(name)).toMatchObject({ id: name, object: 'model' })
  expect(await anthropic().models.retrieve(name)).toMatchObject({ id: name, type: 'model' })
  expect(await google().models.get({ model: name })).toMatchObject({ name: `models/${name}` })
  await gateway.app.models.disable('default', { name })
  for (const model of [name, 'unknown']) {
    await expect(openai().models.retrieve(model)).rejects.toMatchObject({ status: 404 })
    await expect(anthropic().models.retrieve(model)).rejects.toMatchObject({ status: 404 })
    await expect(google().models.get({ model })).rejects.toMatchObject({ status: 404 })
  }
})

test('input tokens are asked of a Responses model, and estimated where it cannot count', async () => {
  for (const model of [RESPONSES, CHAT]) {
    const { data, response } = await openai()
      .responses.inputTokens.count({ model, input: 'Hi '.repeat(350) })
      .withResponse()
    expect([data.object, response.headers.get('x-modelbay-count')]).toEqual(['response.input_tokens', 'estimate'])
    expect(data.input_tokens).toBeGreaterThan(300)
  }
  expect(server.requests.map(({ path, body }) => [path, Object.keys(body).sort()])).toEqual([
    ['/v1/responses/input_tokens', ['input', 'model']],
  ])
})

test.each([CHAT, GEMINI] as const)('Gemini’s embeddings come from a model of %s', async (protocol) => {
  const model = await gateway.add(protocol, { kind: 'embedding' })
  const config = { taskType: 'RETRIEVAL_QUERY', outputDimensionality: 8 }
  const { embeddings } = await google().models.embedContent({ model, contents: ['one', 'two'], config })
  expect(embeddings?.map(({ values }) => values)).toEqual([embeddingOf('one'), embeddingOf('two')])
  expect(server.requests[0]?.body).toMatchObject(
    protocol === GEMINI ? { requests: [config, config] } : { dimensions: 8 },
  )
  expect(JSON.stringify(await gateway.logged({ model })).includes('taskType')).toBe(protocol === CHAT)
  expect((await google().models.get({ model })).supportedActions).toEqual(['embedContent', 'batchEmbedContents'])

  const path = `/v1beta/models/${model}:embedContent`
  const single = await send(path, { content: { parts: [{ text: 'one' }] } })
  expect((await single.json()).embedding).toEqual({ values: embeddingOf('one') })
  const image = { content: { parts: [{ inlineData: { mimeType: 'image/png', data: 'AAAA' } }] } }
  for (const bad of [{}, image, { requests: [] }, { requests: [7] }])
    await expectError(await send(path, bad), GEMINI, 400)
})

test('a token in the URL is taken, and is neither sent on nor kept', async () => {
  const { path, body } = question(GEMINI, MESSAGES, { stream: true })
  const post = (key: string) =>
    fetch(`${gateway.url}${path}&key=${key}`, { method: 'POST', body: JSON.stringify(body) })
  expect((await post(gateway.token)).status).toBe(200)
  await expectError(await post('wrong'), GEMINI, 401)
  expect(await (await fetch(`${gateway.url}/v1/models?key=${gateway.token}`)).json()).toHaveProperty('models')
  await gateway.logged()
  const files = readdirSync(gateway.home, { withFileTypes: true }).filter((entry) => entry.isFile())
  const kept = files.map(({ name }) => readFileSync(join(gateway.home, name), 'latin1')).join()
  expect((kept + JSON.stringify(server.requests)).includes(gateway.token)).toBe(false)
})
