// A worker thread's entry point, with tasks that misbehave.
import { once } from 'node:events'
import { ModelbayError } from '#shared/errors.ts'
import { serveTasks, type TaskContext } from '../serve-tasks.ts'

const tasks = {
  double: (n: number) => 2 * n,
  refuse() {
    const cause = Object.assign(new Error('No room'), { code: 'ENOSPC' })
    throw new ModelbayError('STORE_WRITE_FAILED', { reason: 'disk_full' }, { cause })
  },
  spin(_: null, { onProgress, throwIfCancelled }: TaskContext) {
    for (onProgress({ done: 1, total: 2 }); ;) throwIfCancelled()
  },
  async wait(_: null, { onProgress, signal }: TaskContext) {
    onProgress({ done: 1, total: 2 })
    await once(signal, 'abort')
    return 'finished anyway'
  },
  crash: () =>
    new Promise(() =>
      setImmediate(() => {
        throw new RangeError('Nobody catches this')
      }),
    ),
  open: async (sealed: string, { openStore }: TaskContext) => (await openStore()).vault.openText(sealed),
}

serveTasks({ test: async () => tasks })
