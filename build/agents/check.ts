// Has real coding agents and frameworks work through the built gateway, against a scripted endpoint. Linux only.
// Usage: node build/agents/check.ts [--folder FOLDER] [PATTERN…], where a pattern is part of a scenario's line, such as `codex`
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { AGENTS } from '#shared/agents.ts'
import { FRAMEWORK_PACKAGES } from './carrying.ts'

const { values, positionals } = parseArgs({ options: { folder: { type: 'string' } }, allowPositionals: true })
const folder = resolve(values.folder ?? mkdtempSync(join(tmpdir(), 'modelbay-agents-')))

const wanted = [...Object.values(AGENTS).map(({ npm_package }) => npm_package), ...FRAMEWORK_PACKAGES]
const missing = wanted.filter((name) => !existsSync(join(folder, 'node_modules', name)))
if (missing.length > 0) {
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...missing], { stdio: 'inherit' })
}
console.log(`The agents are in ${folder}. Name it with --folder to use them again.`)

const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user']
const tasks = [process.execPath, join(import.meta.dirname, 'tasks.ts'), folder, positionals.join('|')]
const isolated = ['--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...tasks]
const { status, error } = spawnSync('unshare', isolated, { stdio: 'inherit' })
if (error) throw error
process.exitCode = status ?? 1
