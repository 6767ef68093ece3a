// What an agent's row in the table of agents means for connecting it.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Platform } from '#main/platform.ts'
import { type AgentId, AGENTS, type Setting } from '#shared/agents.ts'
import type { TokenSettings } from '#shared/gateway.ts'
import type { Capacity } from '#shared/model-capacity.ts'
import { ROLE_NAMES } from '#shared/roles.ts'
import type { SettingsFile } from './settings-text.ts'

export function settingsFor(
  agent: AgentId,
  env: Platform['env'],
  { port, ...access }: Capacity & { port: number; token: string },
): (SettingsFile & { values: Setting[] })[] {
  const home = (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir()
  const target = { url: `http://127.0.0.1:${port}`, model: ROLE_NAMES.main, ...access }
  return AGENTS[agent].settings.map((file) => {
    const paths = file.paths(home, env)
    const path = resolve(paths.find((each) => existsSync(each)) ?? paths[0] ?? '')
    return { path, format: file.format, values: file.values(target) }
  })
}

export function tokenSettingsFor(agent: AgentId): TokenSettings {
  const { helper_names, vendor_names } = AGENTS[agent]
  return {
    fallback: ROLE_NAMES.main,
    maps: [
      ...helper_names.map((pattern) => ({ pattern, target: ROLE_NAMES.fast })),
      ...vendor_names.map((pattern) => ({ pattern, target: ROLE_NAMES.main })),
    ],
  }
}
