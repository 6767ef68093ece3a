// The call log's task for the worker thread.
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import { CallLogFile } from './file.ts'
import { type Operation, perform } from './operations.ts'

/** Stays open until the thread ends, since the last connection to close rewrites the file. */
let file: CallLogFile | undefined

export function run(operation: Operation, { platform, log, signal }: TaskContext): Promise<unknown> {
  return perform((file ??= new CallLogFile(platform.home, log)), operation, signal)
}
