// Opens a store, or restores a backup over it, and is killed on the way: `node killed.ts HOME POINT [BACKUP]`.
// POINT is a pattern. The process dies before the first statement or file operation that matches it, or, where it
// starts with "after", just after.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import Sqlite, { type Database, type Statement } from 'better-sqlite3'
import { restore } from '#main/backups/tasks.ts'
import { openLog } from '#main/log/logger.ts'
import { openStore } from '#main/store/store.ts'

const [home = '', point = '', backup] = process.argv.slice(2)

function dieAt(step: string): void {
  if (new RegExp(point, 's').test(step)) process.kill(process.pid, 'SIGKILL')
}

function watch(owner: object, method: string, describe: (self: never, args: unknown[]) => string): void {
  const original = Reflect.get(owner, method)
  Reflect.set(owner, method, function (this: object, ...args: unknown[]) {
    const step = describe(this as never, args)
      .replaceAll(home, 'HOME')
      .replaceAll('\\', '/')
    dieAt(step)
    const result = Reflect.apply(original, this, args)
    dieAt(`after ${step}`)
    return result
  })
}

watch(Sqlite.prototype, 'exec', ({ name }: Database, [sql]) => `${name}: ${String(sql)}`)
const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
watch(statements, 'run', ({ database, source }: Statement) => `${database.name}: ${source}`)
watch(fs, 'renameSync', (_, [, to]) => `rename to ${String(to)}`)
watch(fs.promises, 'rm', (_, [path]) => `remove ${String(path)}`)
syncBuiltinESMExports()

const log = openLog(home)
if (backup) {
  const context = { platform: { version: '0', home, env: process.env }, log, signal: new AbortController().signal }
  await restore({ path: backup }, context as never)
} else {
  await (await openStore(home, log)).close()
}
process.stdout.write('finished')
