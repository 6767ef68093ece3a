import { existsSync } from 'node:fs'
import { copyFile, mkdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { GEMINI_AUTH_TYPE } from '#shared/agents.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { readJsonText } from '#shared/json-text.ts'
import type { OverrideSettings } from './environment.ts'

const COPIED_FILES = ['GEMINI.md', 'trustedFolders.json', 'keybindings.json', 'mcp-server-enablement.json']
const LINKED_FOLDERS = ['agents', 'commands', 'extensions', 'policies', 'skills']

// Gemini CLI cannot be told a context window. It assumes this one, and compresses a chat at a share of it.
const ASSUMED_WINDOW = 1_048_576
const USUAL_SHARE = 0.5

/** Gemini CLI takes its auth type only from a settings file, so it gets a home that mirrors the user's but for that. */
export const overrideGemini: OverrideSettings = async ({ context_window }, { platform, folder }) => {
  await refuseIfProjectOverrules()
  const theirs = resolve(platform.env.GEMINI_CLI_HOME || homedir(), '.gemini')
  const ours = join(folder, '.gemini')
  await mkdir(ours)

  const settings = await readSettings(theirs)
  settings.security = { ...section(settings.security), auth: { selectedType: GEMINI_AUTH_TYPE } }
  if (context_window) {
    const model = section(settings.model)
    const share = typeof model.compressionThreshold === 'number' ? model.compressionThreshold : USUAL_SHARE
    settings.model = { ...model, compressionThreshold: (share * context_window) / ASSUMED_WINDOW }
  }
  await writeFile(join(ours, 'settings.json'), JSON.stringify(settings))

  const exists = (name: string): boolean => existsSync(join(theirs, name))
  for (const name of COPIED_FILES.filter(exists)) await copyFile(join(theirs, name), join(ours, name))
  for (const name of LINKED_FOLDERS.filter(exists)) await symlink(join(theirs, name), join(ours, name), 'junction')

  // Its chats outlive the run, so that they can be resumed.
  const chats = resolve(platform.home, 'gemini-chats')
  await mkdir(chats, { recursive: true, mode: 0o700 })
  await symlink(chats, join(ours, 'tmp'), 'junction')
  return { env: { GEMINI_CLI_HOME: folder } }
}

async function refuseIfProjectOverrules(): Promise<void> {
  const { security } = await readSettings(resolve('.gemini'))
  const { selectedType = GEMINI_AUTH_TYPE } = section(section(security).auth)
  if (selectedType !== GEMINI_AUTH_TYPE) throw new ModelbayError('INPUT_INVALID', { reason: 'agent_project_auth' })
}

async function readSettings(folder: string): Promise<JsonObject> {
  const path = join(folder, 'settings.json')
  if (!existsSync(path)) return {}
  const settings = await readFile(path, 'utf8')
    .then((text) => readJsonText(text, 'settings'))
    .catch(() => undefined)
  if (isObject(settings)) return settings
  throw new ModelbayError('INPUT_INVALID', { reason: 'agent_settings_unreadable', params: { path } })
}

function section(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}
