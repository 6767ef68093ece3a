/** Each agent's command. Kept out of agents.ts, which the command line loads only to run or connect an agent. */
export const AGENT_IDS = ['claude', 'codex', 'gemini', 'opencode', 'qwen'] as const

export type AgentId = (typeof AGENT_IDS)[number]
