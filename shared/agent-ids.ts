/** Each agent's command. Apart from their table, which the command line loads only to run or connect one. */
export const AGENT_IDS = ['claude', 'codex', 'gemini', 'opencode', 'qwen'] as const

export type AgentId = (typeof AGENT_IDS)[number]
