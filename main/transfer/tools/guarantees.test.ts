import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { DEFAULT_GATEWAY_PORT } from '#shared/gateway.ts'
import { openDesk } from '../testing/desk.ts'
import { TOOL_FILES } from '../testing/tool-files.ts'
import { CHAT } from './setup.ts'

const server = await startContractServer()
afterAll(() => server.close())

const URL = server.baseUrl(CHAT)
const secret = fc.stringMatching(/^[a-f\d]{43}$/)
const withKey = (start: string, reason?: string) => secret.map((end) => ({ url: URL, key: start + end, reason }))
const withUrl = (url: string, reason: string) => secret.map((key) => ({ url, key, reason }))
const endpoint = fc.oneof(
  { arbitrary: withKey('sk-'), weight: 2 },
  withKey('sk-ant-oat01-', 'tool_login'),
  withKey('gho_', 'tool_login'),
  withKey('mb-', 'tool_uses_modelbay'),
  withKey('ccr-profile-', 'tool_uses_proxy'),
  withUrl('https://chatgpt.com/backend-api/codex', 'tool_login'),
  withUrl(`http://localhost:${DEFAULT_GATEWAY_PORT}/v1`, 'tool_uses_modelbay'),
)

test.each(Object.entries(TOOL_FILES))(
  '%s: an import leaves its source alone, sends nothing, and refuses logins and gateways with a reason',
  async (format, write) => {
    const desk = await openDesk()
    let count = 0
    const property = fc.property(endpoint, async ({ url, key, reason }) => {
      const folder = await mkdtemp(join(desk.folder, 'case-'))
      const [path, model] = [join(folder, 'file'), `model-${count++}`]
      write(path, url, key, model)
      const before = await readFile(path)
      const report = await desk.importFile({ path })
      expect(report.format).toBe(format)
      expect(report.skipped.map(({ error }) => error.reason)).toEqual(reason ? [reason] : [])
      expect(report.models).toMatchObject(reason ? [] : [{ model, trust_status: 'unverified' }])
      expect(report.providers).toHaveLength(reason ? 0 : 1)
      expect(JSON.stringify(report)).not.toContain(key)
      expect([await readdir(folder), before.equals(await readFile(path))]).toEqual([['file'], true])
    })
    await fc.assert(property, { seed: 19, numRuns: 25 })
    expect(server.requests).toEqual([])
  },
)

test('fields of any type give a report or a clear refusal', async () => {
  const desk = await openDesk()
  const odd = fc.jsonValue({ maxDepth: 1 })
  const or = (usual: unknown) => fc.oneof({ arbitrary: fc.constant(usual), weight: 2 }, odd)
  const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
    fc.oneof({ arbitrary: fc.record(fields), weight: 5 }, odd)
  const env = some({ ANTHROPIC_BASE_URL: or(URL), ANTHROPIC_MODEL: or('m'), ANTHROPIC_CUSTOM_HEADERS: or('a: b') })
  const model = some({ id: or('m'), limit: some({ context: odd }), cost: some({ input: odd }), options: odd })
  const options = some({ baseURL: or(URL), apiKey: odd, headers: odd })
  const routed = some({ name: or('p'), api_base_url: or(URL), models: or(['m']), transformer: some({ use: odd }) })
  const stored = some({ name: odd, settingsConfig: some({ env }), meta: some({ costMultiplier: odd }) })
  const document = fc.oneof(
    fc.record({ env, model: odd }),
    fc.record({ provider: some({ p: some({ npm: odd, options, models: some({ m: model }) }) }), model: or('p/m') }),
    fc.record({ Providers: fc.array(routed, { maxLength: 2 }), Router: some({ default: or('p,m') }) }),
    fc.record({ claude: some({ providers: some({ p: stored }), current: or('p') }) }),
  )
  const property = fc.property(document, async (settings) => {
    await writeFile(desk.path, JSON.stringify(settings))
    const outcome = await desk.importFile({ dry_run: true }).catch((error: unknown) => {
      if (error instanceof ModelbayError && error.code === 'INPUT_INVALID') return undefined
      throw error
    })
    if (outcome) expect(outcome.providers.length + outcome.skipped.length).toBeGreaterThan(0)
  })
  await fc.assert(property, { seed: 19, numRuns: 200 })
})
