import { Argument, type Command } from 'commander'
import { AGENT_IDS, type AgentId } from '#shared/agent-ids.ts'
import { parseTokenCount } from '../arguments.ts'
import type { Run } from '../session.ts'

interface RunFlags {
  model?: string
  fast?: string
  budget?: string
  contextWindow?: number
}

export function runCommand(program: Command, run: Run): void {
  program
    .command('run')
    .description('start a coding agent on one of your models')
    .addArgument(new Argument('<agent>', 'the agent').choices(AGENT_IDS))
    .argument('[args...]', "the agent's own arguments, after --")
    .option('-m, --model <name>', 'the model or route, instead of the default')
    .option('--fast <name>', "the model or route for the agent's background calls, instead of the fast model")
    .option('--budget <usd>', 'refuse its calls once they have cost this many US dollars')
    .option(
      '--context-window <tokens>',
      "the context window to tell the agent, instead of the model's own",
      parseTokenCount,
    )
    .action((id: AgentId, args: string[], { model, fast, budget, contextWindow }: RunFlags) =>
      run(async (session) => {
        const { runAgent } = await import('../agents/run-agent.ts')
        return runAgent(session, { id, model, fast, budget, context_window: contextWindow, args })
      }),
    )
}
