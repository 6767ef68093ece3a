import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'
import { inheritedEnvironment } from './environment.ts'

/** Installs `script` as the only program on the path. */
async function withAgent(command: string, script: string) {
  const [bay, server] = await Promise.all([openTestApp(), startContractServer()])
  onTestFinished(() => bay.close().then(() => server.close()))
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'usual' }))
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'cheap' }))
  const HOME = join(bay.home, 'user')
  await mkdir(HOME)
  await writeFile(join(HOME, command), `#!${process.execPath}\n${script}`, { mode: 0o700 })
  return { ...bay.env, HOME, PATH: HOME }
}

test('an agent inherits no vendor key, and reaches loopback without a proxy', () => {
  const keys = { anthropic_api_key: 'a', DEEPSEEK_API_KEY: 'b', MODELBAY_MASTER_KEY: 'c', CLAUDE_CODE_USE_BEDROCK: '1' }
  const direct = 'corp.example,localhost,127.0.0.1,::1'
  expect(inheritedEnvironment({ ...keys, GEMINI_SANDBOX: 'true', no_proxy: 'corp.example, localhost' })).toEqual({
    GEMINI_SANDBOX: 'true',
    NO_PROXY: direct,
    no_proxy: direct,
  })
  expect(inheritedEnvironment({ NO_PROXY: '*' }).NO_PROXY).toBe('*')
})

describe.skipIf(process.platform === 'win32')('modelbay run', { timeout: 30_000 }, () => {
  test('gives a token with a fallback, outside the arguments, and passes on the exit status', async () => {
    const env = await withAgent(
      'claude',
      `const { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: token } = process.env
      const body = JSON.stringify({ model: 'helper', messages: [{ role: 'user', content: 'Hello' }] })
      const headers = { authorization: 'Bearer ' + token, 'content-type': 'application/json' }
      fetch(url + '/v1/chat/completions', { method: 'POST', headers, body }).then(({ status }) => {
        console.log(JSON.stringify({ status, url, token, args: process.argv.slice(2) }))
        process.exit(7)
      })`,
    )
    const ended = await runBuiltCli(['run', 'claude', '--', '--json', '-m', 'a b'], env)
    const { status, url, token, args } = ended.json()
    expect([ended.status, status, args.slice(2)]).toEqual([7, 200, ['--json', '-m', 'a b']])
    expect(JSON.parse(args[1]).env).toMatchObject({ ANTHROPIC_BASE_URL: url, ANTHROPIC_MODEL: 'usual' })
    expect(args.join()).not.toContain(token)
  })

  test('--fast serves the calls for a small model, and no others', async () => {
    const env = await withAgent(
      'claude',
      `const { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: token } = process.env
      const headers = { authorization: 'Bearer ' + token, 'content-type': 'application/json' }
      async function servedBy(model) {
        const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] })
        const reply = await fetch(url + '/v1/chat/completions', { method: 'POST', headers, body })
        return reply.headers.get('x-modelbay-model')
      }
      Promise.all(['claude-haiku-4-5', 'claude-opus-4-5'].map(servedBy)).then((names) => console.log(JSON.stringify(names)))`,
    )
    expect((await runBuiltCli(['run', 'claude', '--fast', 'cheap'], env)).json()).toEqual(['cheap', 'usual'])
    expect((await runBuiltCli(['run', 'claude'], env)).json()).toEqual(['usual', 'usual'])
  })

  test('passes on signals, and says how to install an agent that is missing', async () => {
    const env = await withAgent('codex', `console.log('ready'); setTimeout(() => {}, 20_000)`)
    const { child, firstLine, ended } = startCli(['run', 'codex'], env)
    await firstLine
    child.kill('SIGTERM')
    expect((await ended).status).toBe(143)
    const missing = await runBuiltCli(['--json', 'run', 'claude'], env)
    expect([missing.status, missing.json().error.reason]).toEqual([1, 'agent_missing'])
  })

  test("keeps the user's inline OpenCode configuration, but for its providers and models", async () => {
    const env = await withAgent('opencode', 'console.log(process.env.OPENCODE_CONFIG_CONTENT)')
    const own = {
      permission: { bash: 'deny' },
      enabled_providers: ['own'],
      agent: { plan: { model: 'own/m', steps: 3 } },
    }
    const args = ['run', 'opencode', '--context-window', '9000']
    expect((await runBuiltCli(args, { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify(own) })).json()).toMatchObject({
      permission: own.permission,
      enabled_providers: ['modelbay'],
      agent: { plan: { model: 'modelbay/usual', steps: 3 }, title: { model: 'modelbay/default:fast' } },
      provider: { modelbay: { models: { usual: { limit: { context: 9000, output: 3000 } } } } },
    })
  })

  test("keeps Qwen Code's system settings, and leaves its other providers no models", async () => {
    const env = await withAgent(
      'qwen',
      'console.log(JSON.stringify(require(process.env.QWEN_CODE_SYSTEM_SETTINGS_PATH)))',
    )
    const [QWEN_HOME, QWEN_CODE_SYSTEM_SETTINGS_PATH] = [env.HOME, join(env.HOME, 'system.json')]
    await writeFile(QWEN_CODE_SYSTEM_SETTINGS_PATH, '{ "security": { "folderTrust": { "enabled": true } } }')
    await writeFile(join(QWEN_HOME, 'settings.json'), '{ "modelProviders": { "own": [{ "id": "usual" }] } }')
    const args = ['run', 'qwen', '--context-window', '9000']
    expect((await runBuiltCli(args, { ...env, QWEN_HOME, QWEN_CODE_SYSTEM_SETTINGS_PATH })).json()).toMatchObject({
      security: { folderTrust: { enabled: true }, auth: { selectedType: 'openai' } },
      modelProviders: {
        own: [],
        modelbay: [{ id: 'usual', generationConfig: { contextWindowSize: 9000 } }, { id: 'default:fast' }],
      },
      fastModel: 'default:fast',
    })
  })

  test("mirrors Gemini CLI's settings in a home whose path is the same on every run", async () => {
    const env = await withAgent(
      'gemini',
      `const home = process.env.GEMINI_CLI_HOME
      console.log(JSON.stringify({ home, settings: require(home + '/.gemini/settings.json') }))`,
    )
    const file = join(env.HOME, '.gemini/settings.json')
    const saved = '// Mine\n{ "ui": { "theme": "Ayu" }, "security": { "auth": { "selectedType": "oauth-personal" } } }'
    await mkdir(join(env.HOME, '.gemini/commands'), { recursive: true })
    await writeFile(join(env.HOME, '.gemini/commands/mine.toml'), '')
    await writeFile(file, saved)
    const { home, settings } = (await runBuiltCli(['run', 'gemini', '--context-window', '262144'], env)).json()
    expect(settings).toEqual({
      ui: { theme: 'Ayu' },
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { compressionThreshold: 0.125 },
    })
    expect(existsSync(join(home, '.gemini/commands/mine.toml'))).toBe(true)
    expect(await readFile(file, 'utf8')).toBe(saved)

    // Without the user's folder in view, the link goes, and what it led to stays.
    const again = await runBuiltCli(['run', 'gemini'], { ...env, GEMINI_CLI_HOME: join(env.HOME, 'elsewhere') })
    expect(again.json()).toEqual({ home, settings: { security: settings.security } })
    const commands = [home, env.HOME].map((folder) => existsSync(join(folder, '.gemini/commands/mine.toml')))
    expect(commands).toEqual([false, true])
  })
})
