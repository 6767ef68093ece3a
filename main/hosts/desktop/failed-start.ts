import { app as electron, dialog } from 'electron'
import { Backups } from '#main/backups/backups.ts'
import type { Platform } from '#main/platform.ts'
import { asModelbayError, type ErrorInfo, ModelbayError } from '#shared/errors.ts'
import { choosePath } from './choose-path.ts'
import { executablePath } from './executable.ts'
import { fill, wordFailure, wordsIn } from './words.ts'
import { joinSentences } from '#shared/sentences.ts'

/** Gives the label that was chosen. The last button is also what Escape chooses. */
async function ask(text: { message: string; detail: string }, buttons: string[]): Promise<string | undefined> {
  const cancelId = buttons.length - 1
  const { response } = await dialog.showMessageBox({ ...text, type: 'warning', buttons, cancelId, noLink: true })
  return buttons[response]
}

const isLocked = (thrown: unknown): boolean => asModelbayError(thrown).code === 'BACKUP_LOCKED'

/** The newest backup that this version can open, or that is encrypted. The latest may have the store's own fault. */
async function latestUsable(backups: Backups): Promise<string | null> {
  for (const { path } of await backups.list()) {
    if (await backups.inspect({ path }).catch(isLocked)) return path
  }
  return null
}

async function restoreIfConfirmed(backups: Backups, path: string): Promise<boolean> {
  const words = wordsIn('system')
  const { confirm, outline, restore, restoreWithoutKeys, cancel } = words.recovery
  const { models, keys } = await backups.inspect({ path }).catch((thrown: unknown) => {
    // The system's dialogs have no field to type a passphrase in.
    throw isLocked(thrown)
      ? new ModelbayError('BACKUP_LOCKED', { reason: 'backup_needs_terminal', params: { path } })
      : thrown
  })
  const without_keys = keys !== 'here'
  const text = { message: confirm, detail: joinSentences(fill(outline, { path, models }), words.keys[keys]) }
  if ((await ask(text, [without_keys ? restoreWithoutKeys : restore, cancel])) === cancel) return false
  await backups.restore({ path, without_keys })
  return true
}

function showFailure(thrown: unknown): void {
  const { message, detail } = wordFailure(asModelbayError(thrown).toJSON())
  dialog.showErrorBox(message, detail)
}

/** Asks until a backup has been restored, which gives true, or the user quits. */
async function offerBackups(backups: Backups, error: ErrorInfo): Promise<boolean> {
  const { latest, choose, quit } = wordsIn('system').recovery
  const usable = await latestUsable(backups)
  for (;;) {
    const choice = await ask(wordFailure(error), usable ? [latest, choose, quit] : [choose, quit])
    if (choice === quit) return false
    const path = choice === latest ? usable : await choosePath('open')
    if (path && (await restoreIfConfirmed(backups, path).catch(showFailure))) return true
  }
}

export async function reportFailedStart(platform: Platform, thrown: unknown): Promise<void> {
  await electron.whenReady()
  const error = asModelbayError(thrown).toJSON()
  const isRestorable = error.code === 'STORE_TOO_NEW' || error.code === 'STORE_UNREADABLE'
  if (!isRestorable) showFailure(thrown)
  const restored = isRestorable && (await offerBackups(new Backups(platform), error).catch(showFailure))
  if (restored) electron.relaunch({ execPath: executablePath(), args: process.argv.slice(1) })
  electron.exit(restored ? 0 : 1)
}
