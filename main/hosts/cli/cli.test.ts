import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import {
  type ContractServer,
  GREETING,
  MODEL_ID,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'
import manifest from '#package' with { type: 'json' }

const CHAT = 'openai_chat_completions'

let server: ContractServer
let core: TestApp

beforeEach(async () => {
  server = await startContractServer()
  core = await openTestApp()
})

afterEach(() => Promise.all([server.close(), core.close()]))

const modelbay = (...args: string[]) => runBuiltCli(args, core.env)
const add = (name: string) => ['add', name, '--protocol', CHAT, '--base-url', server.baseUrl(CHAT), '--model', MODEL_ID]
const save = (name: string, fields = {}) =>
  core.app.models.create('default', modelAt(server, CHAT, { name, ...fields }))

test('does the main job in words that a person can read', async () => {
  const added = await runBuiltCli([...add('work'), '--key-stdin'], core.env, `${TEST_KEY}\r\n`)
  expect(added.stdout).toMatch(/Keys +••••6789\nStatus +untested/)
  const { stdout } = await modelbay('verify', 'work', '--activate')
  expect(stdout).toMatch(/^Testing work\n( {2}(text|stream|json) +✓ passed in \d+ ms\n){3}Passed.*default\.\n$/)
  expect(await modelbay('ask', 'Hi')).toMatchObject({ status: 0, stdout: `${GREETING}\n`, stderr: '' })
  expect(await modelbay('ask', '--stream', 'Hi')).toMatchObject({ status: 0, stdout: `${GREETING}\n`, stderr: '' })
  expect((await modelbay('edit', 'work', '--model', 'other')).stdout).toContain('out of service')
  expect((await modelbay('remove', 'work', '--json')).json()).toMatchObject({ name: 'work' })
  expect((await modelbay('list', '--json')).stdout).toBe('[]\n')
})

test("takes a protocol's nickname, and an option's word without quotes", async () => {
  const flags = '--protocol messages --base-url http://127.0.0.1:1 --model m --no-key --json'.split(' ')
  const options = ['reasoning_effort=low', 'api_version=2023-06-01', 'json_mode="prompt"'].flatMap((pair) => [
    '--option',
    pair,
  ])
  const { api_protocol, protocol_options } = (await modelbay('add', 'a', ...flags, ...options)).json()
  expect([api_protocol, protocol_options]).toEqual([
    'anthropic_messages',
    { reasoning_effort: 'low', api_version: '2023-06-01', json_mode: 'prompt' },
  ])
  const { status, stderr } = await modelbay('stats', '--protocol', 'claude')
  expect([status, stderr]).toEqual([1, expect.stringContaining('chat, responses, messages, gemini')])
})

test('names the next command, with the name in it only where that is safe to paste', async () => {
  expect((await modelbay(...add('模型-1'), '--no-key')).stdout).toContain(
    '`modelbay verify 模型-1 --activate --enable`',
  )
  expect((await modelbay(...add('my model'), '--no-key')).stdout).toContain(
    '`modelbay verify NAME --activate --enable`',
  )
  expect((await modelbay('ask', 'Hi')).stderr).toContain('`modelbay default NAME`')
})

test('reads keys under any line ending, and loses none in silence', async () => {
  await save('a')
  const pipe = (input: string, ...args: string[]) => runBuiltCli(args, core.env, input)
  const pool = await pipe('first-key-0000-1111\rsecond-key-000-2222\r', 'edit', 'a', '--key-stdin', '--json')
  expect(pool.json().key_hints).toEqual(['1111', '2222'])
  expect((await pipe('\n', 'edit', 'a', '--key-stdin')).stderr).toContain('held no key')
  const several = await pipe(`${TEST_KEY}\nanother-key-0000\n`, 'key', 'replace', 'a', '1', '--json')
  expect(several.json().error.reason).toBe('one_key_expected')
  await modelbay('key', 'remove', 'a', '2')
  expect((await pipe(`\n${TEST_KEY}\n`, 'key', 'replace', 'a', '1')).status).toBe(0)
})

test('prints its version', async () => {
  expect(await modelbay('--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` })
})

test.each([
  ['verfy', "unknown command 'verfy'. The nearest are: verify"],
  ['edit a --add-keys', 'needs --key-stdin'],
  ['backup --list a.db', 'takes no file'],
  ['list extra', 'too many arguments'],
  ['add a', '--protocol'],
  ['edit a --no-key --key-stdin', 'cannot be used with'],
  ['edit a --temperature warm', 'Expected a number'],
  ['edit a --option seed=seven', 'must be JSON'],
  ['edit a --unset name', 'Expected temperature'],
  ['verify', 'names or --all'],
  ['verify a --all', 'names or --all'],
  ['ask hi --timeout 0', 'more than 0'],
  ['serve --port 65536', 'Expected a port'],
])('"%s" is wrong usage, told on standard error alone', async (line, message) => {
  const result = await modelbay(...line.split(' '), '--json')
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) })
})

test('a refusal names its code and field', async () => {
  const args = [...add('a'), '--no-key', '--temperature', '3']
  const [text, json] = await Promise.all([modelbay(...args), modelbay(...args, '--json')])
  expect(text).toMatchObject({ status: 1, stdout: '' })
  expect(text.stderr).toMatch(/\(MODEL_CONFIG_INVALID\)\n {2}Field: temperature\n.*0 to 2/)
  expect([json.status, json.json()]).toMatchObject([1, { error: { code: 'MODEL_CONFIG_INVALID' } }])
})

test('copies a key and a header from the environment, and unsets what it has set', async () => {
  const flags = '--key-env KEY --header-env x-team=TEAM --temperature 1 --option seed=7 --json'.split(' ')
  const added = await runBuiltCli([...add('a'), ...flags], { ...core.env, KEY: TEST_KEY, TEAM: 'blue' })
  expect(added.json()).toMatchObject({ header_names: ['x-team'], temperature: 1, protocol_options: { seed: 7 } })
  expect((await modelbay('verify', 'a')).status).toBe(0)
  expect(server.requests[0]!.headers['x-team']).toBe('blue')

  const unset = ['temperature', 'protocol_options.seed', 'headers.x-team'].flatMap((field) => ['--unset', field])
  const edited = (await modelbay('edit', 'a', ...unset, '--json')).json()
  expect([edited.temperature, edited.protocol_options, edited.header_names]).toEqual([null, {}, []])
})

test('an unset variable is refused without being repeated, since it may be a key given by mistake', async () => {
  await save('a')
  const { status, stderr } = await modelbay('edit', 'a', '--key-env', TEST_KEY)
  expect([status, stderr.includes('MODEL_KEY_REQUIRED'), stderr.includes(TEST_KEY)]).toEqual([1, true, false])
})

test('tests every model though one fails', async () => {
  await save('a', { keys: ['a-wrong-key-0000'] })
  await save('b')
  const result = await modelbay('verify', '--all', '--json')
  expect([result.status, result.json()]).toMatchObject([
    1,
    [{ attempt_status: 'failed' }, { attempt_status: 'succeeded' }],
  ])
})

test('explains a cause once, though it fails every probe', async () => {
  await save('a', { keys: ['a-wrong-key-0000'] })
  const { stdout } = await modelbay('verify', 'a')
  expect(stdout.match(/MODEL_AUTHENTICATION_FAILED|for the same reason/g)).toEqual([
    'MODEL_AUTHENTICATION_FAILED',
    'for the same reason',
    'for the same reason',
  ])
})

test('Ctrl-C ends a test and records it as cancelled', async () => {
  await save('a')
  server.script({ end: 'hang' })
  const { child, ended } = startCli(['verify', 'a', '--json'], core.env)
  await server.received(0)
  child.kill('SIGINT')
  expect((await ended).status).toBe(1)
  expect(await core.app.models.get('default', { name: 'a' })).toMatchObject({
    verification_attempt_status: 'failed',
    verification_attempt_error_code: 'MODEL_CANCELLED',
  })
})

describe('ask', () => {
  beforeEach(async () => {
    await core.addInService(modelAt(server, CHAT))
    server.clear()
  })

  test('never passes on a terminal escape, even one split across deltas, yet JSON loses nothing', async () => {
    const text = ['\u001b[31mred\u001b', '[2J\u009b0m\r']
    server.respond(() => ({ answer: { text } }))
    expect((await modelbay('ask', 'Hi')).stdout).toBe('red\n')
    expect((await modelbay('ask', '--stream', 'Hi')).stdout).toBe('red[2J\n')
    const result = await modelbay('ask', '--json', 'Hi')
    expect(result.stdout.trimEnd()).not.toMatch(/\p{Cc}/u)
    expect(result.json().text).toBe(text.join(''))
  })

  test('prints a reply far larger than a pipe holds', async () => {
    server.script({ answer: { text: ['字'.repeat(500_000)] } })
    expect((await modelbay('ask', '--json', 'Hi')).json().text).toHaveLength(500_000)
  })

  test('reads a prompt from standard input, also one that no argument could hold', async () => {
    const prompt = '港口\n'.repeat(100_000)
    expect((await runBuiltCli(['ask', '-'], core.env, `\uFEFF${prompt}`)).stdout).toBe(`${GREETING}\n`)
    expect(server.requests[0]!.body.messages).toEqual([{ role: 'user', content: prompt }])
    expect((await runBuiltCli(['ask', '-', '--json'], core.env, '')).json().error.reason).toBe('no_messages')
  })

  test('points to --debug where the endpoint said something', async () => {
    server.respond(() => ({ error: { status: 400, message: 'Wrong field' } }))
    expect((await modelbay('ask', 'Hi')).stderr).toContain('Add --debug')
    expect((await modelbay('ask', 'Hi', '--debug')).stderr).not.toContain('Add --debug')
  })

  test('prints an object alone', async () => {
    server.script({ answer: { text: '{"n":3}' } })
    expect((await modelbay('ask', '--object', 'Count')).json()).toEqual({ n: 3 })
  })

  test('Ctrl-C cancels the call', async () => {
    server.script({ end: 'hang' })
    const { child, ended } = startCli(['ask', 'Hi', '--json'], core.env)
    await server.received(0)
    child.kill('SIGINT')
    expect((await ended).json()).toMatchObject({ error: { code: 'MODEL_CANCELLED' }, partial_text: '' })
  })
})
