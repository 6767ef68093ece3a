// The packaged executable, on the stand-in. It ends when the app exits, and tells its parent what was recorded.
import * as electron from './electron.ts'
import { startDesktop } from './index.ts'

Object.assign(electron.answers, JSON.parse(process.env.STAND_IN_ANSWERS ?? '{}'))
electron.app.once('quit', (_, status: number) => process.send!(electron.record, () => process.exit(status)))
electron.app.once('browser-window-created', (_, window: electron.BrowserWindow) => {
  window.once('ready-to-show', () => setImmediate(() => electron.app.quit()))
})
// Node would refuse Chromium's switches, so a restart is recorded and this process carries on in its place.
Object.assign(process, { execve: (_: string, argv: string[]) => void (electron.record.restartedWith = argv.slice(1)) })
startDesktop(process.argv.slice(2))
