import { Argument, type Command } from 'commander'
import { AGENT_IDS, type AgentId } from '#shared/agent-ids.ts'
import { parsePort } from '../arguments.ts'
import type { Run } from '../session.ts'

export interface ConnectFlags {
  dryRun?: boolean
  yes?: boolean
  gatewayPort?: number
}

const load = (): Promise<typeof import('../connect-agent.ts')> => import('../connect-agent.ts')

function withPreview(command: Command): Command {
  return command
    .option('--dry-run', 'show the change, and make none')
    .option('-y, --yes', 'do not ask first; without a terminal, nothing is asked')
}

export function connectCommands(program: Command, run: Run): void {
  withPreview(program.command('connect'))
    .description("point a coding agent's own settings at the gateway; without one, list what is connected")
    .addArgument(new Argument('[agent]', 'the agent').choices(AGENT_IDS))
    .option('--gateway-port <number>', 'move the gateway to this port, for good', parsePort)
    .action((agent: AgentId | undefined, flags: ConnectFlags) =>
      run(async (session) => (agent ? (await load()).connect(session, agent, flags) : (await load()).list(session))),
    )

  withPreview(program.command('disconnect'))
    .description("put an agent's settings back, and revoke its token")
    .addArgument(new Argument('<agent>', 'the agent').choices(AGENT_IDS))
    .action((agent: AgentId, flags: ConnectFlags) =>
      run(async (session) => (await load()).disconnect(session, agent, flags)),
    )
}
