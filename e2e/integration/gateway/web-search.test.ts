import { Anthropic } from '@anthropic-ai/sdk'
import { GoogleGenAI } from '@google/genai'
import { OpenAI } from 'openai'
import { afterEach, describe, expect, test } from 'vitest'
import { expectError, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, PAIRS, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { server, ask, upstream } = gateway

const TIDES = { url: 'https://tides.example/today', title: 'Tides' }
const PORT = { url: 'https://port.example/', title: 'Port' }
const TEXT = '🌊 潮 High water is at nine.'
const FOUND = { answer: { text: TEXT, search: { query: 'tides', sources: [TIDES, PORT] } } }
const SEARCH = { type: 'web_search_20250305', name: 'web_search' } as const
const READ = { name: 'read', input_schema: { type: 'object' } }
const ONLY_SEARCH = {
  [CHAT]: { web_search_options: {} },
  [RESPONSES]: { tools: [{ type: 'web_search' }] },
  [MESSAGES]: { tools: [SEARCH] },
  [GEMINI]: { tools: [{ googleSearch: {} }] },
}
const messages = [{ role: 'user' as const, content: 'When is high water?' }]

const openai = () => new OpenAI({ apiKey: gateway.token, baseURL: `${gateway.url}/v1`, maxRetries: 0 })
const anthropic = () => new Anthropic({ apiKey: gateway.token, baseURL: gateway.url, maxRetries: 0 })
const cited = ({ start_index, end_index, url, title }, text) => ({
  url,
  title,
  passage: Array.from(text).slice(start_index, end_index).join(''),
})
const setRole = (name: string | null) => gateway.app.roles.set(workspace, 'search', name)
const searchRole = async () => (await gateway.app.roles.list(workspace)).find(({ role }) => role === 'search')
const lastAdjusted = () => expect.poll(async () => (await gateway.logged())[0]?.adjusted)

/** What each vendor's SDK makes of a searched answer. Chat Completions has no place for a query or an uncited page. */
const CLIENTS = {
  async [CHAT](model, stream) {
    const request = { model, messages, web_search_options: {} }
    const { completions } = openai().chat
    const message = stream
      ? await completions.stream(request).finalMessage()
      : (await completions.create(request)).choices[0].message
    const citations = message.annotations.map(({ url_citation }) => cited(url_citation, message.content))
    return { text: message.content, queries: ['tides'], urls: [TIDES.url, PORT.url], citations }
  },
  async [RESPONSES](model, stream) {
    const request = { model, input: messages, tools: [{ type: 'web_search' as const }], store: false }
    const { responses } = openai()
    const { output } = await (stream ? responses.stream(request).finalResponse() : responses.create(request))
    const { action } = output.find(({ type }) => type === 'web_search_call')
    const [{ text, annotations }] = output.find(({ type }) => type === 'message').content
    const citations = annotations.map((annotation) => cited(annotation, text))
    return { text, queries: action.queries, urls: action.sources.map(({ url }) => url), citations }
  },
  async [MESSAGES](model, stream) {
    const request = { model, messages, max_tokens: 500, tools: [SEARCH] }
    const client = anthropic().messages
    const { content, usage } = await (stream ? client.stream(request).finalMessage() : client.create(request))
    const [call, result, { text, citations }] = ['server_tool_use', 'web_search_tool_result', 'text'].map((wanted) =>
      content.find(({ type }) => type === wanted),
    )
    expect([result.tool_use_id, usage.server_tool_use.web_search_requests]).toEqual([call.id, 1])
    return {
      text,
      queries: [call.input.query],
      urls: result.content.map(({ url }) => url),
      citations: citations.map(({ url, title }) => ({ url, title, passage: text })),
    }
  },
  async [GEMINI](model, stream) {
    const { models } = new GoogleGenAI({ apiKey: gateway.token, httpOptions: { baseUrl: gateway.url } })
    const request = { model, contents: 'When is high water?', config: { tools: [{ googleSearch: {} }] } }
    const chunks = stream
      ? await Array.fromAsync(await models.generateContentStream(request))
      : [await models.generateContent(request)]
    const text = chunks.map((chunk) => chunk.text).join('')
    const { webSearchQueries, groundingChunks, groundingSupports } = chunks.at(-1).candidates[0].groundingMetadata
    const citations = groundingSupports.map(({ segment, groundingChunkIndices: [index] }) => ({
      url: groundingChunks[index].web.uri,
      title: groundingChunks[index].web.title,
      passage: Buffer.from(text).subarray(segment.startIndex, segment.endIndex).toString(),
    }))
    return { text, queries: webSearchQueries, urls: groundingChunks.map(({ web }) => web.uri), citations }
  },
}

afterEach(() => setRole(null))

describe.each(PAIRS.filter(([from, to]) => from !== to && to !== CHAT))('a search from %s on %s', (from, to) => {
  test.each([false, true])("comes back in the client's own blocks (stream: %s)", async (stream) => {
    server.script(FOUND)
    expect(await CLIENTS[from](to, stream)).toEqual({
      text: TEXT,
      queries: ['tides'],
      urls: [TIDES.url, PORT.url],
      citations: [{ ...TIDES, passage: TEXT }],
    })
    expect(JSON.stringify(server.requests[0].body.tools)).toMatch(/web_search|googleSearch/)
  })
})

describe("a search's rules", () => {
  const user_location = { type: 'approximate', city: 'Oslo' }
  const tools = [{ ...SEARCH, allowed_domains: ['tides.example'], max_uses: 2, user_location }]

  test('go in the fields that the vendor has, and otherwise in words', async () => {
    const sent = await upstream(MESSAGES, RESPONSES, { tools, tool_choice: { type: 'tool', name: 'web_search' } })
    expect(sent.tools).toEqual([{ type: 'web_search', filters: { allowed_domains: ['tides.example'] }, user_location }])
    expect(sent.instructions).toBe('Search the web before you answer. Search the web at most 2 times.')
    await lastAdjusted().toContain('web_search.max_uses')

    const { systemInstruction } = await upstream(MESSAGES, GEMINI, { tools, system: 'Be brief.' })
    expect(systemInstruction.parts[0].text).toMatch(/^Be brief\.\n\n.*only these sites: tides\.example.*Oslo/)
  })

  test('leave it out where no tool may be called', async () => {
    expect((await upstream(MESSAGES, GEMINI, { tools, tool_choice: { type: 'none' } })).tools).toBeUndefined()
  })
})

describe('a search beside ordinary tools', () => {
  test.each([RESPONSES, GEMINI])('reaches %s with them, whatever the search model', async (to) => {
    await setRole(MESSAGES)
    expect((await upstream(MESSAGES, to, { tools: [SEARCH, READ], tool_choice: { type: 'auto' } })).tools).toHaveLength(
      2,
    )
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([to])
  })

  test("gives way to the client's own function of its name", async () => {
    const tools = [{ type: 'web_search' }, { type: 'function', name: 'web_search', parameters: {} }]
    expect((await upstream(RESPONSES, MESSAGES, { tools })).tools).toMatchObject([{ input_schema: {} }])
    await lastAdjusted().toContain('web_search')
  })
})

describe('a request that exists only to search', () => {
  test.each([CHAT, RESPONSES, MESSAGES, GEMINI] as const)('goes from %s to the search model', async (from) => {
    await setRole(GEMINI)
    await upstream(from, CHAT, ONLY_SEARCH[from])
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([GEMINI])
  })

  test.each([RESPONSES, MESSAGES, GEMINI] as const)('from %s is told how to get a search model', async (from) => {
    expect(await expectError(await ask(from, CHAT, { fields: ONLY_SEARCH[from] }), from, 400)).toContain(
      '--role search',
    )
    expect(server.requests).toEqual([])
  })

  test("may be worded as OpenRouter's tool", async () => {
    const { tools } = await upstream(CHAT, GEMINI, { tools: [{ type: 'openrouter:web_search' }] })
    expect(tools).toEqual([{ googleSearch: {} }])
  })

  test("passes over a route's members that cannot search", async () => {
    await gateway.app.routes.save(workspace, { name: 'finders', members: [CHAT, RESPONSES] })
    await upstream(MESSAGES, 'finders', ONLY_SEARCH[MESSAGES])
    await setRole('finders')
    await upstream(MESSAGES, GEMINI, ONLY_SEARCH[MESSAGES])
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([RESPONSES, RESPONSES])
  })
})

describe('an endpoint that refuses the search tool', () => {
  const REFUSALS = [
    [MESSAGES, RESPONSES, "Hosted tool 'web_search' is not supported with this model."],
    [RESPONSES, MESSAGES, 'tools.1.custom.input_schema: Field required'],
    [MESSAGES, MESSAGES, 'Failed to deserialize the JSON body: tools[1]: missing field `input_schema`'],
    [MESSAGES, GEMINI, 'Tool use with function calling is unsupported'],
    [MESSAGES, GEMINI, 'Tool call context circulation is not enabled for this model'],
  ] as const
  const mixed = {
    [MESSAGES]: [READ, SEARCH],
    [RESPONSES]: [{ type: 'function', name: 'read' }, { type: 'web_search' }],
  }
  const refuseSearch = (message) =>
    server.respond(({ body }) =>
      /web_search|googleSearch/.test(JSON.stringify(body.tools)) ? { error: { status: 400, message } } : undefined,
    )

  test.each(REFUSALS)(
    'gets the other tools alone, and at once the next time (%s to %s: %s)',
    async (from, to, message) => {
      const model = await gateway.add(to)
      refuseSearch(message)
      for (const requests of [2, 3]) {
        expect((await upstream(from, model, { tools: mixed[from] })).tools).toHaveLength(1)
        expect(server.requests).toHaveLength(requests)
      }
      await lastAdjusted().toContain('web_search')
    },
  )

  test.each([
    [MESSAGES, RESPONSES, "Hosted tool 'web_search' is not supported with this model."],
    [MESSAGES, GEMINI, 'Search Grounding is not supported.'],
    [CHAT, CHAT, 'Unrecognized request argument supplied: web_search_options'],
  ] as const)('is never left to answer a search from memory (%s to %s)', async (from, to, message) => {
    const model = await gateway.add(to)
    server.script({ error: { status: 400, message } })
    expect(await expectError(await ask(from, model, { fields: ONLY_SEARCH[from] }), from, 400)).toContain(
      '--role search',
    )
    expect(server.requests).toHaveLength(1)
  })
})

describe("a history with another vendor's search", () => {
  test('carries on at Anthropic', async () => {
    server.script(FOUND)
    const { content } = await anthropic().messages.create({ model: GEMINI, messages, max_tokens: 500, tools: [SEARCH] })
    const history = [...messages, { role: 'assistant', content }, ...messages]
    const sent = await upstream(MESSAGES, MESSAGES, { messages: history })
    expect(sent.messages[1].content).toEqual([{ type: 'text', text: TEXT }])
  })

  test('carries on at OpenAI', async () => {
    server.script(FOUND)
    const { output } = await (await ask(RESPONSES, GEMINI, { fields: ONLY_SEARCH[RESPONSES] })).json()
    const sent = await upstream(RESPONSES, RESPONSES, { input: [...messages, ...output, ...messages] })
    expect(sent.input.map(({ role }) => role)).toEqual(['user', 'assistant', 'user'])
  })
})

describe('the search role', () => {
  test('follows a rename, rests while its model is out of service, and ends with it', async () => {
    const { models } = gateway.app
    const name = await gateway.add(GEMINI)
    await setRole(name)
    const { id } = await models.edit(workspace, { name }, { name: 'finder' })
    expect(await searchRole()).toMatchObject({ name: 'finder', in_service: true })
    expect(await models.dependents(workspace, [id])).toMatchObject({ search_model: ['finder'] })

    await models.disable(workspace, { id })
    expect(await searchRole()).toMatchObject({ name: 'finder', in_service: false })
    await upstream(MESSAGES, RESPONSES, ONLY_SEARCH[MESSAGES])
    expect(server.requests.map(({ protocol }) => protocol)).toEqual([RESPONSES])
    await expect(setRole('finder')).rejects.toMatchObject({ code: 'MODEL_CONFIG_DISABLED' })

    await models.remove(workspace, { id })
    expect(await searchRole()).toMatchObject({ name: null, in_service: false })
  })

  test('is refused to what cannot search, and stays as it was', async () => {
    await setRole(GEMINI)
    await expect(setRole(CHAT)).rejects.toMatchObject({ details: { reason: 'cannot_search' } })
    await expect(setRole('nobody')).rejects.toMatchObject({ code: 'MODEL_CONFIG_NOT_FOUND' })
    expect(await searchRole()).toMatchObject({ name: GEMINI })
  })
})
