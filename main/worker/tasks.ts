// The worker thread's entry point, and the table of all that it can do.
//
// To add a task, export `function name(input, context: TaskContext)` from a module that exports only tasks, and list
// the module here. `worker.run('module', 'name', input, { signal, onProgress })` then runs it, with its types.
// - Input and result are cloned, so they are plain data, and a Buffer arrives as a Uint8Array. Errors keep their codes.
// - `context.openStore()` gives a Store and a Vault. The vault shares the keychain's answers with the app's own.
// - The thread ends when it is idle, so a module's variables do not last from one task to the next.
// - Windows hear nothing from the thread: the caller announces what has changed.
import { serveTasks } from './serve-tasks.ts'

const TASKS = {
  backups: () => import('#main/backups/tasks.ts'),
  callLog: () => import('#main/store/call-log/tasks.ts'),
  capture: () => import('#main/gateway/capture/tasks.ts'),
  catalogue: () => import('#main/models/facts/tasks.ts'),
  export: () => import('#main/transfer/export-file.ts'),
  finder: () => import('#main/finder/tasks.ts'),
  import: () => import('#main/transfer/import-file.ts'),
  pdf: () => import('#main/client/pdf/tasks.ts'),
  responses: () => import('#main/store/responses/tasks.ts'),
  suiteFiles: () => import('#main/suites/format/tasks.ts'),
}

export type Tasks = typeof TASKS

serveTasks(TASKS)
