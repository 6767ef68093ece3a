import { randomBytes } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Scratch extends AsyncDisposable {
  home: string
  /** Keeps Modelbay away from the user's data folder and keychain. */
  env: { MODELBAY_HOME: string; MODELBAY_MASTER_KEY: string }
  remove(): Promise<void>
}

export async function makeScratch(): Promise<Scratch> {
  const home = await mkdtemp(join(tmpdir(), 'modelbay-test-'))
  const env = { MODELBAY_HOME: home, MODELBAY_MASTER_KEY: randomBytes(32).toString('base64') }
  const remove = (): Promise<void> => rm(home, { recursive: true, force: true, maxRetries: 3 })
  return { home, env, remove, [Symbol.asyncDispose]: remove }
}
