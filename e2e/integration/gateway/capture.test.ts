import { spawn } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { beforeEach, expect, test, vi } from 'vitest'
import { GREETING, PROTOCOL_IDS, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { createApp } from '#main/app.ts'
import { MAX_BODY_BYTES } from '#main/gateway/capture/call-capture.ts'
import { describeCapture } from '#main/hosts/cli/describe-capture.ts'
import { TOKEN_VARIABLE } from '#shared/agents.ts'
import { curlCommand, KEY_VARIABLE } from '#shared/curl.ts'
import { textOf } from '#shared/neutral.ts'
import { readUntil, useGateway, workspace } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES } from './wire.ts'

const gateway = await useGateway()
const { server, ask } = gateway
const capture = () => gateway.app.capture()
const idOf = (response: Response) => response.headers.get('x-modelbay-call-id')!

async function captureOf(asking: Response | Promise<Response>, inWorkspace = workspace) {
  const response = await asking
  if (!response.bodyUsed) await response.text()
  return (await (await capture()).read(inWorkspace, idOf(response)))!
}

beforeEach(async () => {
  await (await capture()).clear(workspace)
  await (await capture()).turnOn(workspace)
})

test.each(PROTOCOL_IDS.flatMap((from) => [[from, true] as const, [from, false] as const]))(
  'a call in %s is kept whole and read as a conversation (stream: %s)',
  async (from, stream) => {
    const response = await ask(from, MESSAGES, { stream, prompt: 'See https://example.com/?page=2' })
    const received = await response.text()
    const view = await captureOf(response)
    expect(view.conversation?.messages).toMatchObject([{ content: [{ text: 'See https://example.com/?page=2' }] }])
    expect([textOf(view.answer), view.client.reply?.body.text, view.is_interrupted]).toEqual([
      GREETING,
      received,
      false,
    ])
    expect(view.requests.map(({ request }) => JSON.parse(request.body.text))).toEqual([server.requests.at(-1)?.body])
    expect(view.requests[0]?.reply?.body.text).toContain('server.')
    expect(describeCapture(view)).toContain(GREETING)
  },
)

test('no credential is kept, and no file has the prompt in the clear', async () => {
  const name = await gateway.add(CHAT, { headers: { 'x-team': 'team-secret-value' } })
  const stray = 'sk-abcdefghijklmnopqrstuvwx'
  server.script({ answer: { text: [`Your key is ${TEST_KEY}`] } })
  const prompt = `private-manifest ${gateway.token} team-secret-value\n${stray}`
  const path = `/v1beta/models/${name}:generateContent?key=${gateway.token}`
  const view = await captureOf(
    gateway.send(path, { contents: [{ parts: [{ text: prompt }] }] }, { 'x-other': 'leftover' }),
  )
  expect(JSON.stringify(view)).toContain('private-manifest')
  for (const secret of [TEST_KEY, gateway.token, 'team-secret-value', stray, 'leftover'])
    expect(JSON.stringify(view)).not.toContain(secret)

  await gateway.app.backups.create()
  for (const entry of await readdir(gateway.home, { recursive: true, withFileTypes: true })) {
    if (entry.isFile())
      expect((await readFile(join(entry.parentPath, entry.name))).includes('private-manifest'), entry.name).toBe(false)
  }
})

test.each(PROTOCOL_IDS)('a key that is streamed in pieces is hidden in %s', async (protocol) => {
  server.script({ answer: { text: `It is\n${TEST_KEY}, I think`.match(/.{1,5}/gs)! } })
  const { answer, requests } = await captureOf(ask(protocol, protocol, { stream: true }))
  expect(textOf(answer)).toBe('It is\n[hidden], I think')
  expect(requests[0]?.reply?.body.text).toContain('[hidden]')
})

test('refusals and streams that were left are kept too', async () => {
  const unknown = await captureOf(ask(CHAT, 'no-such-model'))
  expect([unknown.client.reply?.status, unknown.requests]).toEqual([404, []])
  const refused = await captureOf(ask(CHAT, CHAT, { fields: { messages: [{ role: 'nobody' }] } }))
  expect(refused).toMatchObject({ conversation: null, requests: [{ reply: { status: 400 } }] })

  server.script({ answer: { text: ['Halfway', 'there'] }, after: 'Halfway', end: 'hang' })
  const response = await ask(GEMINI, CHAT, { stream: true })
  await (await readUntil(response, 'Halfway')).cancel()
  await expect.poll(() => captureOf(response)).toMatchObject({ is_interrupted: true, answer: [{ text: 'Halfway' }] })
})

test('a huge body is cut, and says so', async () => {
  const view = await captureOf(ask(CHAT, CHAT, { prompt: '模 '.repeat(MAX_BODY_BYTES / 3) }))
  const { request } = view.client
  expect([request.body.is_cut, view.requests[0]?.request.body.is_cut, textOf(view.answer)]).toEqual([
    true,
    true,
    GREETING,
  ])
  expect(Buffer.byteLength(request.body.text)).toBeLessThanOrEqual(MAX_BODY_BYTES)
  expect([curlCommand(request, TOKEN_VARIABLE), view.prompt_change.kind]).toEqual([null, 'unreadable'])
})

test('another process turns it on for one token, it ends by itself, and a restore leaves it off', async () => {
  const other = await createApp(gateway.app.platform)
  const theirs = await other.capture()
  const authorization = `Bearer ${await gateway.newToken('agent')}`
  const kept = async () =>
    [await captureOf(ask(CHAT, CHAT)), await captureOf(ask(CHAT, CHAT, {}, { authorization }))].map(Boolean)
  await expect(theirs.turnOn(workspace, { token: 'nobody' })).rejects.toMatchObject({ code: 'INPUT_INVALID' })
  await theirs.turnOn(workspace, { token: 'agent', for_ms: 60_000 })
  expect(await kept()).toEqual([false, true])

  vi.setSystemTime(Date.now() + 61_000)
  expect([await kept(), await theirs.state(workspace)]).toMatchObject([[false, false], { on: false, calls: 1 }])
  vi.useRealTimers()

  const { path } = await other.backups.create()
  await theirs.turnOff(workspace)
  await other.backups.restore({ path })
  expect([await kept(), await theirs.clear(workspace)]).toEqual([[false, false], { deleted: 1 }])
  await other.close()
})

test('captures are their workspace’s alone, and go with it', async () => {
  await gateway.app.workspaces.create('lab')
  await (await capture()).turnOn('lab')
  const response = await ask(
    CHAT,
    'any',
    {},
    { authorization: `Bearer ${await gateway.newToken('lab', undefined, 'lab')}` },
  )
  expect([await captureOf(response, 'lab'), await captureOf(response)].map(Boolean)).toEqual([true, false])
  await gateway.app.workspaces.remove('lab')
  await gateway.app.workspaces.create('lab')
  expect(await (await capture()).state('lab')).toMatchObject({ on: false, calls: 0 })
})

test('the curl command sends the same text again from a real shell', async () => {
  const prompt = `it's "$(echo run)" \`echo run\` $HOME %s \\n !! 模型\n\u001b[2J\u009b\u202e ${'long '.repeat(40_000)}`
  const { client, requests } = await captureOf(ask(MESSAGES, CHAT, { prompt }, { 'user-agent': `a'; echo "$HOME` }))
  const sent = server.requests.at(-1)?.body
  for (const [{ request }, variable, key] of [
    [client, TOKEN_VARIABLE, gateway.token],
    [requests[0], KEY_VARIABLE, TEST_KEY],
  ] as const) {
    server.clear()
    const command = curlCommand(request, variable)!
    expect(command).not.toMatch(/[^\P{Cc}\n]/u)
    const shell = spawn('sh', { env: { PATH: process.env.PATH, [variable]: key } })
    shell.stdin.end(command)
    expect(await text(shell.stdout)).toContain(GREETING)
    expect(server.requests.at(-1)?.body).toEqual(sent)
  }
})

test('a prompt is compared with its own predecessor, past a helper call', async () => {
  const call = (system, prompt) => ask(MESSAGES, MESSAGES, { prompt, fields: { system } })
  const first = await call('You are an agent. It is 14:02.', 'Fix the build')
  expect((await captureOf(first)).prompt_change).toEqual({ kind: 'first' })
  await captureOf(call('Write a title.', 'A conversation'))
  const view = await captureOf(call('You are an agent. It is 14:07.', 'Fix the build'))
  expect(view.prompt_change).toMatchObject({
    previous_call_id: idOf(first),
    section: 'system',
    before: '2.',
    after: '7.',
  })
  expect(describeCapture(view)).toContain('first differs in the system prompt')
})

test('an agent’s call goes to another model in the playground, with its history and tools', async () => {
  const messages = [
    { role: 'user', content: 'Read it' },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'call_1', name: 'read', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1', content: 'The file' }] },
  ]
  const tools = [{ name: 'read', input_schema: { type: 'object', properties: {} } }]
  const response = await ask(MESSAGES, CHAT, { fields: { system: 'Be brief', messages, tools } })
  expect((await captureOf(response)).replay_losses).toEqual({ fields: ['max_output_tokens'], adds_message: true })
  server.clear()
  await (await capture()).replay(workspace, idOf(response), CHAT)
  await expect
    .poll(() => server.requests[0]?.body)
    .toMatchObject({
      tools: [{ function: { name: 'read' } }],
      messages: [
        { content: 'Be brief' },
        { content: 'Read it' },
        { role: 'assistant' },
        { content: 'The file' },
        { content: 'Continue.' },
      ],
    })
})
