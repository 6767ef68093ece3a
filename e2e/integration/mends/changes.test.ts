// What each mend makes of a request and of its reply, on every protocol.
import OpenAI from 'openai'
import { describe, expect, test } from 'vitest'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { userMessage } from '#shared/neutral.ts'
import { eventsIn, expectError, workspace } from '../gateway/gateway.ts'
import { CHAT, GEMINI, MESSAGES, NORMAL_END, PAIRS, RESPONSES } from '../gateway/wire.ts'
import { PNG, usePickyEndpoint } from './picky-endpoint.ts'

const picky = await usePickyEndpoint()
const { gateway, models } = picky
const { ask } = gateway
const user = (content) => ({ role: 'user', content })
const assistant = (content) => ({ role: 'assistant', content })

async function mended(from, model, fields, headers = {}) {
  const response = await ask(from, model, { fields }, headers)
  expect(response.status, await response.text()).toBe(200)
  return picky.sent.at(-1)
}

describe('stop sequences that the endpoint lacks', () => {
  const STOPS = {
    [CHAT]: { stop: '</end>' },
    [MESSAGES]: { stop_sequences: ['never', '</end>'] },
    [GEMINI]: { generation_config: { stop_sequences: ['</end>'] } },
  }
  const cases = PAIRS.filter(([from]) => from !== RESPONSES).flatMap((pair) => [
    [...pair, true],
    [...pair, false],
  ])

  test.each(cases)('cut a reply for %s from %s (stream: %s)', async (from, to, stream) => {
    picky.refuse(/<\/end>/, 'Stop sequences are not supported')
    picky.answer = { text: ['Ebb <', 'b> </e', 'nd', '> flood'], tool_calls: [{ id: 'c1', name: 'look', input: {} }] }
    const said = await (await ask(from, models[to], { stream, fields: STOPS[from] })).text()
    const texts = Array.from(said.matchAll(/"(?:text|content)":"([^"]*)"/g), ([, text]) => text)
    expect(texts.join('')).toBe('Ebb <b> ')
    expect(said).toMatch(
      from === MESSAGES
        ? '"stop_reason":"stop_sequence","stop_sequence":"</end>"'
        : /"finish_?[rR]eason":"(stop|STOP)"/,
    )
    if (stream) expect(said).toMatch(NORMAL_END[from])
    expect(said).not.toContain('look')
    expect((await gateway.logged())[0]).toMatchObject({
      stop_reason: 'stop_sequence',
      output_tokens: 7,
      adjusted: expect.stringContaining('stop'),
    })
  })

  test('end a reply that the endpoint does not end', async () => {
    gateway.server.script({ answer: { text: ['Ebb', 'END', ...Array(5).fill('more')] }, after: 'more', end: 'hang' })
    const request = { messages: [userMessage('Hi')], stop: ['END'] }
    const reply = await gateway.app.client.streamText({ workspace, model: { name: RESPONSES } }, request, {
      timeout_ms: 200,
    })
    expect(reply).toMatchObject({ content: [{ text: 'Ebb' }], stop_reason: 'stop_sequence' })
    await gateway.server.requests[0].closed
  })
})

describe('attachments', () => {
  const IMAGE = `data:image/png;base64,${PNG}`
  const PARTS = {
    [CHAT]: {
      image: { type: 'image_url', image_url: { url: IMAGE } },
      pdf: (data) => ({
        type: 'file',
        file: { filename: 'tide.pdf', file_data: `data:application/pdf;base64,${data}` },
      }),
    },
    [RESPONSES]: {
      image: { type: 'input_image', image_url: IMAGE },
      pdf: (data) => ({ type: 'input_file', filename: 'tide.pdf', file_data: `data:application/pdf;base64,${data}` }),
    },
    [MESSAGES]: {
      image: { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } },
      pdf: (data) => ({
        type: 'document',
        title: 'tide.pdf',
        source: { type: 'base64', media_type: 'application/pdf', data },
      }),
    },
    [GEMINI]: {
      image: { inline_data: { mime_type: 'image/png', data: PNG } },
      pdf: (data) => ({ inlineData: { mimeType: 'application/pdf', displayName: 'tide.pdf', data } }),
    },
  }
  const PDF = wordPdf('High water at nine').toString('base64')
  const SCAN = wordPdf('').toString('base64')

  /** Turns of the user and the assistant in turn, each a list of texts and parts. */
  function history(from, ...turns) {
    const part = (given, at) =>
      typeof given !== 'string'
        ? given
        : from === GEMINI
          ? { text: given }
          : { type: from === RESPONSES ? `${at % 2 ? 'output' : 'input'}_text` : 'text', text: given }
    const written = turns.map((parts, at) => ({
      role: at % 2 ? (from === GEMINI ? 'model' : 'assistant') : 'user',
      [from === GEMINI ? 'parts' : 'content']: parts.map((given) => part(given, at)),
    }))
    return { [{ [GEMINI]: 'contents', [RESPONSES]: 'input' }[from] ?? 'messages']: written }
  }

  function inResult(from, part) {
    const fn = { name: 'look', arguments: '{}' }
    return {
      [CHAT]: {
        messages: [
          user('Hi'),
          { role: 'assistant', tool_calls: [{ id: 'c1', type: 'function', function: fn }] },
          { role: 'tool', tool_call_id: 'c1', content: 'Done' },
          user([part]),
        ],
      },
      [RESPONSES]: {
        input: [
          user('Hi'),
          { type: 'function_call', call_id: 'c1', ...fn },
          { type: 'function_call_output', call_id: 'c1', output: [part] },
        ],
      },
      [MESSAGES]: history(
        from,
        ['Hi'],
        [{ type: 'tool_use', id: 'c1', name: 'look', input: {} }],
        [{ type: 'tool_result', tool_use_id: 'c1', content: [part] }],
      ),
      [GEMINI]: history(
        from,
        ['Hi'],
        [{ functionCall: { name: 'look', args: {} } }],
        [{ functionResponse: { name: 'look', response: {}, parts: [part] } }],
      ),
    }[from]
  }

  describe.each(PAIRS)('from %s to %s', (from, to) => {
    const { image, pdf } = PARTS[from]

    test("an image becomes a note, but is named in a 400 in the user's newest turn", async () => {
      picky.refuse(/iVBOR/, 'This model does not support image input')
      const question = `From ${from} to ${to}`
      const refusal = async () =>
        expectError(await ask(from, models[to], { fields: history(from, [image, question]) }), from, 400)
      expect(await refusal()).toMatch(/does not accept images.*image\/png.*does not support image input/)
      expect(picky.sent).toHaveLength(1)
      for (const fields of [history(from, [image], ['Red'], ['And?']), inResult(from, image)])
        expect((await mended(from, models[to], fields)).text).toContain('An image (image/png) was left out')
      expect(await refusal()).toContain('does not accept images')
      // An agent keeps the refused turn, and adds the user's next words to it.
      await mended(from, models[to], history(from, [image, question, 'Never mind']))
      expect(picky.sent).toHaveLength(5)
      expect(await picky.adjusted()).toContain('image')
    })

    test('a PDF goes as its text, and one without any is named, or becomes a note', async () => {
      picky.refuse(/JVBER/, 'PDF input is not supported')
      const { text } = await mended(from, models[to], history(from, [pdf(PDF), image, 'When?']))
      expect(text).toMatch(/tide\.pdf.*High water at nine.*iVBOR/)
      const response = await ask(from, models[to], { fields: history(from, [pdf(SCAN), `From ${from} to ${to}`]) })
      expect(await expectError(response, from, 400)).toMatch(/tide\.pdf.*only pictures/)
      expect((await mended(from, models[to], inResult(from, pdf(SCAN)))).text).toContain('holds no text')
      expect(picky.sent).toHaveLength(3)
    })
  })

  test('one bad image is left out of its conversation, and others still go', async () => {
    const bad = { type: 'image_url', image_url: { url: 'data:image/png;base64,BAD0' } }
    picky.refuse(/BAD0/, 'Could not process image')
    const fields = history(CHAT, [bad], ['Hm'], [PARTS[CHAT].image, 'And this?'])
    for (const _ of [1, 2]) expect((await mended(CHAT, models[CHAT], fields)).text).toMatch(/left out.*iVBOR/)
    expect([picky.sent.length, await picky.kept(models[CHAT])]).toEqual([3, []])
  })

  test('audio that the protocol cannot carry is a note in an earlier turn, and a 400 in the newest', async () => {
    const audio = { type: 'input_audio', input_audio: { format: 'wav', data: 'AAAA' } }
    const { text } = await mended(CHAT, models[MESSAGES], history(CHAT, [audio], ['Heard'], ['And?']))
    expect([text, await picky.adjusted()]).toEqual([expect.stringContaining('An audio file (audio/wav)'), ['audio']])
    expect(
      await expectError(await ask(CHAT, models[MESSAGES], { fields: history(CHAT, [audio]) }), CHAT, 400),
    ).toContain('audio')
  })

  test("a route's next member gets the image that the first cannot take", async () => {
    await gateway.app.routes.set(workspace, { name: 'either', members: [models[CHAT], models[GEMINI]] })
    picky.refuse(/image_url/, 'unknown variant `image_url`, expected `text`')
    expect((await mended(CHAT, 'either', history(CHAT, [PARTS[CHAT].image, 'Route']))).text).toContain('inlineData')
  })

  test('a test shows the refusal, whatever the model does about it in a call', async () => {
    const name = await picky.add(CHAT, { protocol_options: { unsupported_input: ['pdf'] } })
    picky.refuse(/JVBER/, 'PDF input is not supported')
    const { capabilities, suggestions } = await gateway.app.verifier.verify(workspace, { name }, { with: ['pdf'] })
    expect([capabilities.at(-1).error_code, suggestions]).toEqual(['MODEL_INVALID_REQUEST', []])
  })
})

describe('a plain Responses server', () => {
  const look = { type: 'function', name: 'look', parameters: { type: 'object', properties: {} }, strict: true }
  const tools = [
    look,
    { type: 'namespace', name: 'sea', tools: [look] },
    { type: 'custom', name: 'patch' },
    { type: 'tool_search', execution: 'client', parameters: { type: 'object' } },
  ]
  const onlyFunctions = ({ body }) =>
    body.tools.some(({ type }) => type !== 'function') ||
    /custom_|namespace|tool_search_/.test(JSON.stringify(body.input))
  const CALLS = [
    { type: 'function_call', name: 'look', namespace: 'sea', arguments: '{"far":true}' },
    { type: 'custom_tool_call', name: 'patch', input: '+ one\n' },
    { type: 'tool_search_call', execution: 'client', arguments: { query: 'tide' } },
    { type: 'function_call', name: 'look', arguments: '{}' },
  ]

  test.each([true, false])("gets functions, and the client gets its own tools' calls (stream: %s)", async (stream) => {
    picky.refuse(onlyFunctions, "'type' of tool must be 'function'")
    const made = [
      ['sea__look', { far: true }],
      ['patch', { input: '+ one\n' }],
      ['tool_search', { query: 'tide' }],
      ['look', {}],
    ]
    picky.answer = {
      reasoning: 'Hm',
      signature: 'own',
      tool_calls: made.map(([name, input], at) => ({ id: `c${at}`, name, input })),
    }
    const { responses } = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: gateway.token, maxRetries: 0 })
    const request = { model: models[RESPONSES], input: [user('Hi')], tools, store: false, novelty: 1 }
    const { output } = await (stream ? responses.stream(request).finalResponse() : responses.create(request))
    expect(output).toMatchObject([{ encrypted_content: 'own' }, ...CALLS])
    expect(picky.sent[1].body).toMatchObject({
      novelty: 1,
      tools: [look, { name: 'sea__look' }, { name: 'patch' }, { name: 'tool_search' }],
    })

    const results = [
      { type: 'function_call_output', call_id: 'c0', output: 'Far' },
      { type: 'custom_tool_call_output', call_id: 'c1', output: 'Patched' },
      { type: 'tool_search_output', call_id: 'c2', execution: 'client', tools: [{ ...look, name: 'tide' }] },
    ]
    const tool_choice = { type: 'custom', name: 'patch' }
    const { body } = await mended(RESPONSES, models[RESPONSES], {
      input: [user('Hi'), ...output, ...results],
      tools,
      tool_choice,
    })
    expect(picky.sent).toHaveLength(3)
    expect(body.input.slice(2, 6).map(({ name, arguments: given }) => [name, JSON.parse(given)])).toEqual(made)
    expect([body.tools.at(-1).name, body.tool_choice]).toEqual(['tide', { type: 'function', name: 'patch' }])
  })

  test("streams a custom tool's input, and none of the arguments that carried it", async () => {
    picky.refuse(onlyFunctions, 'tool type custom not supported')
    picky.answer = { tool_calls: [{ id: 'c1', name: 'patch', input: { input: 'text' } }] }
    const said = await (await ask(RESPONSES, models[RESPONSES], { stream: true, fields: { tools } })).text()
    expect(said).not.toContain('function_call')
    expect(eventsIn(said).flatMap(({ delta }) => delta ?? [])).toEqual(['text'])
  })

  test('loses a hosted tool only beside other tools', async () => {
    picky.refuse(onlyFunctions, "'type' of tool must be 'function'")
    const hosted = { type: 'image_generation' }
    expect((await mended(RESPONSES, models[RESPONSES], { tools: [...tools, hosted] })).body.tools).toHaveLength(4)
    expect(await picky.adjusted()).toEqual(['tools.image_generation', 'flat_tools'])
    await mended(RESPONSES, models[RESPONSES], { tools: [...tools, hosted] })
    expect(picky.sent).toHaveLength(4)
    await expectError(await ask(RESPONSES, models[RESPONSES], { fields: { tools: [hosted] } }), RESPONSES, 400)
  })
})

describe.each(PROTOCOL_IDS)('a model of %s', (to) => {
  const tools = [
    {
      name: 'look',
      input_schema: { type: 'object', properties: { pattern: { pattern: '^\\p{L}' }, id: { pattern: '^a' } } },
    },
  ]
  const FORCED = /"tool_choice":\{"type":"(tool|function)"|"ANY"/

  test('is asked in words for a tool that it cannot be forced to call, even with thinking off', async () => {
    picky.refuse(FORCED, 'Thinking mode does not support this tool_choice')
    const { text } = await mended(MESSAGES, models[to], { tools, tool_choice: { type: 'tool', name: 'look' } })
    expect(picky.sent[1].text).toMatch(/"disabled"|"effort":"none"|"thinkingBudget":0/)
    expect(text).toContain('You must call the tool look now.')
    expect(text).not.toMatch(/"disabled"|"effort"|thinkingBudget/)
  })

  test('gets in its description only the pattern that it cannot compile', async () => {
    picky.refuse(/"pattern":"\^\\\\p/, "'^\\\\p{L}' is not a 'regex'.")
    const { text } = await mended(MESSAGES, models[to], { tools })
    expect(text).toContain(
      '{"pattern":{"description":"It must match this regular expression: ^\\\\p{L}"},"id":{"pattern":"^a"}}',
    )
  })

  test('gets a user turn after a last turn of the assistant', async () => {
    picky.refuse(({ text }) => !text.includes('Continue.'), 'The conversation must end with a user message.')
    expect((await mended(CHAT, models[to], { messages: [user('Hi'), assistant('Well')] })).text).toMatch(
      /Well.*"user".*Continue/,
    )
  })

  test('gets the same earlier turns on each request for JSON', async () => {
    const response_format = { type: 'json_schema', json_schema: { name: 'a', schema: { type: 'object' } } }
    const call = {
      role: 'assistant',
      tool_calls: [{ id: 'c1', type: 'function', function: { name: 'look', arguments: '{}' } }],
    }
    const turns = [
      user('Hi'),
      call,
      { role: 'tool', tool_call_id: 'c1', content: 'Done' },
      assistant('{}'),
      user('And?'),
    ]
    picky.refuse(/"response_format"/, 'response_format is not supported')
    const histories = []
    for (const length of [1, 3, 5]) {
      const { body } = await mended(CHAT, models[to], { response_format, messages: turns.slice(0, length) })
      histories.push(body.messages ?? body.input ?? body.contents)
    }
    for (const history of histories) expect(histories[2].slice(0, history.length)).toEqual(history)
    expect(JSON.stringify(histories[2].at(-1))).toContain('Answer with one JSON object')
  })
})

test('a notice moves to after the last of the results that it stood before', async () => {
  const call = (call_id) => ({ type: 'function_call', call_id, name: 'look', arguments: '{}' })
  const result = (call_id) => ({ type: 'function_call_output', call_id, output: '' })
  const [notice, hi] = [{ role: 'developer', content: 'Notice' }, user('Hi')]
  picky.refuse(({ body }) => body.input[2].role, 'No tool output found for function call a.')
  const input = [hi, call('a'), notice, call('b'), result('a'), hi, result('b'), call('unanswered'), hi]
  expect((await mended(RESPONSES, models[RESPONSES], { input })).body.input).toEqual([
    hi,
    call('a'),
    call('b'),
    result('a'),
    result('b'),
    notice,
    hi,
    call('unanswered'),
    hi,
  ])
})

test('an effort becomes the nearest that the endpoint lists', async () => {
  picky.refuse(
    /xhigh/,
    "Unsupported value: 'xhigh' is not supported with this model. Supported values are: 'low', 'medium', and 'high'.",
  )
  const reasoning = { effort: 'xhigh', summary: 'auto' }
  expect((await mended(RESPONSES, models[RESPONSES], { reasoning })).body.reasoning).toEqual({
    effort: 'high',
    summary: 'auto',
  })
})

test("only the betas that are named are left out, and never the model's own", async () => {
  const name = await picky.add(MESSAGES, { protocol_options: { beta: 'own-1' } })
  const refuseBeta = (beta, words) => picky.refuse(({ headers }) => headers['anthropic-beta'].includes(beta), words)
  const sentFor = async (betas) =>
    (await mended(MESSAGES, name, {}, { 'anthropic-beta': betas })).headers['anthropic-beta']
  refuseBeta('odd-1', 'Unexpected value(s) `odd-1` for the `anthropic-beta` header.')
  refuseBeta('odd-2', 'invalid beta flag')
  expect(await sentFor('good-1, odd-1')).toBe('good-1,own-1')
  expect(await picky.adjusted()).toEqual(['odd-1'])
  expect(await sentFor('good-1,odd-2')).toBe('own-1')
  expect(await sentFor('good-1')).toBe('good-1,own-1')
})

test('`omit` holds for a test, a call and a translated request, and is logged', async () => {
  const name = await picky.add(RESPONSES, { protocol_options: { omit: ['max_output_tokens'] } })
  await gateway.app.verifier.verify(workspace, { name })
  await gateway.app.client.generateText(
    { workspace, model: { name } },
    { messages: [userMessage('Hi')], max_output_tokens: 99 },
  )
  await mended(MESSAGES, name, {})
  expect(picky.sent.map(({ body }) => body.max_output_tokens)).toEqual(Array(5).fill(undefined))
  expect(await picky.adjusted()).toEqual(['max_output_tokens'])
})
