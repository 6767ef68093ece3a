// The tools whose settings can be imported, and where each keeps them. `readSource` reads any of these files.
import { join } from 'node:path'
import type { Environment } from '#main/models/key-variable.ts'
import type { ToolFormat } from '#shared/transfer.ts'

export interface Source {
  id: ToolFormat
  title: string
  /** `home` is the user's. The first file that exists is the one in use: the others are what it has replaced. */
  paths(home: string, env: Environment): string[]
}

const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name))

/** OpenCode reads these as one, and the first wins. */
export const OPENCODE_FILES = ['opencode.jsonc', 'opencode.json', 'config.json']

export const SOURCES: readonly Source[] = [
  {
    id: 'cc-switch',
    title: 'CC Switch',
    paths: (home) => within(join(home, '.cc-switch'), 'cc-switch.db', 'config.json'),
  },
  {
    id: 'claude-code-router',
    title: 'Claude Code Router',
    paths: (home, { APPDATA }) => [
      ...(APPDATA ? within(APPDATA, 'claude-code-router/config.sqlite', 'Claude Code Router/config.sqlite') : []),
      ...within(join(home, '.claude-code-router'), 'config.sqlite', 'config.json'),
    ],
  },
  {
    id: 'claude-code',
    title: 'Claude Code',
    paths: (home, env) => within(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json'),
  },
  {
    id: 'codex',
    title: 'Codex',
    paths: (home, env) => within(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
  },
  {
    id: 'opencode',
    title: 'OpenCode',
    paths: (home, env) => [
      ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
      ...within(join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'), ...OPENCODE_FILES),
    ],
  },
]
