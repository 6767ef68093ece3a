import wording from '#locales/en/connections.json' with { type: 'json' }
import { type AgentId, AGENTS } from '#shared/agents.ts'
import type { ConnectionChange, ConnectionView, FileChange } from '#shared/connections.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ConnectFlags } from './commands/connect.ts'
import { confirm } from './read-input.ts'
import type { Session } from './session.ts'
import { table } from './table.ts'

const NEEDS_MODELBAY = `The agent can reach your models only while Modelbay runs: keep the app open, or run \`modelbay serve\`.
The desktop app can start at login. Turn that on from its Gateway page.`

export async function list({ app, output }: Session): Promise<void> {
  const connections = await (await app.connections()).list()
  const { enabled } = await app.gateway.state()
  const row = ({ agent, connected, workspace, token, problem, files }: ConnectionView): string[] => [
    agent,
    problem ? 'needs attention' : connected ? 'connected' : 'not connected',
    workspace ?? '',
    token ?? '',
    files.join(', '),
  ]
  output.result(connections, () =>
    [
      table([['AGENT', 'STATE', 'WORKSPACE', 'TOKEN', 'FILES'], ...connections.map(row)]),
      ...connections.flatMap(({ agent, problem }) => (problem ? `${agent}: ${wording.problem[problem]}` : [])),
      ...(!enabled && connections.some(({ connected }) => connected)
        ? ['The gateway is off. Connecting again turns it on.']
        : []),
    ].join('\n'),
  )
}

export async function connect(session: Session, agent: AgentId, flags: ConnectFlags): Promise<void> {
  const connections = await session.app.connections()
  const request = { workspace: session.workspace, agent, port: flags.gatewayPort }
  const done = [
    `${AGENTS[agent].title} is connected from its next start. \`modelbay disconnect ${agent}\` undoes this.`,
    ...(agent === 'gemini' ? [wording.geminiNote] : []),
    NEEDS_MODELBAY,
  ].join('\n')
  await previewThenApply(session, flags, (revision) => connections.connect({ ...request, revision }), done)
}

export async function disconnect(session: Session, agent: AgentId, flags: ConnectFlags): Promise<void> {
  const connections = await session.app.connections()
  const done = `${AGENTS[agent].title} is disconnected.`
  await previewThenApply(session, flags, (revision) => connections.disconnect({ agent, revision }), done)
}

async function previewThenApply(
  { output, signal }: Session,
  { dryRun, yes }: ConnectFlags,
  change: (revision?: string) => Promise<ConnectionChange>,
  done: string,
): Promise<void> {
  const { revision, ...preview } = await change()
  const asks = !dryRun && !yes && process.stdin.isTTY && process.stderr.isTTY
  // The question goes to the terminal, so what it is about must too.
  if (asks) output.remark(describe(preview))
  else output.text(`${describe(preview)}\n`)
  if (dryRun) return output.result({ ...preview, applied: false }, () => 'Nothing was changed.')
  if (signal.aborted || (asks && !(await confirm('Go ahead?', signal)))) throw new ModelbayError('MODEL_CANCELLED')
  await change(revision)
  output.result({ ...preview, applied: true }, () => done)
}

function describe(change: Omit<ConnectionChange, 'revision'>): string {
  const { files, kept, is_original_lost, new_token, revoked_token, turns_gateway_on, moves_gateway_to } = change
  return [
    ...files.flatMap(describeFile),
    files.length === 0 && wording.change.none,
    kept.length > 0 && `Keeps what you have changed since: ${kept.join(', ')}.`,
    is_original_lost && wording.change.originalLost,
    new_token && `Creates the access token ${new_token}.`,
    revoked_token && `Revokes the access token ${revoked_token}.`,
    turns_gateway_on && wording.change.gatewayOn,
    moves_gateway_to && `Moves the gateway to port ${moves_gateway_to}.`,
  ]
    .filter(Boolean)
    .join('\n')
}

function describeFile({ path, action, keys, is_exposed }: FileChange): string[] {
  return [
    `${wording.action[action]} ${path}`,
    ...keys.flatMap(({ key, before, after }) => [
      ...(before === null ? [] : [`  - ${key} = ${before}`]),
      ...(after === null ? [] : [`  + ${key} = ${after}`]),
    ]),
    ...(is_exposed ? [`  ${wording.change.exposed}`] : []),
  ]
}
