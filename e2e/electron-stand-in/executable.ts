// The packaged executable, on the stand-in. It ends when the app exits, and tells its parent what was recorded.
import * as electron from './electron.ts'
import { startDesktop } from './index.ts'

Object.assign(electron.answers, JSON.parse(process.env.STAND_IN_ANSWERS ?? '{}'))
electron.app.once('quit', (_, status: number) => process.send!(electron.record, () => process.exit(status)))
electron.app.once('browser-window-created', (_, window: electron.BrowserWindow) => {
  window.once('ready-to-show', () => setImmediate(() => electron.app.quit()))
})
startDesktop(process.argv.slice(2))
