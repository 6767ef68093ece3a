import { AGENTS, CLAUDE_RIVAL_VARIABLES, TOKEN_VARIABLE } from '#shared/agents.ts'
import { inheritedEnvironment, type OverrideSettings } from './environment.ts'

const BLANKED = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', ...CLAUDE_RIVAL_VARIABLES]

/**
 * Claude Code's `env` setting beats its environment, and `--settings` beats both. Other users can read arguments, so the
 * token stays out of `--settings`: it blanks the user's credentials, and a key helper reads ours from a variable.
 */
export const overrideClaude: OverrideSettings = async (target, { platform }) => {
  const { NO_PROXY } = inheritedEnvironment(platform.env)
  const env = AGENTS.claude.env(target)
  const blanks = Object.fromEntries(BLANKED.map((name) => [name, '']))
  const settings = {
    env: { ...env, ...blanks, NO_PROXY, no_proxy: NO_PROXY },
    apiKeyHelper: process.platform === 'win32' ? `echo %${TOKEN_VARIABLE}%` : `echo "$${TOKEN_VARIABLE}"`,
  }
  return { env: { ...env, [TOKEN_VARIABLE]: target.token }, args: ['--settings', JSON.stringify(settings)] }
}
