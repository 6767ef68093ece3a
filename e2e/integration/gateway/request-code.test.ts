// Runs the playground's "copy as code" against a real gateway.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { beforeAll, expect, test } from 'vitest'
import { GREETING, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { newAnswer } from '#main/playground/answer-run.ts'
import { gatewayRequest } from '#main/playground/gateway-request.ts'
import { REQUEST_CODE } from '#renderer/playground/request-code.ts'
import type { Setup, StoredTurn } from '#shared/playground.ts'
import { findProgram } from '../../../build/launcher/programs.js'
import { useGateway } from './gateway.ts'

const NAME = `it's "$(echo 模型)"`
const TEXT = '@file \'a\' "b" `echo c` $HOME ${d} %s \\n \u001b[2J 😀 true,\u2028null\nfalse'

const gateway = await useGateway()
beforeAll(() => gateway.add('openai_chat_completions', { name: NAME }))

const setup: Setup = {
  models: ['other', NAME],
  system: 'Be brief.',
  json: false,
  schema: '',
  built_in_tools: ['clock'],
  own_tools: '[{ "name": "own", "parameters": { "type": "object", "additionalProperties": false } }]',
  tuning: { [NAME]: { temperature: 0.5, max_output_tokens: 99 } },
}
const earlier: StoredTurn = {
  id: 'turn',
  text: 'First',
  images: [],
  files: [],
  answers: setup.models.map((model_name) => ({
    ...newAnswer({ id: model_name, model_name, api_protocol: '' }),
    messages: [{ role: 'assistant', content: [{ type: 'text', text: `From ${model_name}` }] }],
  })),
}
const body = await gatewayRequest([earlier], { setup, text: TEXT, images: [] }, 1)
const messages = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'First' },
  { role: 'assistant', content: `From ${NAME}` },
  { role: 'user', content: TEXT },
]
const tools = [{ function: { name: 'clock' } }, { function: { parameters: { additionalProperties: false } } }]

async function run(program: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, HOME: gateway.home, MODELBAY_TOKEN: gateway.token }
  return (await promisify(execFile)(program, args, { cwd: join(import.meta.dirname, '../../..'), env })).stdout
}

test.skipIf(process.platform === 'win32').each([
  ['curl', 'sh', ['-c']],
  ['JavaScript', process.execPath, ['--input-type=module', '--eval']],
] as const)(
  "%s sends the column's conversation as it was written, and holds no key",
  async (language, program, args) => {
    const code = REQUEST_CODE[language](gateway.url, body)
    expect([gateway.token, TEST_KEY].filter((secret) => code.includes(secret))).toEqual([])
    expect(await run(program, ...args, code)).toContain(GREETING)
    expect(gateway.server.requests.at(-1)?.body).toMatchObject({ messages, tools, temperature: 0.5, max_tokens: 99 })
  },
)

const READ_ARGUMENTS = `
import ast, json, sys
call = ast.parse(sys.argv[1]).body[-2].value
print(json.dumps({node.arg: ast.literal_eval(node.value) for node in call.keywords}))`

test.runIf(findProgram('python3'))('Python reads its arguments as the same request', async () => {
  const read = await run('python3', '-c', READ_ARGUMENTS, REQUEST_CODE.Python(gateway.url, body))
  expect(JSON.parse(read)).toEqual(body)
})

test('with nothing typed, the last message is asked again', async () => {
  const again = await gatewayRequest([earlier], { setup, text: ' ', images: [] }, 1)
  expect(again.messages).toEqual(messages.slice(0, 2))
})
