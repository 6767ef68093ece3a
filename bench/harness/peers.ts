import { execSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'modelbay-bench')

const MANIFESTS = {
  ai: {
    dependencies: {
      ai: '7.1.21',
      '@ai-sdk/anthropic': '4.0.129',
      '@ai-sdk/google': '4.0.137',
      '@ai-sdk/openai': '4.0.145',
    },
  },
  llms: { dependencies: { '@musistudio/llms': '1.0.53' } },
  // Portkey's streams fail on later versions of its server.
  portkey: { dependencies: { '@portkey-ai/gateway': '1.15.2' }, overrides: { '@hono/node-server': '1.13.8' } },
}

/** Gives the folder, outside the project, that holds a peer's packages, and installs them the first time. */
export function installPeer(name: keyof typeof MANIFESTS): string {
  const manifest = JSON.stringify(MANIFESTS[name])
  const folder = join(CACHE, `${name}-${createHash('sha256').update(manifest).digest('hex').slice(0, 8)}`)
  const finished = join(folder, 'installed')
  if (!existsSync(finished)) {
    console.error(`Installing ${name} into ${folder}`)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'package.json'), manifest)
    execSync('npm install --prefix . --ignore-scripts --no-audit --no-fund', { cwd: folder, stdio: 'pipe' })
    writeFileSync(finished, '')
  }
  return folder
}
