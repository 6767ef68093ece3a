// The packaged executable, on the stand-in. It ends when the app exits, and tells its parent what was recorded.
// It keeps the rules that Electron has on Windows alone on every system, so that any machine's tests meet them.
import { Readable } from 'node:stream'
import * as electron from './electron.ts'
import { startDesktop } from './index.ts'

const args = process.argv.slice(2)

// No argument may follow one that looks like a URL, unless `--` has come first (shell/app/command_line_args.cc).
const checked = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
if (checked.slice(0, -1).some((arg) => /^[a-z][^\s:]+:/i.test(arg))) process.exit(-1)

// `process.stdin` is an empty stream, whatever descriptor 0 holds (lib/common/init.ts).
Object.defineProperty(process, 'stdin', { value: Readable.from([]), configurable: false })

Object.assign(electron.answers, JSON.parse(process.env.STAND_IN_ANSWERS ?? '{}'))
electron.app.once('quit', (_, status: number) => {
  if (process.send) process.send(electron.record, () => process.exit(status))
  else process.exit(status)
})
electron.app.once('browser-window-created', (_, window: electron.BrowserWindow) => {
  window.once('show', () => setImmediate(() => electron.app.quit()))
})
// Node would refuse Chromium's switches, so a restart is recorded and this process carries on in its place.
Object.assign(process, { execve: (_: string, argv: string[]) => void (electron.record.restartedWith = argv) })
startDesktop(args)
