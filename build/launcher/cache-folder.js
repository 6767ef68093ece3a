import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'

/** The account's own home, so that a run with a scratch `HOME` does not fetch Node again. */
function accountHome() {
  try {
    return userInfo().homedir
  } catch {
    return homedir() // A container may run as a user id that has no account.
  }
}

/** @param {string} name */
export function cacheFolder(name) {
  const caches = process.env.XDG_CACHE_HOME || join(accountHome(), '.cache')
  return join(caches, 'modelbay', name)
}
