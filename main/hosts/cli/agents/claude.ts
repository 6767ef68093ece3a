import type { Platform } from '#main/platform.ts'
import { AGENTS, TOKEN_VARIABLE } from '#shared/agents.ts'
import type { Capacity } from '#shared/model-capacity.ts'
import { inheritedEnvironment, type OverrideSettings } from './environment.ts'

const BLANKED = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_CUSTOM_HEADERS',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
]

/**
 * Claude Code's `env` setting beats its environment, and `--settings` beats both. The token may not be an argument, so
 * the user's credentials are blanked there, and a key helper reads ours from a variable.
 */
export const overrideClaude: OverrideSettings = async (target, { platform }) => {
  const { NO_PROXY } = inheritedEnvironment(platform.env)
  const blanks = Object.fromEntries(BLANKED.map((name) => [name, '']))
  const settings = {
    env: { ...AGENTS.claude.env(target), ...blanks, NO_PROXY, no_proxy: NO_PROXY },
    apiKeyHelper: process.platform === 'win32' ? `echo %${TOKEN_VARIABLE}%` : `echo "$${TOKEN_VARIABLE}"`,
  }
  return { env: { [TOKEN_VARIABLE]: target.token }, args: ['--settings', JSON.stringify(settings)] }
}

/** Leaves out the limits that the user has set in Claude Code's own variables. */
export function unlessSetForClaude({ context_window, max_output }: Capacity, env: Platform['env']): Capacity {
  return {
    context_window: env.CLAUDE_CODE_MAX_CONTEXT_TOKENS ? undefined : context_window,
    max_output: env.CLAUDE_CODE_MAX_OUTPUT_TOKENS ? undefined : max_output,
  }
}
