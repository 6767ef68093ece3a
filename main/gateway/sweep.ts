import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { CAPTURES_FILE } from '#main/store/captures/types.ts'
import { RESPONSES_FILE } from '#main/store/responses/types.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import { asModelbayError } from '#shared/errors.ts'

const HOUR_MS = 3_600_000
/** Each file, by the module of tasks that keeps it. */
const FILES = [
  ['responses', RESPONSES_FILE],
  ['capture', CAPTURES_FILE],
] as const

/** Deletes expired responses and captures now and every hour, until the returned function is called. */
export function sweepExpired({ platform, log }: { platform: Platform; log: Logger }): () => Promise<void> {
  const worker = new WorkerThread(platform)
  function sweep(): void {
    for (const [tasks, file] of FILES) {
      if (!existsSync(join(platform.home, file))) continue
      worker.run(tasks, 'deleteExpired', undefined).catch((error: unknown) => {
        if (asModelbayError(error).code !== 'MODEL_CANCELLED')
          log.warn({ error, file }, 'What has expired could not be deleted')
      })
    }
  }
  sweep()
  const timer = setInterval(sweep, HOUR_MS).unref()
  return () => {
    clearInterval(timer)
    return worker.close()
  }
}
