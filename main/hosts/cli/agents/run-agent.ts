import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import { isatty } from 'node:tty'
import { spawn } from 'cross-spawn'
import { type Agent, type AgentId, AGENTS } from '#shared/agents.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Capacity } from '#shared/model-capacity.ts'
import type { Session } from '../session.ts'
import { overrideClaude } from './claude.ts'
import { describeCost } from './describe-cost.ts'
import { type Environment, inheritedEnvironment, type OverrideSettings } from './environment.ts'
import { overrideGemini } from './gemini.ts'
import { overrideOpenCode } from './opencode.ts'
import { overrideQwen } from './qwen.ts'

/** For the agents whose own settings would beat their row's variables and arguments. */
const OVERRIDES: Partial<Record<AgentId, OverrideSettings>> = {
  claude: overrideClaude,
  gemini: overrideGemini,
  opencode: overrideOpenCode,
  qwen: overrideQwen,
}

export interface AgentRun {
  id: AgentId
  model: string | undefined
  /** Answers the helper calls, in place of the fast role. */
  fast: string | undefined
  /** In place of the model's known window. */
  context_window: number | undefined
  /** Dollars, as typed. */
  budget: string | undefined
  args: string[]
}

/** Runs an agent against a gateway of its own, and gives its exit status. */
export async function runAgent(session: Session, run: AgentRun): Promise<number> {
  const { id, model, fast, budget } = run
  const { app, platform, workspace, output } = session
  const agent = AGENTS[id]
  const { helper_names, vendor_names } = agent
  const gateway = await app.gateway.openFor({
    name: `run:${id}`,
    workspace,
    model,
    fast,
    helper_names,
    vendor_names,
    budget,
  })
  const folder = await mkdtemp(join(tmpdir(), 'modelbay-agent-'))
  try {
    app.followStore()
    const known = unlessSetByUser(gateway.capacity, agent, platform.env)
    const context_window = run.context_window ?? known.context_window
    const target = { url: gateway.url, token: gateway.token, model: gateway.model, ...known, context_window }
    const { env = agent.env(target), args = agent.args(target) } =
      (await OVERRIDES[id]?.(target, { platform, folder })) ?? {}
    return await spawnAndWait(session, id, [...args, ...run.args], { ...inheritedEnvironment(platform.env), ...env })
  } finally {
    await gateway.close()
    const { total } = gateway.account
    if (total.requests > 0) output.remark(describeCost(total, gateway.budget_usd))
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}

function unlessSetByUser(capacity: Capacity, { limit_variables }: Agent, env: Partial<Environment>): Capacity {
  const known = (limit: keyof Capacity): number | undefined => {
    const variable = limit_variables?.[limit]
    return variable && env[variable] ? undefined : capacity[limit]
  }
  return { context_window: known('context_window'), max_output: known('max_output') }
}

async function spawnAndWait(session: Session, id: AgentId, args: string[], env: Environment): Promise<number> {
  if (session.signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
  const child = spawn(id, args, { env, stdio: 'inherit' })
  const takeSignalsBack = session.divertSignals((signal) => {
    // A terminal sends Ctrl-C to the agent too, which would take a second one to mean "quit".
    if (signal !== 'SIGINT' || !isatty(0)) child.kill(signal)
  })
  try {
    const [status, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals]
    return signal === null ? status : 128 + constants.signals[signal]
  } catch (cause) {
    const params = { command: id, npm_package: AGENTS[id].npm_package }
    throw new ModelbayError('INPUT_INVALID', { field: 'agent', reason: 'agent_missing', params }, { cause })
  } finally {
    takeSignalsBack()
  }
}
