import type { Logger } from '#main/log/logger.ts'
import { KeptTurns } from '#main/store/kept-turns.ts'

const HOUR_MS = 3_600_000

/** Deletes expired turns now and every hour, until the returned function is called. */
export function sweepKeptTurns(home: string, log: Logger): () => void {
  function sweep(): void {
    const file = new KeptTurns(home)
    try {
      file.deleteExpired()
    } catch (error) {
      log.warn({ error }, 'Expired turns could not be deleted')
    } finally {
      file.close()
    }
  }
  sweep()
  const timer = setInterval(sweep, HOUR_MS).unref()
  return () => clearInterval(timer)
}
