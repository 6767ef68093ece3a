// Which mends are tried, which are kept, and for whom.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { MAX_KEPT_MENDS, MAX_MENDS_PER_CALL } from '#shared/limits.ts'
import { expectError, workspace } from '../gateway/gateway.ts'
import { CHAT, MESSAGES, RESPONSES } from '../gateway/wire.ts'
import { usePickyEndpoint } from './picky-endpoint.ts'

const picky = await usePickyEndpoint()
const { gateway, models } = picky
const user = (content) => ({ role: 'user', content })
const tools = [{ name: 'look', input_schema: { type: 'object', properties: {} } }]

/** The bodies that the endpoint got for one request that succeeded. */
async function sentFor(from, model, fields) {
  picky.sent = []
  const response = await gateway.ask(from, model, { fields })
  expect(response.status, await response.text()).toBe(200)
  return picky.sent.map(({ body }) => body)
}
const refuseField = (name) => picky.refuse(({ body }) => name in body, `Unknown parameter: '${name}'.`)
const keptValues = (name) => expect.poll(async () => (await picky.kept(name)).map(({ value }) => value))

describe('a kept mend', () => {
  test('costs no round trip after a restart or a rename, and ends with a change of configuration', async () => {
    const name = await picky.add(CHAT)
    refuseField('novelty')
    expect(await sentFor(CHAT, name, { novelty: 1 })).toHaveLength(2)
    await gateway.restart()
    await gateway.app.models.edit(workspace, { name }, { name: 'renamed' })
    expect(await sentFor(CHAT, 'renamed', { novelty: 2 })).toHaveLength(1)
    expect(await picky.adjusted()).toEqual(['novelty'])
    await sentFor(CHAT, 'renamed', {})
    expect(await picky.adjusted()).toEqual([])

    for (const temperature of [0.5, null])
      await gateway.app.models.edit(workspace, { name: 'renamed' }, { temperature })
    expect(await picky.kept('renamed')).toEqual([])
    expect(await sentFor(CHAT, 'renamed', { novelty: 1 })).toHaveLength(2)
  })

  test('is used at once while the store is locked, and stored when it is free', async () => {
    refuseField('novelty')
    const other = new Sqlite(join(gateway.home, STORE_FILE)).exec('BEGIN IMMEDIATE')
    try {
      for (const requests of [2, 1]) expect(await sentFor(CHAT, models[CHAT], { novelty: 1 })).toHaveLength(requests)
    } finally {
      other.close()
    }
    await keptValues(models[CHAT]).toEqual(['novelty'])
  })

  test('is not stored for a configuration that changed during the call', async () => {
    const name = await picky.add(CHAT)
    picky.refuse(
      ({ body }) => body.novelty && gateway.app.models.edit(workspace, { name }, { temperature: 1 }),
      "Unknown parameter: 'novelty'.",
    )
    await sentFor(CHAT, name, { novelty: 1 })
    await gateway.restart()
    expect(await picky.kept(name)).toEqual([])
  })

  test('is one of a bounded number, of which the narrow go first', async () => {
    refuseField('novelty')
    await sentFor(CHAT, models[CHAT], { novelty: 1 })
    picky.refuse(/"seed"/, 'Invalid value for `seed`')
    for (let seed = 0; seed <= MAX_KEPT_MENDS; seed++) await sentFor(CHAT, models[CHAT], { seed })
    await gateway.restart()
    expect(await picky.kept(models[CHAT])).toMatchObject([
      { value: 'novelty', is_narrow: false },
      { value: 'seed', is_narrow: true },
    ])
    expect(await sentFor(CHAT, models[CHAT], { novelty: 1, seed: MAX_KEPT_MENDS })).toHaveLength(1)
    expect(await sentFor(CHAT, models[CHAT], { seed: 0 })).toHaveLength(2)
  })

  test('is not one that made no difference', async () => {
    picky.refuse(/top_p/, 'Check `temperature` and `top_p`')
    expect(await sentFor(CHAT, models[CHAT], { temperature: 1, top_p: 0.5 })).toHaveLength(3)
    await keptValues(models[CHAT]).toEqual(['top_p'])
  })

  test('about a tool that was forced by name spares "any tool"', async () => {
    picky.refuse(({ body }) => typeof body.tool_choice === 'object', "Invalid tool_choice type: 'object'")
    await sentFor(MESSAGES, models[CHAT], { tools, tool_choice: { type: 'tool', name: 'look' } })
    expect(await sentFor(MESSAGES, models[CHAT], { tools, tool_choice: { type: 'any' } })).toMatchObject([
      { tool_choice: 'required' },
    ])
  })

  test("is not one that answers a fault in a conversation's turns", async () => {
    const thinking = { type: 'adaptive' }
    picky.refuse(
      ({ text }) => /adaptive/.test(text) && /odd/.test(text),
      'The `content[].thinking` in the thinking mode must be passed back to the API.',
    )
    expect(await sentFor(MESSAGES, models[MESSAGES], { thinking, system: 'odd' })).toHaveLength(2)
    expect(await sentFor(MESSAGES, models[MESSAGES], { thinking })).toMatchObject([{ thinking }])
  })

  test('never takes JSON mode away unasked', async () => {
    refuseField('output_config')
    const format = { type: 'json_schema', schema: { type: 'object' } }
    await sentFor(MESSAGES, models[MESSAGES], { output_config: { effort: 'low' } })
    for (const _ of [1, 2]) {
      const sent = await sentFor(MESSAGES, models[MESSAGES], { output_config: { effort: 'low', format } })
      expect(sent.at(-1).messages[0].content).toContain('Answer with one JSON object')
    }
  })

  test('about a default value spares the others', async () => {
    refuseField('n')
    await sentFor(CHAT, models[CHAT], { n: 1 })
    await expectError(await gateway.ask(CHAT, models[CHAT], { fields: { n: 2 } }), CHAT, 400)
  })

  test("about a conversation's reasoning leaves later reasoning alone, and is not stored", async () => {
    const reasoning = (encrypted_content) => [{ type: 'reasoning', summary: [], encrypted_content }, user('On')]
    picky.refuse(/elsewhere/, 'The encrypted content could not be verified.')
    const input = [user('Hi'), ...reasoning('elsewhere')]
    await sentFor(RESPONSES, models[RESPONSES], { input })
    expect(await sentFor(RESPONSES, models[RESPONSES], { input: [...input, ...reasoning('own')] })).toMatchObject([
      { input: [user('Hi'), user('On'), ...reasoning('own')] },
    ])
    expect(await picky.kept(models[RESPONSES])).toEqual([])
  })
})

describe('a call', () => {
  test('stops mending when its budget is spent, and keeps nothing', async () => {
    const names = Array.from({ length: 20 }, (_, at) => `novel_${'abcdefghijklmnopqrst'[at]}`)
    names.forEach(refuseField)
    const fields = Object.fromEntries(names.map((name) => [name, 1]))
    await expectError(await gateway.ask(CHAT, models[CHAT], { fields }), CHAT, 400)
    expect(picky.sent).toHaveLength(MAX_MENDS_PER_CALL + 1)
    expect(await sentFor(CHAT, models[CHAT], { novel_a: 1 })).toHaveLength(2)
  })

  test('never sends the same request twice', async () => {
    picky.refuse(/max_/, "Unsupported parameter: 'max_tokens' and 'max_completion_tokens'")
    const limits = (await sentFor(MESSAGES, models[CHAT], {})).map((body) =>
      Object.keys(body).filter((name) => name.startsWith('max_')),
    )
    expect(limits.slice(0, 2)).toEqual([['max_tokens'], ['max_completion_tokens']])
    expect(new Set(limits.map(String)).size).toBe(limits.length)
  })

  test.each([
    [
      { reasoning_effort: 'high' },
      "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.",
    ],
    [
      { reasoning_effort: 'high' },
      "Unsupported value: 'high'. Supported values for reasoning_effort are: 'low' and 'medium'.",
    ],
    [{ top_p: 0.5 }, "Unsupported parameter: 'top_p' cannot be used with 'temperature'"],
    [{ seed: 1 }, "Unknown parameter: 'seed'."],
    [{ extra_body: { novelty: { depth: 1 } } }, "Unknown parameter: 'novelty.depth'."],
    [{ token_field: 'max_completion_tokens' }, 'Send max_tokens rather than max_completion_tokens'],
    [{ stream_only: false }, 'This model only supports streaming'],
  ])('does not override %j after "%s"', async (protocol_options, words) => {
    const name = await picky.add(CHAT, { protocol_options })
    picky.refuse(() => true, words)
    await expectError(await gateway.ask(MESSAGES, name, { fields: { tools, temperature: 1 } }), MESSAGES, 400)
    expect(picky.sent).toHaveLength(1)
  })

  test("asks in words for a forced tool, rather than turn the model's own thinking off", async () => {
    const name = await picky.add(CHAT, { protocol_options: { thinking: { type: 'enabled' } } })
    picky.refuse(/"required"/, 'Thinking mode does not support this tool_choice')
    const [, second] = await sentFor(MESSAGES, name, { tools, tool_choice: { type: 'any' } })
    expect(second).toMatchObject({ thinking: { type: 'enabled' }, tool_choice: 'auto' })
  })

  test("falls back from a client's effort to the model's", async () => {
    const name = await picky.add(CHAT, { protocol_options: { reasoning_effort: 'low' } })
    picky.refuse(/"max"/, 'Invalid reasoning_effort')
    expect((await sentFor(RESPONSES, name, { reasoning: { effort: 'max' } })).at(-1).reasoning_effort).toBe('low')
  })
})

describe('the command line', () => {
  const modelbay = (...args) => runBuiltCli(args, gateway.app.platform.env)

  test('keeps what `ask` found for every process, shows it, clears it, and makes it permanent', async () => {
    const name = await picky.add(CHAT, { temperature: 0.3 })
    const pdf = join(gateway.home, 'tide.pdf')
    await writeFile(pdf, wordPdf('High water'))
    picky.refuse(/JVBER/, 'unknown variant `file`, expected `text`')
    refuseField('temperature')
    expect((await modelbay('ask', '-m', name, '--file', pdf, 'When?')).status).toBe(0)
    expect(picky.sent.at(-1).text).toContain('High water')
    expect(await sentFor(CHAT, name, { temperature: 0.9 })).toHaveLength(1)
    expect((await modelbay('show', name)).stdout).toMatch(
      /Automatic fix +Send a PDF’s text in place of the file\nAutomatic fix +Leave “temperature” out/,
    )

    const [text, temperature] = (await modelbay('mends', name, '--json')).json()
    expect((await modelbay('mends', name, '--clear', temperature.id)).stdout).toBe('Cleared 1 automatic fix.\n')
    expect((await modelbay('mends', name, '--clear', temperature.id, '--json')).json().error.reason).toBe(
      'mend_unknown',
    )
    picky.refusal = () => undefined
    expect(await sentFor(CHAT, name, {})).toMatchObject([{ temperature: 0.3 }])
    expect((await modelbay('mends', name, '--make-permanent', text.id)).stdout).toContain('Passed, and saved.')
    expect((await modelbay('show', name, '--json')).json()).toMatchObject({
      in_service: true,
      protocol_options: { unsupported_input: ['pdf'] },
      mends: [],
    })
  })

  test('`verify --fix` gets a model past a relay that refuses and demands several things', async () => {
    const name = await picky.add(CHAT, { protocol_options: { omit: ['mine'] } })
    for (const field of ['max_tokens', 'max_completion_tokens']) refuseField(field)
    expect((await modelbay('verify', name, '--fix')).status).toBe(0)
    expect((await gateway.app.models.get(workspace, { name })).protocol_options.omit).toEqual(['mine', 'max_tokens'])
  })
})
