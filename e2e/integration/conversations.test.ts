import { describe, expect, it } from 'vitest'
import { answered, HI, TOOLS, useBay } from '#e2e/support/contract-server/bay.ts'
import {
  capable,
  dataFrame,
  namedFrame,
  objectsIn,
  PROTOCOL_IDS,
  resultIn,
  type Scripted,
} from '#e2e/support/contract-server/index.ts'
import { solidPng } from '#main/verification/solid-png.ts'
import type { JsonObject } from '#shared/json.ts'
import { type ImageBlock, type Message, textOf, type ToolChoice, userMessage } from '#shared/neutral.ts'

const bay = useBay()
const [CHAT, RESPONSES, MESSAGES, GEMINI] = [
  'openai_chat_completions',
  'openai_responses',
  'anthropic_messages',
  'gemini_generate_content',
] as const
const THINKING = { tools: TOOLS, reasoning_effort: 'low' } as const
const BLUE: ImageBlock = {
  type: 'image',
  source: { media_type: 'image/png', data: solidPng('0000ff').toString('base64') },
}

const sent = () => JSON.stringify(bay.lastBody())
const sentResults = () => objectsIn(bay.lastBody()).flatMap(resultIn)
const calling = (mark: string, ...zones: string[]): Scripted => ({
  answer: {
    reasoning: `thought-${mark}`,
    signature: `seal-${mark}`,
    tool_calls: zones.map((zone) => ({ id: `call_${zone}`, name: 'clock', input: { zone } })),
  },
})
/** Chat has no signature: what returns there is the reasoning itself. */
const sealOf = (protocol: string, mark: string) => (protocol === CHAT ? `thought-${mark}` : `seal-${mark}`)

describe.each(PROTOCOL_IDS)('a conversation on %s', (protocol) => {
  it.each(['generateText', 'streamText'] as const)('has two rounds of tools with reasoning, by %s', async (method) => {
    const model = await bay.add(protocol)
    bay.server.script(calling('one', 'Oslo', 'Lima'), calling('two', 'Apia'))
    bay.server.respond(capable)
    const messages = [HI]
    for (let round = 0; round < 2; round++)
      messages.push(...answered(await model.ask({ ...THINKING, messages }, method)))
    const { content } = await model.ask({ ...THINKING, messages }, method)
    expect(textOf(content)).toBe('The tool said: noon in Oslo, noon in Lima, noon in Apia')
    for (const mark of ['one', 'two']) expect(sent().split(sealOf(protocol, mark))).toHaveLength(2)
  })

  it.each(PROTOCOL_IDS.filter((other) => other !== protocol))(
    'moves to %s and back, and each sees only its own signatures',
    async (other) => {
      const [first, second] = [await bay.add(protocol), await bay.add(other)]
      bay.server.script(calling('first', 'Oslo', 'Lima'), calling('second', 'Apia'))
      const messages = [HI, ...answered(await first.ask(THINKING, 'streamText'))]
      messages.push(...answered(await second.ask({ ...THINKING, messages }, 'streamText')))
      for (const [model, own, foreign] of [
        [second, sealOf(other, 'second'), '-first'],
        [first, sealOf(protocol, 'first'), '-second'],
      ] as const) {
        await model.ask({ ...THINKING, messages })
        expect(sent()).toContain(own)
        expect(sent()).not.toContain(foreign)
        expect(sentResults()).toEqual(['noon in Oslo', 'noon in Lima', 'noon in Apia'])
      }
    },
  )

  it('keeps signatures from another model of the same protocol', async () => {
    const [first, second] = [await bay.add(protocol), await bay.add(protocol, { model: 'contract-model-mini' })]
    bay.server.script(calling('first', 'Oslo'))
    await second.ask({ ...THINKING, messages: [HI, ...answered(await first.ask(THINKING))] })
    expect(sent()).not.toContain('-first')
  })

  it('takes a history whose ids and names are exotic, long and repeated', async () => {
    const model = await bay.add(protocol)
    const [id, name] = [`functions.clock:0|${'x'.repeat(80)}`, '1 world/clock']
    const round: Message[] = [
      { role: 'assistant', content: [{ type: 'tool_call', id, name, input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_call_id: id, content: [{ type: 'text', text: 'noon' }] }] },
    ]
    const tools = [{ name, parameters: { type: 'object' } }]
    await model.ask({ tools, messages: [HI, ...round, ...round] })
    expect(sentResults()).toEqual(['noon', 'noon'])
    bay.server.respond(capable)
    expect((await model.ask({ tools })).content.at(-1)).toMatchObject({ type: 'tool_call', name })
  })

  it('writes each tool choice', async () => {
    const model = await bay.add(protocol)
    const choices: ToolChoice[] = ['auto', 'none', 'required', { name: 'clock' }]
    for (const tool_choice of choices) await model.ask({ ...THINKING, tool_choice })
    const configs = [
      { mode: 'AUTO' },
      { mode: 'NONE' },
      { mode: 'ANY' },
      { mode: 'ANY', allowedFunctionNames: ['clock'] },
    ]
    expect(bay.server.requests.map(({ body }) => body.tool_choice ?? body.toolConfig)).toEqual(
      {
        [CHAT]: ['auto', 'none', 'required', { type: 'function', function: { name: 'clock' } }],
        [RESPONSES]: ['auto', 'none', 'required', { type: 'function', name: 'clock' }],
        [MESSAGES]: [{ type: 'auto' }, { type: 'none' }, { type: 'any' }, { type: 'tool', name: 'clock' }],
        [GEMINI]: configs.map((functionCallingConfig) => ({ functionCallingConfig })),
      }[protocol],
    )
  })

  it('marks a result that is an error', async () => {
    const model = await bay.add(protocol)
    bay.server.script(calling('one', 'Oslo'))
    await model.ask({
      tools: TOOLS,
      messages: [HI, ...answered(await model.ask({ tools: TOOLS }), { is_error: true })],
    })
    const marks: Record<string, string> = { [MESSAGES]: '"is_error":true', [GEMINI]: '{"error":"noon in Oslo"}' }
    expect(sent()).toContain(marks[protocol] ?? 'Error: noon in Oslo')
  })

  it('delivers images in user turns and in parallel results', async () => {
    const model = await bay.add(protocol)
    bay.server.respond(capable)
    expect(textOf((await model.ask({ messages: [{ role: 'user', content: [BLUE] }] })).content)).toBe('blue')
    bay.server.script(calling('one', 'Oslo', 'Lima'))
    await model.ask({
      tools: TOOLS,
      messages: [HI, ...answered(await model.ask({ tools: TOOLS }), { content: [BLUE] })],
    })
    expect(sent().split(solidPng('0000ff').toString('base64'))).toHaveLength(3)
  })

  it('refuses a result without its call before sending', async () => {
    const model = await bay.add(protocol)
    const stray: Message = { role: 'user', content: [{ type: 'tool_result', tool_call_id: 'a', content: [] }] }
    await expect(model.ask({ messages: [HI, stray] })).rejects.toMatchObject({ code: 'MODEL_INVALID_REQUEST' })
    expect(bay.server.requests).toEqual([])
  })

  it('sends a JSON schema in its own field', async () => {
    const schema = { type: 'object', properties: { ok: { type: 'boolean' } } }
    await (await bay.add(protocol)).ask({ json: { schema } })
    expect(bay.lastBody()).toMatchObject(
      {
        [CHAT]: { response_format: { type: 'json_schema', json_schema: { schema } } },
        [RESPONSES]: { text: { format: { type: 'json_schema', schema } } },
        [MESSAGES]: { output_config: { format: { type: 'json_schema', schema } } },
        [GEMINI]: { generationConfig: { responseMimeType: 'application/json', responseJsonSchema: schema } },
      }[protocol],
    )
  })

  it('goes to its own path', async () => {
    const paths = {
      [CHAT]: '/v1/chat/completions',
      [RESPONSES]: '/v1/responses',
      [MESSAGES]: '/v1/messages',
      [GEMINI]: '/v1/models/own:generateContent',
    }
    const chat = paths[protocol]
    const model = await bay.add(protocol, { base_url: bay.server.origin, protocol_options: { paths: { chat } } })
    await model.ask()
    expect(bay.server.requests).toMatchObject([{ path: chat }])
  })
})

describe('streamed calls', () => {
  const [OSLO, LIMA] = ['{"zone":"Oslo"}', '{"zone":"Lima"}']
  const piece = (index: number | undefined, id: string | undefined, name: string | undefined, text: string) => ({
    index,
    id,
    function: { name, arguments: text },
  })
  const stream = (pieces: JsonObject[], finish_reason = 'stop'): Scripted => ({
    chunks: [...pieces.map((call) => ({ delta: { tool_calls: [call] } })), { delta: {}, finish_reason }].map((choice) =>
      dataFrame({ choices: [choice] }),
    ),
  })
  const read = async (reply: Scripted, protocol: typeof CHAT | typeof MESSAGES = CHAT) => {
    const model = await bay.add(protocol)
    bay.server.script(reply)
    return model.ask({ tools: TOOLS }, 'streamText')
  }
  const _ = undefined

  it.each([
    [
      'interleave',
      [
        piece(0, 'a', 'clock', '{"zone":'),
        piece(1, 'b', 'clock', '{"zone":'),
        piece(0, _, _, '"Oslo"}'),
        piece(1, _, _, '"Lima"}'),
      ],
    ],
    ['share an index', [piece(0, 'a', 'clock', '{"zone":'), piece(0, _, _, '"Oslo"}'), piece(0, 'b', 'clock', LIMA)]],
    ['lack an index', [piece(_, 'a', 'clock', '{"zone":'), piece(_, _, _, '"Oslo"}'), piece(_, 'b', 'clock', LIMA)]],
    [
      'repeat their id and name',
      [piece(0, 'a', 'clock', '{"zone":'), piece(0, 'a', 'clock', '"Oslo"}'), piece(1, 'b', 'clock', LIMA)],
    ],
    [
      'blank their id and name',
      [piece(0, 'a', 'clock', ''), piece(0, '', '', OSLO), piece(1, 'b', 'clock', ''), piece(1, '', '', LIMA)],
    ],
  ])('may %s', async (_form, pieces) => {
    expect(await read(stream(pieces))).toMatchObject({
      stop_reason: 'tool_use',
      content: [
        { id: 'a', name: 'clock', input: { zone: 'Oslo' } },
        { id: 'b', name: 'clock', input: { zone: 'Lima' } },
      ],
    })
  })

  it('may carry their input in the opening event', async () => {
    const content_block = { type: 'tool_use', id: 'a', name: 'clock', input: { zone: 'Oslo' } }
    const events = [
      { type: 'content_block_start', index: 0, content_block },
      { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
    ]
    expect((await read({ chunks: events.map(namedFrame) }, MESSAGES)).content).toMatchObject([
      { input: { zone: 'Oslo' } },
    ])
  })

  it('have {} for empty arguments', async () => {
    expect((await read(stream([piece(0, 'a', 'clock', '')]))).content).toEqual([expect.objectContaining({ input: {} })])
  })

  it.each([
    ['length', 'MODEL_OUTPUT_TRUNCATED'],
    ['tool_calls', 'MODEL_INVALID_RESPONSE'],
  ])('fail when broken arguments end in %s', async (finish, code) => {
    await expect(read(stream([piece(0, 'a', 'clock', '{"zone":"Os')], finish))).rejects.toMatchObject({ code })
  })
})

describe("an endpoint's own rules", () => {
  const history: Message[] = [
    HI,
    { role: 'assistant', content: [{ type: 'tool_call', id: 'toolu_01', name: 'clock', input: {} }] },
    {
      role: 'user',
      content: [{ type: 'tool_result', tool_call_id: 'toolu_01', content: [{ type: 'text', text: 'noon' }] }],
    },
    userMessage('And in Lima?'),
  ]
  const turnsWith = async (protocol_options: JsonObject) => {
    await (await bay.add(CHAT, { protocol_options })).ask({ messages: history, tools: TOOLS })
    return bay.lastBody().messages as JsonObject[]
  }

  it('are off by default', async () => {
    const turns = await turnsWith({})
    expect(turns).toMatchObject([{}, {}, { tool_call_id: 'toolu_01' }, { role: 'user' }])
    expect(turns[1]).not.toHaveProperty('reasoning_content')
  })

  it('give Mistral short ids, and an assistant turn after results', async () => {
    const turns = await turnsWith({ short_tool_ids: true, assistant_after_tools: true })
    expect(turns.slice(2)).toMatchObject([
      { tool_call_id: expect.stringMatching(/^[a-z\d]{9}$/i) },
      { role: 'assistant' },
      { role: 'user' },
    ])
  })

  it('give DeepSeek reasoning on every assistant turn', async () => {
    const turns = await turnsWith({ reasoning_on_every_turn: true, assistant_after_tools: true })
    expect(turns.filter(({ role }) => role === 'assistant').map((turn) => turn.reasoning_content)).toEqual(['', ''])
  })

  it("apply Gemini's threshold to the four harm categories", async () => {
    await (await bay.add(GEMINI, { protocol_options: { safety_threshold: 'BLOCK_NONE' } })).ask()
    const harms = ['HARASSMENT', 'HATE_SPEECH', 'SEXUALLY_EXPLICIT', 'DANGEROUS_CONTENT']
    expect(bay.lastBody().safetySettings).toEqual(
      harms.map((harm) => ({ category: `HARM_CATEGORY_${harm}`, threshold: 'BLOCK_NONE' })),
    )
  })
})
