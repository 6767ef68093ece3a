// What the gateway must never make up, alter, or learn wrongly from someone else's request.
import { describe, expect, test } from 'vitest'
import { encodeBody, encodeFrames, PROTOCOL_IDS, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, PAIRS, question, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, send, upstream } = gateway
const refusal = (message, status = 400) => ({ error: { status, message } })
const tool = (name, input_schema: object = { type: 'object' }) => ({ name, input_schema })

describe('a hosted tool', () => {
  const SEARCH = { type: 'web_search_20250305', name: 'web_search' }

  test.each([
    [MESSAGES, { mcp_servers: [{ type: 'url', name: 'docs', url: 'https://mcp.example' }] }, 'mcp_servers'],
    [GEMINI, { tools: [{ urlContext: {} }] }, 'urlContext'],
    [RESPONSES, { tools: [{ type: 'code_interpreter' }] }, 'code_interpreter'],
  ] as const)('that is all that a request from %s has is refused by name (%#)', async (from, fields, name) => {
    expect(await expectError(await ask(from, CHAT, { fields }), from, 400)).toContain(name)
    expect(server.requests).toEqual([])
  })

  test('beside ordinary tools is dropped and logged', async () => {
    expect((await upstream(MESSAGES, CHAT, { tools: [SEARCH, tool('read')] })).tools).toHaveLength(1)
    await expect.poll(async () => (await gateway.logged())[0]?.adjusted).toContain('web_search')
  })

  test("goes to a route's member that can run it", async () => {
    await gateway.app.routes.save(workspace, { name: 'mixed', members: [CHAT, MESSAGES] })
    await (await ask(MESSAGES, 'mixed', { fields: { tools: [SEARCH] } })).text()
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([MESSAGES])
  })
})

describe('a cached mend', () => {
  const sentFor = async (model, fields) => {
    const { max_tokens, temperature } = await upstream(MESSAGES, model, fields)
    return { max_tokens, temperature }
  }
  const OTHER = { max_tokens: 8000, temperature: 0 }

  test.each([
    ["Invalid schema for function 'get_temperature'.", { ...OTHER, tools: [tool('get_temperature')] }],
    ["Invalid schema: 'temperature' lacks a type.", { ...OTHER, tools: [tool('weather')] }],
    ['messages.900 has no text, and max_tokens cannot help.', { ...OTHER, system: 'weather' }],
  ])('is not learned from %s, where the retry fails too', async (message, fields) => {
    const model = await gateway.add(CHAT)
    server.respond(({ body }) => (/weather|get_temp/.test(JSON.stringify(body)) ? refusal(message) : undefined))
    await expectError(await ask(MESSAGES, model, { fields }), MESSAGES, 400)
    expect(await sentFor(model, OTHER)).toEqual(OTHER)
    expect(await sentFor(model, { ...OTHER, tools: [tool('read')] })).toEqual(OTHER)
  })

  test('is not learned from the room that one prompt leaves', async () => {
    const model = await gateway.add(CHAT)
    const message =
      '`inputs` tokens + `max_new_tokens` must be <= 32768. Given: 25000 `inputs` tokens and 8000 `max_new_tokens`'
    server.script(refusal(message, 422))
    expect(await sentFor(model, OTHER)).toMatchObject({ max_tokens: 7768 })
    expect(await sentFor(model, OTHER)).toEqual(OTHER)
  })

  test('about one value or one combination spares the others', async () => {
    const model = await gateway.add(CHAT)
    server.respond(({ body: { temperature, top_p } }) =>
      temperature > 1 || (temperature && top_p) ? refusal('temperature is not allowed like this') : undefined,
    )
    for (const fields of [{ temperature: 1.5 }, { temperature: 0.5, top_p: 0.9 }])
      expect((await upstream(RESPONSES, model, fields)).temperature).toBeUndefined()
    expect((await upstream(RESPONSES, model, { temperature: 0.5 })).temperature).toBe(0.5)
  })

  test('about one schema leaves native JSON to the others', async () => {
    const model = await gateway.add(CHAT)
    const asking = (name) => ({
      output_config: { format: { type: 'json_schema', schema: { type: 'object', title: name } } },
    })
    server.script(refusal("Invalid schema for response_format 'reply'"))
    expect(await upstream(MESSAGES, model, asking('odd'))).not.toHaveProperty('response_format')
    expect(await upstream(MESSAGES, model, asking('plain'))).toHaveProperty('response_format')
  })

  test('takes the highest limit named, and no error code for one', async () => {
    const model = await gateway.add(CHAT)
    server.script({
      status: 400,
      stream: false,
      chunks: ['{"error":{"code":20015,"message":"max_tokens must be from 1024 to 16384"}}'],
    })
    expect(await sentFor(model, { max_tokens: 32_000 })).toMatchObject({ max_tokens: 16_384 })
  })
})

describe('text from the request', () => {
  test.each([
    ["Invalid schema for function 'list_overdue_invoices'.", { tools: [tool('list_overdue_invoices')] }],
    ['Tool get_rate_limit has no description.', { tools: [tool('get_rate_limit')] }],
    ['tools.0.properties.overdue: no type', { tools: [tool('f', { type: 'object', properties: { overdue: {} } })] }],
    [
      "Bad description 'Fails with invalid api key'",
      { tools: [{ ...tool('f'), description: 'Fails with invalid api key' }] },
    ],
    ['Cannot render: say "payment required" twice', { system: 'say "payment required" twice' }],
    ['Cannot render: Hello\nthe bill is overdue', { system: 'Hello\nthe bill is overdue' }],
    ['400 无法解析“余额不足时提醒”', { system: '余额不足时提醒' }],
  ])('does not classify %j', async (message, fields) => {
    for (const model of [CHAT, MESSAGES]) {
      server.script(refusal(message))
      await expectError(await ask(MESSAGES, model, { fields }), MESSAGES, 400)
    }
    expect((await gateway.logged()).slice(0, 2)).toMatchObject(Array(2).fill({ error_code: 'MODEL_INVALID_REQUEST' }))
  })

  test('does not hide an error that the prompt happens to quote', async () => {
    const message = 'Your credit balance is too low to access the API.'
    server.script(refusal(message))
    await expectError(await ask(MESSAGES, CHAT, { prompt: `Why do I get "${message}"?` }), MESSAGES, 429)
  })
})

describe.each(PAIRS)('from %s to %s', (from, to) => {
  const ID = '1234567890123456789'
  const DECIMAL = '0.12345678901234567890123'
  const withDigits = (text) => text.replaceAll('1111111', ID).replaceAll('2222222', DECIMAL)

  test.each([false, true])("a call's arguments keep their digits (stream: %s)", async (stream) => {
    const answer = {
      tool_calls: [{ id: 'call_1', name: 'f', input: { pad: 'x'.repeat(40), id: 1111111, rate: 2222222 } }],
    }
    server.script({ chunks: (stream ? encodeFrames(to, answer) : [encodeBody(to, answer)]).map(withDigits) })
    const said = await (await ask(from, to, { stream })).text()
    expect([said.includes(ID), said.includes(DECIMAL)], said).toEqual([true, true])
  })

  test('a schema keeps its digits, and a long temperature is still a number', async () => {
    const parameters = { type: 'object', properties: { id: { type: 'integer', enum: [1111111] } } }
    const tools = {
      [CHAT]: [{ type: 'function', function: { name: 'f', parameters } }],
      [RESPONSES]: [{ type: 'function', name: 'f', parameters }],
      [MESSAGES]: [tool('f', parameters)],
      [GEMINI]: [{ functionDeclarations: [{ name: 'f', parametersJsonSchema: parameters }] }],
    }[from]
    const tuning = from === GEMINI ? { generationConfig: { temperature: 2222222 } } : { temperature: 2222222 }
    const { path, body } = question(from, to, { fields: { tools, ...tuning } })
    expect((await send(path, withDigits(JSON.stringify(body)))).status).toBe(200)
    expect(server.requests[0]?.text).toContain(`[${ID}]`)
  })
})

test.each(PROTOCOL_IDS.flatMap((from) => [400, 401, 403, 404, 429, 500].map((status) => [from, status] as const)))(
  "a client of %s gets the endpoint's scrubbed words for a %i",
  async (from, status) => {
    server.script(refusal(`The tide is out for ${TEST_KEY} and sk-ab********wxyz.`, status))
    const { error } = await (await ask(from, CHAT)).json()
    expect(error.message).toContain('The tide is out for [hidden] and [hidden].')
  },
)
