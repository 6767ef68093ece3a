import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import { isatty } from 'node:tty'
import { spawn } from 'cross-spawn'
import { type Agent, type AgentId, AGENTS } from '#shared/agents.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Session } from '../session.ts'
import { overrideClaude, unlessSetForClaude } from './claude.ts'
import { describeCost } from './describe-cost.ts'
import { type Environment, inheritedEnvironment, type OverrideSettings } from './environment.ts'
import { overrideGemini } from './gemini.ts'

/** Codex needs none: its `-c` flags beat its settings. */
const OVERRIDES: Partial<Record<AgentId, OverrideSettings>> = { claude: overrideClaude, gemini: overrideGemini }

export interface AgentRun {
  id: AgentId
  model: string | undefined
  /** In place of the model's known window. */
  context_window: number | undefined
  /** Dollars, as typed. */
  budget: string | undefined
  args: string[]
}

/** Runs an agent against a gateway of its own, and gives its exit status. */
export async function runAgent(session: Session, run: AgentRun): Promise<number> {
  const { id, model, budget, args } = run
  const { app, platform, workspace, output } = session
  const agent: Agent = AGENTS[id]
  const gateway = await app.gateway.openFor({ name: `run:${id}`, workspace, model, budget })
  const folder = await mkdtemp(join(tmpdir(), 'modelbay-agent-'))
  try {
    app.followStore()
    const known = id === 'claude' ? unlessSetForClaude(gateway.capacity, platform.env) : gateway.capacity
    const context_window = run.context_window ?? known.context_window
    const target = { url: gateway.url, token: gateway.token, model: gateway.model, ...known, context_window }
    const more = await OVERRIDES[id]?.(target, { platform, folder })
    const env = { ...inheritedEnvironment(platform.env), ...agent.env(target), ...more?.env }
    return await attend(session, id, [...agent.args(target), ...(more?.args ?? []), ...args], env)
  } finally {
    await gateway.close()
    const { total } = gateway.account
    if (total.requests > 0) output.remark(describeCost(total, gateway.budget_usd))
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}

async function attend(session: Session, id: AgentId, args: string[], env: Environment): Promise<number> {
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
