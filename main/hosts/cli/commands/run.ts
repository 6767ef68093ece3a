import { Argument, type Command } from 'commander'
import { AGENT_IDS, type AgentId } from '#shared/agents.ts'
import { parseTokenCount } from '../arguments.ts'
import type { Run } from '../session.ts'

export function runCommand(program: Command, run: Run): void {
  program
    .command('run')
    .description('start a coding agent on one of your models')
    .addArgument(new Argument('<agent>', 'the agent').choices(AGENT_IDS))
    .argument('[args...]', "the agent's own arguments, after --")
    .option('-m, --model <name>', 'the model or route, instead of the default')
    .option('--context-window <tokens>', "the model's context window, to tell the agent", parseTokenCount)
    .action((id: AgentId, args: string[], { model, contextWindow }: { model?: string; contextWindow?: number }) =>
      run(async (session) => {
        const { runAgent } = await import('../agents/run-agent.ts')
        return runAgent(session, { id, model, context_window: contextWindow, args })
      }),
    )
}
