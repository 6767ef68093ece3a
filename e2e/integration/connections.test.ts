import { chmod, lstat, mkdir, readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/test-app.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { AGENT_IDS, type AgentId } from '#shared/agents.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'

const CLAUDE = '.claude/settings.json'
const OLD_KEY = 'an-old-relay-secret'
const MINE = `\uFEFF{\r\n\t// mine\r\n\t"env": {\r\n\t\t"ANTHROPIC_AUTH_TOKEN": "${OLD_KEY}",\r\n\t\t"ANTHROPIC_BASE_URL": "https://me:${OLD_KEY}@relay.example/${OLD_KEY}?k=${OLD_KEY}"\r\n\t},\r\n\t"apiKeyHelper": "echo ${OLD_KEY}"\r\n}`
const isWindows = process.platform === 'win32'

async function setUp(files: Record<string, string> = {}) {
  const [server, bay] = await Promise.all([startContractServer(), openTestApp()])
  onTestFinished(() => bay.close().then(() => server.close()))
  await bay.addInService(modelAt(server, 'openai_chat_completions'))
  const at = (name: string) => join(bay.env.HOME!, name)
  async function write(name: string, text: string) {
    await mkdir(dirname(at(name)), { recursive: true })
    await writeFile(at(name), text)
  }
  for (const [name, text] of Object.entries(files)) await write(name, text)
  const connections = await bay.app.connections()
  return {
    ...bay,
    server,
    connections,
    at,
    write,
    read: (name: string) => readFile(at(name), 'utf8'),
    tokens: async () => (await bay.app.tokens.list(workspace)).map(({ name }) => name),
    view: async (agent: AgentId) => (await connections.list()).find((each) => each.agent === agent),
    connect: async (agent: AgentId, where = workspace) => {
      const request = { workspace: where, agent }
      return connections.connect({ ...request, revision: (await connections.connect(request)).revision })
    },
    disconnect: async (agent: AgentId) =>
      connections.disconnect({ agent, revision: (await connections.disconnect({ agent })).revision }),
  }
}

const refusal = (reason: string) => ({ details: { reason } })
const tokenIn = (text: string) => /mb-[\w-]+/.exec(text)![0]

test('every agent gets private files and a token, and leaves nothing behind', async () => {
  const { app, at, connect, disconnect, view, tokens } = await setUp()
  for (const agent of AGENT_IDS) {
    const { files } = await connect(agent)
    expect(await view(agent)).toMatchObject({ connected: true, problem: null, token: agent })
    for (const { path } of isWindows ? [] : files) expect((await stat(path)).mode & 0o777).toBe(0o600)
  }
  expect(await app.gateway.state()).toMatchObject({ enabled: true })
  expect((await app.tokens.list(workspace))[0]).toMatchObject({
    fallback: 'default',
    maps: [
      { pattern: '*haiku*', target: 'default:fast' },
      { pattern: 'claude-*', target: 'default' },
    ],
  })
  for (const agent of AGENT_IDS) await disconnect(agent)
  expect(await readdir(at(''))).toEqual([])
  expect(await tokens()).toEqual([])
})

test('the command shows no secret, asks nothing without a terminal, and gives back the same bytes', async () => {
  const { app, env, home, read, tokens } = await setUp({ [CLAUDE]: MINE })
  const preview = await runBuiltCli(['connect', 'claude', '--dry-run'], env)
  expect(preview.stdout).toContain('- env.ANTHROPIC_BASE_URL = https://relay.example/[hidden]')
  expect([await read(CLAUDE), await tokens()]).toEqual([MINE, []])

  const connected = await runBuiltCli(['connect', 'claude', '--json', '--gateway-port', '45678'], env)
  const text = await read(CLAUDE)
  expect(text).toContain('"http://127.0.0.1:45678"')
  expect((await runBuiltCli(['connect'], env)).stdout).toMatch(/^claude +connected +default +claude /m)
  expect(await app.tokens.authenticate(tokenIn(text))).toMatchObject({ name: 'claude' })
  const record = await readFile(join(home, 'connections/claude.json'), 'utf8')
  const disconnected = await runBuiltCli(['disconnect', 'claude'], env)
  const shown = preview.stdout + connected.stdout + disconnected.stdout + record
  for (const secret of [OLD_KEY, tokenIn(text)]) expect(shown).not.toContain(secret)
  expect([await read(CLAUDE), await tokens()]).toEqual([MINE, []])
})

test("the user's later edits stay, also in one of our keys", async () => {
  const { read, write, connect, disconnect, view } = await setUp({
    '.codex/config.toml': 'model_provider = "x" # old\n',
  })
  await connect('codex')
  const edited = (await read('.codex/config.toml')).replace('"default"', '"mine"') + '\n[tui]\nquiet = true\n'
  await write('.codex/config.toml', edited)
  expect(await view('codex')).toMatchObject({ problem: null })
  expect(await disconnect('codex')).toMatchObject({ kept: ['model'] })
  expect(await read('.codex/config.toml')).toBe('model_provider = "x" # old\nmodel = "mine"\n\n[tui]\nquiet = true\n')
})

test('connecting again mends a connection, and still remembers the first settings', async () => {
  const { app, server, read, write, connect, disconnect, view, tokens } = await setUp({ [CLAUDE]: MINE })
  await connect('claude')
  expect(await connect('claude')).toMatchObject({ files: [], new_token: null })

  await app.gateway.configure({ port: 45_679 })
  expect(await view('claude')).toMatchObject({ problem: 'port_changed' })
  expect(await connect('claude')).toMatchObject({ new_token: null })

  await write(CLAUDE, (await read(CLAUDE)).replace('45679', '1'))
  expect(await view('claude')).toMatchObject({ problem: 'settings_changed' })
  await write(CLAUDE, (await read(CLAUDE)).replace(':1"', ':45679"'))

  await app.tokens.revoke(workspace, 'claude')
  await app.tokens.create(workspace, { name: 'claude' })
  expect(await view('claude')).toMatchObject({ problem: 'token_gone' })
  expect(await connect('claude')).toMatchObject({ new_token: 'claude-2', revoked_token: null })

  await app.workspaces.create('other')
  await expect(connect('claude', 'other')).rejects.toMatchObject({ code: 'MODEL_NO_DEFAULT' })
  const { id } = await app.models.create('other', modelAt(server, 'anthropic_messages'))
  await app.verifier.verify('other', { id }, { activate: true })
  expect(await connect('claude', 'other')).toMatchObject({ new_token: 'claude', revoked_token: 'claude-2' })
  expect(await view('claude')).toMatchObject({ workspace: 'other', problem: null })

  await app.workspaces.remove('other', { force: true })
  expect(await view('claude')).toMatchObject({ problem: 'token_gone' })
  await disconnect('claude')
  expect([await read(CLAUDE), await tokens()]).toEqual([MINE, ['claude']])
})

test('a file that is broken, or changed since the preview, is left alone', async () => {
  const { connections, read, write, connect, tokens } = await setUp({ [CLAUDE]: '{}' })
  const { revision } = await connections.connect({ workspace, agent: 'claude' })
  await write(CLAUDE, MINE)
  const late = connections.connect({ workspace, agent: 'claude', revision })
  await expect(late).rejects.toMatchObject(refusal('connect_preview_stale'))
  await write(CLAUDE, '{ "env": ')
  await expect(connect('claude')).rejects.toMatchObject(refusal('connect_syntax'))
  expect([await read(CLAUDE), await tokens()]).toEqual(['{ "env": ', []])
})

test('of two connects at once, one is made', async () => {
  const { connections, tokens } = await setUp()
  const { revision } = await connections.connect({ workspace, agent: 'codex' })
  const both = await Promise.allSettled([1, 2].map(() => connections.connect({ workspace, agent: 'codex', revision })))
  expect(both.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected'])
  expect(await tokens()).toEqual(['codex'])
})

test.skipIf(isWindows)('links are followed, also to a file that is not there yet, and permissions stay', async () => {
  const { at, read, connect, disconnect } = await setUp({ 'dotfiles/gemini.json': '{}' })
  await chmod(at('dotfiles/gemini.json'), 0o664)
  await mkdir(at('.gemini'))
  await symlink('../dotfiles/gemini.json', at('.gemini/settings.json'))
  await symlink('../dotfiles/env', at('.gemini/.env'))
  await connect('gemini')
  expect(await read('dotfiles/env')).toContain('GEMINI_API_KEY=mb-')
  expect(await read('dotfiles/gemini.json')).toContain('gemini-api-key')
  await disconnect('gemini')
  expect((await stat(at('dotfiles/gemini.json'))).mode & 0o777).toBe(0o664)
  expect(await readdir(at('dotfiles'))).toEqual(['gemini.json'])
  expect((await lstat(at('.gemini/.env'))).isSymbolicLink()).toBe(true)
})

test('where the second file fails, the first is put back and the token is revoked', async () => {
  const { app, read, write, connect, view, tokens } = await setUp({ '.gemini/settings.json': '{}' })
  const create = app.tokens.create.bind(app.tokens)
  vi.spyOn(app.tokens, 'create').mockImplementation((...args) =>
    write('.gemini/.env', 'A=1').then(() => create(...args)),
  )
  await expect(connect('gemini')).rejects.toMatchObject(refusal('connect_file_changed'))
  expect([await read('.gemini/settings.json'), await read('.gemini/.env'), await tokens()]).toEqual(['{}', 'A=1', []])
  expect(await view('gemini')).toMatchObject({ connected: false })
})

// The record, the first file, the second file, and the record again.
test.for([1, 2, 3, 4])('a connect that is killed before its rename %i is taken back', async (nth) => {
  const { at, env, read, write, view, tokens } = await setUp({ '.gemini/.env': 'GEMINI_API_KEY=old' })
  await write(
    'kill.cjs',
    `const fs = require('node:fs/promises'), { rename } = fs
    let count = 0
    fs.rename = (...paths) => (++count === ${nth} ? process.kill(process.pid, 'SIGKILL') : rename(...paths))`,
  )
  const killed = await runBuiltCli(['connect', 'gemini'], {
    ...env,
    NODE_OPTIONS: `-r ${JSON.stringify(at('kill.cjs'))}`,
  })
  expect(killed.stdout).toContain('Creates the access token')
  expect(killed.status).not.toBe(0)
  expect(await view('gemini')).toMatchObject({ connected: false })
  expect([await read('.gemini/.env'), await tokens()]).toEqual(['GEMINI_API_KEY=old', []])
  expect(await readdir(at('.gemini'))).toEqual(['.env'])
})

test('where the master key has been reset, our keys are still taken out', async () => {
  const { home, read, connect, disconnect } = await setUp({ [CLAUDE]: '{ "a": 1, "env": { "ANTHROPIC_MODEL": "m" } }' })
  await connect('claude')
  const path = join(home, 'connections/claude.json')
  await writeFile(path, (await readFile(path, 'utf8')).replace('"sealed_original":"', '$&AAAA'))
  expect(await disconnect('claude')).toMatchObject({ is_original_lost: true })
  expect(JSON.parse(await read(CLAUDE))).toEqual({ a: 1 })
})
