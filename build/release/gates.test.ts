import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import {
  MODEL_ID,
  PROTOCOL_IDS,
  startContractServer,
  TEST_KEY,
  type ContractServer,
} from '#e2e/support/contract-server/index.ts'
import { desktopCommand } from './modelbay.ts'
import { makeProject } from './testing/project.ts'
import { checkUpgrade, type Install } from './upgrade.ts'
import manifest from '#package' with { type: 'json' }

const STAND_IN = join(import.meta.dirname, '../../e2e/support/electron-stand-in/executable.ts')

const refusal = (text: string) => ({ status: 1, output: expect.stringContaining(text) })

test('the tree must be clean, tagged as its version, and described in the changelog', async () => {
  const { git, write, commit, run } = await makeProject()
  const check = (tag = 'v1.2.3') => run('check-tree', [tag])
  git('tag', 'v1.2.3')
  expect(await check()).toMatchObject({ status: 0 })
  expect(await check('v1.2.4')).toEqual(refusal('must be v1.2.3'))
  write({ 'stray.txt': '' })
  expect(await check()).toEqual(refusal('stray.txt'))
  commit({ 'CHANGELOG.md': '## 1.2.30\n\nAnother.' })
  expect(await check()).toEqual(refusal('does not point at this commit'))
  git('tag', '--force', 'v1.2.3')
  expect(await check()).toEqual(refusal('no notes'))
})

test('the secret scan finds each kind even after its deletion, and prints none', async () => {
  const { commit, run } = await makeProject()
  expect(await run('check-secrets')).toMatchObject({ status: 0 })
  const secrets = [
    ...['sk-ant-', 'AIza', 'gsk_', 'ghp_', 'npm_'].map((prefix) => prefix + 'x'.repeat(48)),
    `AKIA${'X'.repeat(16)}`,
    ['-----BEGIN RSA', 'PRIVATE KEY-----'].join(' '),
  ]
  commit({ 'notes.txt': secrets.join('\n') })
  commit({ 'notes.txt': '' })
  const { status, output } = await run('check-secrets')
  expect(status).toBe(1)
  expect(output.match(/ in notes\.txt/g)).toHaveLength(secrets.length)
  expect(secrets.filter((secret) => output.includes(secret))).toEqual([])
})

const ADVISORY = { id: 1, title: 'A known flaw', severity: 'high', vulnerable_versions: '*', url: '' }

test.each([
  ['passes with no advisory', 200, {}, { status: 0 }],
  ['fails for a devDependency, even in production', 200, { bundled: [ADVISORY] }, refusal('A known flaw')],
  ['fails when the registry will not say', 405, {}, refusal('audit endpoint')],
])('the audit %s', async (_, status, advisories, expected) => {
  await using registry = createServer((request, response) => {
    const body = request.method === 'POST' ? advisories : { name: 'bundled', versions: {} }
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(registry.listen(0, '127.0.0.1'), 'listening')
  const { cwd, write, run } = await makeProject()
  const root = { name: 'app', devDependencies: { bundled: '1.0.0' } }
  const packages = { '': root, 'node_modules/bundled': { version: '1.0.0', dev: true } }
  write({ 'package.json': JSON.stringify(root), 'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }) })
  const result = await run('check-dependencies', [], {
    NODE_ENV: 'production',
    npm_config_registry: `http://127.0.0.1:${(registry.address() as AddressInfo).port}`,
    npm_config_userconfig: join(cwd, '.npmrc'),
    npm_config_cache: join(cwd, 'cache'),
    npm_config_noproxy: '127.0.0.1',
    npm_config_update_notifier: 'false',
  })
  expect(result).toMatchObject(expected)
})

describe('the live smoke', () => {
  async function startVendors() {
    const server = await startContractServer()
    onTestFinished(() => server.close())
    return server
  }

  async function smoke(server: ContractServer, keys: Record<string, string>) {
    const { cwd, run } = await makeProject()
    const { status, output } = await run('live-smoke', ['report.json'], {
      LIVE_ANTHROPIC_BASE_URL: server.baseUrl('anthropic_messages'),
      LIVE_OPENAI_BASE_URL: server.baseUrl('openai_responses'),
      LIVE_GEMINI_BASE_URL: server.baseUrl('gemini_generate_content'),
      LIVE_ANTHROPIC_MODEL: MODEL_ID,
      LIVE_OPENAI_MODEL: MODEL_ID,
      LIVE_GEMINI_MODEL: MODEL_ID,
      ...keys,
    })
    const file = join(cwd, 'report.json')
    const report = existsSync(file) ? readFileSync(file, 'utf8') : 'null'
    for (const key of Object.values(keys)) expect(output + report).not.toContain(key)
    return { status, output, report: JSON.parse(report) }
  }

  test('probes every protocol, and records the model and the date', async () => {
    const server = await startVendors()
    const keys = { LIVE_ANTHROPIC_KEY: TEST_KEY, LIVE_OPENAI_KEY: TEST_KEY, LIVE_GEMINI_KEY: TEST_KEY }
    const { status, report } = await smoke(server, keys)
    expect(status).toBe(0)
    expect(report.date).toMatch(/^\d{4}-\d\d-\d\dT/)
    for (const protocol of PROTOCOL_IDS) {
      expect(report.results).toContainEqual({ protocol, model: MODEL_ID, status: 'passed' })
      const requests = server.requests.filter((request) => request.protocol === protocol)
      expect(requests.map(({ stream }) => stream)).toEqual([false, true, false])
    }
  })

  test('blocks without the Anthropic key', async () => {
    const server = await startVendors()
    expect(await smoke(server, { LIVE_OPENAI_KEY: TEST_KEY })).toMatchObject(refusal('LIVE_ANTHROPIC_KEY'))
  })

  test('blocks when a vendor refuses, and records what was skipped', async () => {
    const server = await startVendors()
    const { status, report } = await smoke(server, { LIVE_ANTHROPIC_KEY: 'a-revoked-key-0123456789' })
    expect(status).toBe(1)
    expect(report.results.map((result) => result.status)).toEqual(['failed', 'skipped', 'skipped', 'skipped'])
  })
})

describe('an upgrade', () => {
  const BIN = join(import.meta.dirname, '../launcher/modelbay.js')
  const built: Install = async () => [process.execPath, BIN]

  test('passes when the earlier model still answers', async () => {
    await expect(checkUpgrade(manifest.version, built, built)).resolves.toBeUndefined()
  })

  test('passes through the desktop executable, which refuses arguments after a URL', async () => {
    const desktop: Install = async () => desktopCommand(process.execPath, STAND_IN)
    await expect(checkUpgrade(manifest.version, desktop)).resolves.toBeUndefined()
  })

  test('fails when the new version does not find the earlier data', async () => {
    const forgetful: Install = async () => [
      'sh',
      '-c',
      'MODELBAY_HOME="$PWD/new" exec "$@"',
      'sh',
      process.execPath,
      BIN,
    ]
    await expect(checkUpgrade(manifest.version, forgetful, built)).rejects.toThrow(/default/i)
  })

  test('fails when another version is left installed', async () => {
    await expect(checkUpgrade('99.0.0', built)).rejects.toThrow('not 99.0.0')
  })

  test('is not taken for a first release when the releases cannot be listed', async () => {
    const { write, run } = await makeProject()
    write({ 'bin/gh': '#!/bin/sh\necho offline >&2; exit 1' })
    expect(await run('check-upgrade', ['.'])).toEqual(refusal('offline'))
  })
})

describe.runIf(process.platform === 'linux')('the AppImage', () => {
  const WINDOW = `
    const pages = JSON.stringify([{ url: 'modelbay://app/', title: 'Modelbay' }])
    const server = require('node:http').createServer((_, response) => response.end(pages))
    server.listen(0, '127.0.0.1', () => console.error('DevTools listening on ws://127.0.0.1:' + server.address().port))`

  /** A script plays the AppImage: its runtime, its window's debugging port, and the executable's commands. */
  async function check({ entry = 'Exec=AppRun %U', window = 'exec "$NODE" window.cjs' }) {
    const { write, run } = await makeProject()
    const script = `#!/bin/sh
      case "$1" in
        --appimage-extract) mkdir squashfs-root; echo '${entry}' > "squashfs-root/$2" ;;
        --remote-debugging-port=0) ${window} ;;
        *) exec "$NODE" '${STAND_IN}' "$@" ;;
      esac`
    write({ 'a.AppImage': script, 'window.cjs': WINDOW, 'package.json': JSON.stringify({ version: manifest.version }) })
    return run('check-appimage', ['.'], { NODE: process.execPath })
  }

  test.each([
    ['passes when it opens its window and answers', {}, { status: 0 }],
    ['fails when its runtime cannot start', { window: 'echo no libfuse.so.2 >&2; exit 1' }, refusal('libfuse')],
    ['fails when its entry drops the sandbox', { entry: 'Exec=AppRun --no-sandbox %U' }, refusal('sandbox off')],
    [
      'fails when its launcher does',
      { window: 'exec "$NODE" window.cjs --no-sandbox' },
      refusal('without its sandbox'),
    ],
  ])('%s', async (_, faults, expected) => {
    expect(await check(faults)).toMatchObject(expected)
  })
})

test('the installed smoke fails without an installer', async () => {
  const { run } = await makeProject()
  expect(await run('smoke-installed', ['.'])).toEqual(refusal('exactly one installer'))
})

test('the check of the npm installs fails for a package whose command does nothing', async () => {
  const { commit, run } = await makeProject()
  commit({ 'package.json': '{"name":"app","version":"1.2.3","bin":{"modelbay":"cli"}}', cli: '#!/bin/sh\n' })
  expect(await run('check-installs', [], { npm_config_offline: 'true' })).toEqual(refusal("not the server's reply"))
})

test('publishing needs every file, and sends their checksums and only this version’s notes', async () => {
  const { cwd, write, run } = await makeProject()
  const names = ['a-arm64.dmg', 'a.exe', 'a.AppImage', 'a.deb', 'a.tgz', 'live-smoke.json']
  write({ 'bin/gh': '#!/bin/sh\necho "$@"', ...Object.fromEntries(names.map((name) => [`dist/${name}`, ''])) })
  expect(await run('publish', ['dist'])).toEqual(refusal('dmg'))
  write({ 'dist/a-x64.dmg': 'abc' })
  const { output } = await run('publish', ['dist'])
  expect(output).toMatch(/^release create v1\.2\.3 .* --notes New\. dist\/.* dist\/SHA256SUMS/)
  expect(readFileSync(join(cwd, 'dist/SHA256SUMS'), 'utf8')).toMatch(/^ba7816bf\w{56} {2}a-x64\.dmg$/m)
})
