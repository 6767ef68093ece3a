// Usage: npm run smoke -- EXECUTABLE [ARGUMENT…]
// Starts the contract server, and runs --protocol-smoke for every protocol through a test build. Exits 1 if any fails.
// The words after `--` are one command, to which the smoke's flags are added:
//   npm run smoke -- xvfb-run -a /opt/Modelbay/modelbay                after `npm run package -- --smoke` and installing
//   npm run smoke -- node dist/smoke/build/launcher/modelbay.js        after `npm run build:smoke`
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { PROTOCOL_IDS, type ProtocolId, startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { SMOKE_TOKEN } from '#main/hosts/smoke/token.ts'
import { run } from '../launcher/programs.js'

const TIME_LIMIT_MS = 120_000
const Passed = z.object({ success: z.literal(true), sdks: z.array(z.unknown()).length(PROTOCOL_IDS.length) })

/** Gives what went wrong, or null. The report is read from a file, since Windows may lose standard output. */
async function faultOf(protocol: ProtocolId, executable: string, leading: string[]): Promise<string | null> {
  await using server = await startContractServer({ key: SMOKE_TOKEN })
  await using scratch = await makeScratch()
  const file = join(scratch.home, 'report.json')
  // On Windows, Electron refuses any argument after one that is a URL.
  const flags = ['--protocol-smoke', protocol, '--report', file, '--base-url', server.origin]
  const status = await run(executable, [...leading, ...flags], {
    env: { ...process.env, ...scratch.env },
    stdio: ['ignore', 'ignore', 'inherit'],
    timeout: TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  })
  if (!existsSync(file)) return `it ended with status ${status} and no report. Is it a test build?`
  const report = readFileSync(file, 'utf8')
  if (status !== 0 || !Passed.safeParse(JSON.parse(report)).success) return `status ${status}, ${report.trim()}`
  const accepted = server.requests.filter((request) => request.protocol === protocol && !request.refusal)
  return accepted.some(({ stream }) => stream) ? null : 'it reported a pass, but the server streamed nothing to it.'
}

const [executable, ...leading] = process.argv.slice(2)
if (executable) {
  for (const protocol of PROTOCOL_IDS) {
    const fault = await faultOf(protocol, executable, leading)
    console.log(fault ? `${protocol} failed: ${fault}` : `${protocol} passed`)
    if (fault) process.exitCode = 1
  }
} else {
  console.error('Usage: npm run smoke -- EXECUTABLE [ARGUMENT…]')
  process.exitCode = 2
}
