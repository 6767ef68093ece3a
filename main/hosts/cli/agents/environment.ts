import type { Platform } from '#main/platform.ts'
import type { AgentTarget } from '#shared/agents.ts'
import { PRESETS } from '#main/models/presets.ts'

export type Environment = Record<string, string>

/** Credentials that the agent has no need of, and switches that would send it to a vendor. */
const WITHHELD = [
  /^(ANTHROPIC|OPENAI|AZURE_OPENAI)_/,
  /^(CODEX|GEMINI|GOOGLE)_(API_KEY|ACCESS_TOKEN)/,
  /^CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY)$|OAUTH_)/,
  /^GOOGLE_(GENAI_USE_|VERTEX_BASE_URL$|CLOUD_ACCESS_TOKEN$)/,
  /^MODELBAY_MASTER_KEY$/,
]

const VENDOR_KEYS = new Set(PRESETS.map(({ key_variable }) => key_variable))

const LOOPBACK = ['127.0.0.1', 'localhost', '::1']

/** What an agent inherits. Names are compared in upper case, as Windows does. */
export function inheritedEnvironment(env: Platform['env']): Environment & { NO_PROXY: string } {
  const kept: Environment = {}
  const direct: string[] = []
  for (const [name, value = ''] of Object.entries(env)) {
    const upper = name.toUpperCase()
    if (upper === 'NO_PROXY') direct.push(...value.split(/[\s,]+/).filter(Boolean))
    else if (!VENDOR_KEYS.has(upper) && !WITHHELD.some((pattern) => pattern.test(upper))) kept[name] = value
  }
  // Most clients understand `*` only when it stands alone.
  const NO_PROXY = direct.includes('*') ? '*' : [...new Set([...direct, ...LOOPBACK])].join(',')
  return { ...kept, NO_PROXY, no_proxy: NO_PROXY }
}

export interface AgentContext {
  platform: Platform
  /** An empty private folder, which lasts as long as the agent runs. */
  folder: string
}

export interface Overrides {
  env?: Environment
  args?: string[]
}

/** Gives the variables or arguments that override an agent's own settings. They replace those of its row in `AGENTS`. */
export type OverrideSettings = (target: AgentTarget, context: AgentContext) => Promise<Overrides>
