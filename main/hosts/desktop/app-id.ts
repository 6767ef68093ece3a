import { app as electron } from 'electron'

/** The `appId` of electron-builder.yml, which the Windows installer puts on the app's shortcuts. */
const APP_ID = 'app.modelbay.desktop'

/** Windows finds a notification's app, and a window's pinned icon, by the id on its shortcut. */
export function setAppId(): void {
  if (process.platform === 'win32') electron.setAppUserModelId(APP_ID)
}
