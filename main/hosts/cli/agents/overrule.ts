import type { Platform } from '#main/platform.ts'
import type { AgentTarget } from '#shared/agents.ts'
import type { Environment } from './environment.ts'

export interface Surroundings {
  platform: Platform
  /** An empty private folder, which lasts as long as the agent runs. */
  folder: string
}

export interface Additions {
  env?: Environment
  args?: string[]
}

/** Gives what keeps an agent's own settings from sending it elsewhere, and leaves those settings as they are. */
export type Overrule = (target: AgentTarget, surroundings: Surroundings) => Promise<Additions>
