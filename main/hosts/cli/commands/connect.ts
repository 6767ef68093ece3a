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
    .option('--dry-run', 'show what would change, and change nothing')
    .option('-y, --yes', 'do not ask for confirmation (it is asked only in a terminal)')
}

export function connectCommands(program: Command, run: Run): void {
  withPreview(program.command('connect'))
    .description('set up a coding agent to use the gateway; with no agent, list those that are connected')
    .addArgument(new Argument('[agent]', 'the agent').choices(AGENT_IDS))
    .option('--gateway-port <number>', 'change the gateway’s port, and save that setting', parsePort)
    .action((agent: AgentId | undefined, flags: ConnectFlags) =>
      run(async (session) => (agent ? (await load()).connect(session, agent, flags) : (await load()).list(session))),
    )

  withPreview(program.command('disconnect'))
    .description("restore an agent's settings, and revoke its access token")
    .addArgument(new Argument('<agent>', 'the agent').choices(AGENT_IDS))
    .action((agent: AgentId, flags: ConnectFlags) =>
      run(async (session) => (await load()).disconnect(session, agent, flags)),
    )
}
