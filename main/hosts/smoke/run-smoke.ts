// `--protocol-smoke`: proves from inside a package that its store, native code, protocols and gateway work.
// Only test builds contain it.
import { randomBytes } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type App, createApp } from '#main/app.ts'
import { EXIT } from '#main/hosts/cli/session.ts'
import { asModelbayError, type ErrorInfo } from '#shared/errors.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import type { Capability } from '#shared/verification.ts'
import { readSmokeArguments, type SmokeArguments, SmokeRefusal } from './arguments.ts'
import { sdkStreams } from './sdk-streams.ts'
import { SMOKE_TOKEN } from './token.ts'

/** Whether the SDK of this protocol got a reply through the gateway. */
interface SdkResult {
  protocol: string
  success: boolean
}

type Outcome =
  | { success: boolean; capabilities: Capability[]; sdks: SdkResult[] }
  | { success: false; error: ErrorInfo }

async function verify(app: App, { protocol, url }: SmokeArguments): Promise<Outcome> {
  // OpenAI's protocols have the version in the Base URL, and the others in their paths.
  const lacksVersion = url.pathname === '/' && protocol.startsWith('openai_')
  const { id } = await app.models.create(DEFAULT_WORKSPACE, {
    name: 'smoke',
    api_protocol: protocol,
    base_url: lacksVersion ? `${url.origin}/v1` : url.href,
    model: 'smoke-model',
    keys: [SMOKE_TOKEN],
  })
  const { attempt_status, capabilities } = await app.verifier.verify(DEFAULT_WORKSPACE, { id }, { activate: true })
  if (attempt_status !== 'succeeded') return { success: false, capabilities, sdks: [] }
  const sdks = await callThroughGateway(app)
  return { success: sdks.every(({ success }) => success), capabilities, sdks }
}

/** Each vendor's SDK calls the model, so one request is passed on and three are translated. */
async function callThroughGateway(app: App): Promise<SdkResult[]> {
  const gateway = await app.gateway.openFor({ name: 'smoke', workspace: DEFAULT_WORKSPACE, model: undefined })
  try {
    const streams = Object.entries(sdkStreams(gateway.url, gateway.token, gateway.model))
    return await Promise.all(
      streams.map(async ([protocol, read]) => ({ protocol, success: await read().then(Boolean, () => false) })),
    )
  } finally {
    await gateway.close()
  }
}

async function verifyInTemporaryStore(version: string, args: SmokeArguments): Promise<Outcome> {
  const home = await mkdtemp(join(tmpdir(), 'modelbay-smoke-'))
  let app: App | undefined
  try {
    // The keychain stays untouched, but a package whose binding does not load must fail.
    await import('@napi-rs/keyring')
    app = await createApp({ version, home, env: { MODELBAY_MASTER_KEY: randomBytes(32).toString('base64') } })
    return await verify(app, args)
  } catch (error) {
    return { success: false, error: asModelbayError(error).toJSON() }
  } finally {
    await app?.close()
    await rm(home, { recursive: true, force: true, maxRetries: 3 })
  }
}

export async function runSmoke(version: string, argv: readonly string[]): Promise<number> {
  try {
    const args = readSmokeArguments(argv)
    const outcome = await verifyInTemporaryStore(version, args)
    const { platform, arch } = process
    const report = `${JSON.stringify({ protocol: args.protocol, version, platform, arch, ...outcome })}\n`
    process.stdout.write(report)
    if (args.report) await writeFile(args.report, report)
    return outcome.success ? EXIT.ok : EXIT.failed
  } catch (error) {
    if (!(error instanceof SmokeRefusal)) throw error
    process.stderr.write(`${error.message}\n`)
    return EXIT.usage
  }
}
