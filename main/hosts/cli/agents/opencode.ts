import { AGENTS, OPENCODE_AGENTS } from '#shared/agents.ts'
import type { OverrideSettings } from './environment.ts'
import { parseSettings, setIn } from './read-settings.ts'

const VARIABLE = 'OPENCODE_CONFIG_CONTENT'

/** The configuration in OpenCode's variable beats its files. What the user has put there, such as permissions, is kept. */
export const overrideOpenCode: OverrideSettings = async (target, { platform }) => {
  const env = AGENTS.opencode.env(target)
  const read = (text: string | undefined): ReturnType<typeof parseSettings> => parseSettings(text || '{}', VARIABLE)
  let config = { ...(await read(platform.env[VARIABLE])), ...(await read(env[VARIABLE])) }
  for (const [name, key] of Object.entries(OPENCODE_AGENTS))
    config = setIn(config, ['agent', name, 'model'], config[key])
  return { env: { ...env, [VARIABLE]: JSON.stringify(config) } }
}
