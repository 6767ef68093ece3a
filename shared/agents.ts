// How each coding agent is pointed at a gateway: for `modelbay run`, and for the snippets on the Gateway page.
import { geminiCliModelName } from './gemini-model-name.ts'
import type { Capacity } from './model-capacity.ts'

export interface AgentTarget extends Capacity {
  /** The gateway's bare origin. */
  url: string
  token: string
  /** A model's or a route's name. */
  model: string
}

export interface Agent {
  title: string
  npm_package: string
  env(target: AgentTarget): Record<string, string>
  /** Never the token, since every user of a computer can read arguments. */
  args(target: AgentTarget): string[]
}

export const TOKEN_VARIABLE = 'MODELBAY_TOKEN'

/** Gemini CLI takes this only from `.gemini/settings.json`, as `security.auth.selectedType`. */
export const GEMINI_AUTH_TYPE = 'gemini-api-key'

/** What Claude Code asks for, of a model that it does not know. */
const CLAUDE_USUAL_OUTPUT = 32_000

/**
 * Claude Code asks for its whole limit every time, and many servers count that against the window. So a limit that is
 * nearly the window itself, as open models have, must not be passed on as it is.
 */
function claudeOutputLimit(max_output: number, context_window = 0): number {
  return Math.min(max_output, Math.max(CLAUDE_USUAL_OUTPUT, Math.floor(context_window / 3)))
}

/** By the name of each one's command. */
export const AGENTS = {
  claude: {
    title: 'Claude Code',
    npm_package: '@anthropic-ai/claude-code',
    env: ({ url, token, model, context_window, max_output }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: token,
      ANTHROPIC_MODEL: model,
      // This line of its system prompt varies, which defeats prefix caches.
      CLAUDE_CODE_ATTRIBUTION_HEADER: 'false',
      ...(context_window && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(context_window) }),
      ...(max_output && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(claudeOutputLimit(max_output, context_window)) }),
    }),
    args: () => [],
  },
  codex: {
    title: 'Codex',
    npm_package: '@openai/codex',
    env: ({ token }) => ({ [TOKEN_VARIABLE]: token }),
    args: ({ url, model, context_window }) =>
      Object.entries({
        model,
        model_provider: 'modelbay',
        'model_providers.modelbay.name': 'Modelbay',
        'model_providers.modelbay.base_url': `${url}/v1`,
        'model_providers.modelbay.wire_api': 'responses',
        'model_providers.modelbay.env_key': TOKEN_VARIABLE,
        ...(context_window && { model_context_window: context_window }),
        // The values are TOML, which spells these strings and numbers as JSON does.
      }).flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]),
  },
  gemini: {
    title: 'Gemini CLI',
    npm_package: '@google/gemini-cli',
    env: ({ url, token, model }) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: token,
      GEMINI_MODEL: geminiCliModelName(model),
    }),
    args: () => [],
  },
} satisfies Record<string, Agent>

export type AgentId = keyof typeof AGENTS

export const AGENT_IDS = Object.keys(AGENTS) as AgentId[]
