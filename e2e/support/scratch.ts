import { randomBytes } from 'node:crypto'
import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Scratch extends AsyncDisposable {
  /** The data folder. */
  home: string
  /** Keeps Modelbay away from the user's data folder, keychain, home and local servers. */
  env: Record<'MODELBAY_HOME' | 'MODELBAY_MASTER_KEY' | 'MODELBAY_LOCAL_PORTS' | 'HOME' | 'USERPROFILE', string>
  remove(): Promise<void>
}

export async function makeScratch(): Promise<Scratch> {
  const home = await mkdtemp(join(tmpdir(), 'modelbay-test-'))
  const userHome = `${home}-user`
  await mkdir(userHome)
  const env = {
    MODELBAY_HOME: home,
    MODELBAY_MASTER_KEY: randomBytes(32).toString('base64'),
    MODELBAY_LOCAL_PORTS: 'none',
    HOME: userHome,
    USERPROFILE: userHome,
  }
  async function remove(): Promise<void> {
    for (const folder of [home, userHome]) await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
  return { home, env, remove, [Symbol.asyncDispose]: remove }
}
