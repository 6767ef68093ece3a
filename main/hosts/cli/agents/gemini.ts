import { existsSync } from 'node:fs'
import { mkdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { AGENTS, GEMINI_AUTH_TYPE } from '#shared/agents.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { OverrideSettings } from './environment.ts'
import { readSettings, section } from './read-settings.ts'

const COPIED_FILES = ['GEMINI.md', 'trustedFolders.json', 'keybindings.json', 'mcp-server-enablement.json']
const LINKED_FOLDERS = ['agents', 'commands', 'extensions', 'policies', 'skills']

// Gemini CLI cannot be told a context window. It assumes this one, and compresses a chat at a share of it.
const ASSUMED_WINDOW = 1_048_576
const USUAL_SHARE = 0.5

/**
 * Gemini CLI takes its auth type only from a settings file, so it gets a copy of the user's home with that changed. The
 * home is the same on every run, because its path is in a chat's first turn, and vendors bind reasoning to earlier turns.
 */
export const overrideGemini: OverrideSettings = async (target, { platform }) => {
  const { context_window } = target
  await refuseIfProjectOverrules()
  const theirs = resolve(platform.env.GEMINI_CLI_HOME || homedir(), '.gemini')
  const home = resolve(platform.home, 'gemini-home')
  const ours = join(home, '.gemini')
  await mkdir(ours, { recursive: true, mode: 0o700 })

  const settings = await readSettings(join(theirs, 'settings.json'))
  settings.security = { ...section(settings.security), auth: { selectedType: GEMINI_AUTH_TYPE } }
  if (context_window && context_window < ASSUMED_WINDOW) {
    const model = section(settings.model)
    const share = typeof model.compressionThreshold === 'number' ? model.compressionThreshold : USUAL_SHARE
    settings.model = { ...model, compressionThreshold: (share * context_window) / ASSUMED_WINDOW }
  }
  await replaceFile(join(ours, 'settings.json'), JSON.stringify(settings))

  const find = (name: string): string | undefined => (existsSync(join(theirs, name)) ? join(theirs, name) : undefined)
  for (const name of COPIED_FILES) {
    const original = find(name)
    await (original ? replaceFile(join(ours, name), await readFile(original)) : rm(join(ours, name), { force: true }))
  }
  for (const name of LINKED_FOLDERS) await link(join(ours, name), find(name))

  const chats = resolve(platform.home, 'gemini-chats')
  await mkdir(chats, { recursive: true, mode: 0o700 })
  await link(join(ours, 'tmp'), chats)
  return { env: { ...AGENTS.gemini.env(target), GEMINI_CLI_HOME: home } }
}

/** Atomic, since another run may be reading the file. */
async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  const draft = `${path}.${process.pid}`
  await writeFile(draft, content, { mode: 0o600 })
  await rename(draft, path)
}

/** Links `path` to `target`, or removes it if there is none. A correct link is not touched, since other runs use it. */
async function link(path: string, target: string | undefined): Promise<void> {
  const linked = await readlink(path).catch(() => undefined)
  if (target && linked && resolve(linked) === target) return
  await rm(path, { recursive: true, force: true })
  if (!target) return
  await symlink(target, path, 'junction').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error
  })
}

async function refuseIfProjectOverrules(): Promise<void> {
  const { security } = await readSettings(resolve('.gemini/settings.json'))
  const { selectedType = GEMINI_AUTH_TYPE } = section(section(security).auth)
  if (selectedType !== GEMINI_AUTH_TYPE) throw new ModelbayError('INPUT_INVALID', { reason: 'agent_project_auth' })
}
