import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { RESPONSES_FILE } from '#main/store/responses/types.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import { asModelbayError } from '#shared/errors.ts'

const HOUR_MS = 3_600_000

/** Deletes expired responses now and every hour, until the returned function is called. */
export function sweepStoredResponses({ platform, log }: { platform: Platform; log: Logger }): () => Promise<void> {
  const worker = new WorkerThread(platform)
  function sweep(): void {
    if (!existsSync(join(platform.home, RESPONSES_FILE))) return
    worker.run('responses', 'deleteExpired', undefined).catch((error: unknown) => {
      if (asModelbayError(error).code !== 'MODEL_CANCELLED')
        log.warn({ error }, 'Expired responses could not be deleted')
    })
  }
  sweep()
  const timer = setInterval(sweep, HOUR_MS).unref()
  return () => {
    clearInterval(timer)
    return worker.close()
  }
}
