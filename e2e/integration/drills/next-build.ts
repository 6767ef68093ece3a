// Starts as a build with two more migrations would: `node next-build.ts HOME [kill|fail STEP | wait]`.
// A step is each report of the backup's progress, and each statement that writes.
import { once } from 'node:events'
import Sqlite from 'better-sqlite3'
import { openLog } from '#main/log/logger.ts'
import { openStore } from '#main/store/store.ts'
import { type Migration, MIGRATIONS } from '#migrations/index.ts'
import { asModelbayError } from '#shared/errors.ts'

const [home = '', mode, fatalStep] = process.argv.slice(2)

const later = [
  // Larger than the page cache, so that an interrupted run leaves uncommitted pages in the journal.
  'PRAGMA cache_size = 20; CREATE TABLE drill (filler BLOB); INSERT INTO drill VALUES (zeroblob(4000000))',
  'CREATE INDEX ix_drill ON drill (length(filler))',
].map((up, index) => ({ version: MIGRATIONS.length + index + 1, name: 'drill', up }))
const migrations = MIGRATIONS as Migration[]
migrations.push(...later)

let steps = 0
function step(): void {
  if (++steps !== Number(fatalStep)) return
  if (mode === 'kill') process.kill(process.pid, 'SIGKILL')
  throw new Error('The drill failed this step')
}

function stepBefore(prototype: object, method: string): void {
  const original = Reflect.get(prototype, method)
  Reflect.set(prototype, method, function (this: object, ...args: unknown[]) {
    step()
    return Reflect.apply(original, this, args)
  })
}

stepBefore(Sqlite.prototype, 'exec')
stepBefore(Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1')), 'run')

if (mode === 'wait') {
  process.stderr.write('ready')
  await once(process.stdin.resume(), 'end')
}
try {
  const options = { onProgress: mode === 'kill' ? step : undefined }
  const store = await openStore(home, openLog(home), options)
  await store.close()
  process.stdout.write('opened')
} catch (error) {
  process.stdout.write(asModelbayError(error).code)
}
