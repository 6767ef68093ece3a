import { type Command, InvalidArgumentError } from 'commander'
import type { CaptureState } from '#shared/capture.ts'
import { invalidInput } from '#shared/errors.ts'
import { localMinute } from '#shared/local-time.ts'
import { durationMs } from '../arguments.ts'
import type { Run } from '../session.ts'
import { counted } from '../words.ts'

function parseDuration(text: string): number {
  const ms = durationMs(text)
  if (!ms) throw new InvalidArgumentError('Expected a time such as 30s, 15m or 1h.')
  return ms
}

function describeState({ until, token, calls }: CaptureState): string {
  const whose = token === null ? 'all access tokens' : `the access token ${token}`
  const state = until ? `Capture is on for ${whose}, until ${localMinute(until)}.` : 'Capture is off.'
  return calls > 0
    ? `${state} Kept for a day: ${counted(calls, 'call')}. \`modelbay capture clear\` deletes them now.`
    : state
}

export function captureCommands(program: Command, run: Run): void {
  const capture = program
    .command('capture')
    .description('record the prompts and replies of gateway calls, for debugging')
  capture
    .command('status', { isDefault: true })
    .description('show whether capture is on, and how many calls are captured')
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const state = await (await app.capture()).state(workspace)
        output.result(state, () => describeState(state))
      }),
    )
  capture
    .command('on')
    .description('start capturing; `calls show` then includes prompts and replies')
    .option('--for <time>', 'how long to capture, up to 24h (default: 1h)', parseDuration)
    .option('--token <name>', 'capture only this access token’s calls')
    .action((flags: { for?: number; token?: string }) =>
      run(async ({ app, workspace, output }) => {
        const state = await (await app.capture()).turnOn(workspace, { for_ms: flags.for, token: flags.token })
        output.result(state, () => describeState(state))
      }),
    )
  capture
    .command('off')
    .description('stop capturing; captured calls are kept for 24 hours')
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const state = await (await app.capture()).turnOff(workspace)
        output.result(state, () => describeState(state))
      }),
    )
  capture
    .command('clear')
    .description('delete what was captured')
    .action(() =>
      run(async ({ app, workspace, output }) => {
        const cleared = await (await app.capture()).clear(workspace)
        output.result(cleared, () => `Deleted ${counted(cleared.deleted, 'captured call')}.`)
      }),
    )
  capture
    .command('curl <call-id>')
    .description('print a command that sends a captured call again, with the access token in $MODELBAY_TOKEN')
    .option('--request <number>', 'repeat this request to the endpoint instead, with the API key in $API_KEY')
    .option('--powershell', 'write it for PowerShell')
    .action((call_id: string, flags: { request?: string; powershell?: boolean }) =>
      run(async ({ app, workspace, output }) => {
        const { TOKEN_VARIABLE } = await import('#shared/agents.ts')
        const { curlCommand, KEY_VARIABLE } = await import('#shared/curl.ts')
        const found = await (await app.capture()).read(workspace, call_id)
        if (!found) throw invalidInput('call_id', 'capture_unknown')
        const exchange = flags.request === undefined ? found.client : found.requests[Number(flags.request) - 1]
        if (!exchange) throw invalidInput('request', 'capture_request_unknown', { max: found.requests.length })
        const variable = exchange === found.client ? TOKEN_VARIABLE : KEY_VARIABLE
        const command = curlCommand(exchange.request, variable, flags.powershell ? 'PowerShell' : 'POSIX')
        if (command === null) throw invalidInput('call_id', 'capture_not_whole')
        output.result({ command, variable }, () => command)
      }),
    )
}
