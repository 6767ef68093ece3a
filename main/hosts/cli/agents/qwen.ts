import { writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { AGENTS, qwenSettings, type Setting, TOKEN_VARIABLE } from '#shared/agents.ts'
import type { OverrideSettings } from './environment.ts'
import { readSettings, section, setIn } from './read-settings.ts'

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/QwenCode',
  win32: String.raw`C:\ProgramData\qwen-code`,
}

/** Settings that name a model for one kind of work. Left empty, the main model does it, or nothing does. */
const SIDE_MODELS = ['advisorModel', 'compactionModel', 'imageModel', 'modelFallbacks', 'visionModel', 'voiceModel']

/**
 * Qwen Code's system settings beat the user's and the project's. So it gets a copy of them, which keeps an
 * administrator's rules, and in which the gateway is the only provider with any models.
 */
export const overrideQwen: OverrideSettings = async (target, { platform: { env }, folder }) => {
  const systemFile =
    env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDERS[process.platform] ?? '/etc/qwen-code', 'settings.json')
  const defaultsFile = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(systemFile), 'system-defaults.json')
  const userFiles = AGENTS.qwen.settings.flatMap((file) => file.paths(homedir(), env))
  const system = await readSettings(systemFile)
  const others = await Promise.all([defaultsFile, ...userFiles, resolve('.qwen/settings.json')].map(readSettings))
  const providers = [system, ...others].flatMap(({ modelProviders }) => Object.keys(section(modelProviders)))

  const changes: Setting[] = [
    ...providers.map((id): Setting => [['modelProviders', id], []]),
    ...SIDE_MODELS.map((key): Setting => [[key], '']),
    ...qwenSettings(target),
  ]
  const copy = join(folder, 'settings.json')
  await writeFile(copy, JSON.stringify(changes.reduce((settings, change) => setIn(settings, ...change), system)))
  return {
    env: {
      [TOKEN_VARIABLE]: target.token,
      QWEN_CODE_SYSTEM_SETTINGS_PATH: copy,
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaultsFile,
    },
    args: [],
  }
}
