import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { cacheFolder } from './cache-folder.js'
import { findProgram, run } from './programs.js'

const PREFIX = cacheFolder('node-24')
const NODE = join(PREFIX, process.platform === 'win32' ? 'node.exe' : 'bin/node')

/**
 * Installs beside the prefix and then links to it, so that an interrupted or simultaneous run never finds half a Node.
 * @param {string} micromamba
 */
async function install(micromamba) {
  console.error(`Installing Node 24 from conda-forge into ${PREFIX}`)
  mkdirSync(dirname(PREFIX), { recursive: true })
  const folder = mkdtempSync(`${PREFIX}-`)
  const prefix = join(folder, 'env')
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24']
  const status = await run(micromamba, args, { stdio: ['ignore', 2, 2] })
  if (status !== 0 || existsSync(NODE)) return rmSync(folder, { recursive: true })
  rmSync(PREFIX, { force: true })
  symlinkSync(prefix, PREFIX, 'junction')
}

export async function restartOnNode24() {
  const micromamba = findProgram('micromamba')
  if (micromamba && !existsSync(NODE)) await install(micromamba)
  if (!existsSync(NODE)) {
    console.error(`Node ${process.version} is too old for this. Install Node 24: https://nodejs.org`)
    return 1
  }
  console.error(`Node ${process.version} is too old for Modelbay, so it runs on Node 24 from conda-forge.`)
  process.env.PATH = [dirname(NODE), process.env.PATH].join(delimiter)
  return run(NODE, process.argv.slice(1))
}
