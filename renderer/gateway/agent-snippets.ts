import { type AgentId, AGENTS, type AgentTarget } from '#shared/agents.ts'
import type { RouteView } from '#shared/fleet.ts'
import { type Capacity, capacityOf } from '#shared/model-capacity.ts'
import { DEFAULT_WORKSPACE, type ModelView } from '#shared/models.ts'
import type { Shell } from '#shared/shells.ts'

export function capacityNamed(name: string | undefined, models: ModelView[], routes: RouteView[]): Capacity {
  const members = routes.find((route) => route.name === name)?.members ?? [{ name }]
  return capacityOf(
    members.flatMap((member) => models.find((model) => model.in_service && model.name === member.name) ?? []),
  )
}

export function runSnippet(
  id: AgentId,
  { model, workspace }: { model: string; workspace: string },
  shell: Shell,
): string {
  const words = ['modelbay', 'run', id]
  if (model !== 'default') words.push('-m', model)
  if (workspace !== DEFAULT_WORKSPACE) words.push('--workspace', workspace)
  return words.map(shell.word).join(' ')
}

export function manualSnippet(id: AgentId, target: AgentTarget, shell: Shell): string {
  const agent = AGENTS[id]
  const variables = Object.entries(agent.env(target)).map(([name, value]) => shell.setVariable(name, value))
  // Each option begins a line.
  const args = agent.args(target).map((arg) => (arg.startsWith('-') ? shell.continued : ' ') + shell.word(arg))
  return [...variables, id + args.join('')].join('\n')
}
