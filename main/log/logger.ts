import { appendFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Logger as Pino } from 'pino'
import type { JsonObject } from '#shared/json.ts'
import { scrub } from './scrub.ts'

export const LOG_FILE = 'modelbay.log'
export const MAX_LOG_BYTES = 1024 * 1024

type Level = 'info' | 'warn' | 'error'
type LogLine = (...line: [message: string] | [fields: JsonObject, message: string]) => void

export interface Logger extends Record<Level, LogLine> {
  /** Resolves once every line so far is in the file. */
  flush(): Promise<void>
}

/** Most commands log nothing, so pino is loaded by the first line. */
export function openLog(home: string): Logger {
  let loading: Promise<Pino> | undefined
  const at =
    (level: Level): LogLine =>
    (...line) => {
      const [fields, message] = line.length === 1 ? [{}, line[0]] : line
      loading ??= loadPino(join(home, LOG_FILE))
      void loading.then((pino) => pino[level](withoutErrorText(fields), message))
    }
  return {
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    flush: async () => {
      await loading
    },
  }
}

async function loadPino(path: string): Promise<Pino> {
  const { default: pino } = await import('pino')
  return pino(
    { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
    { write: (line) => append(path, scrub(line)) },
  )
}

/** The file is opened for each line, since any other process may have rotated it. */
function append(path: string, line: string): void {
  try {
    appendFileSync(path, line, { mode: 0o600 })
    if (statSync(path).size > MAX_LOG_BYTES) renameSync(path, `${path}.1`)
  } catch {
    // A full disk must not fail the work that was being logged.
  }
}

function withoutErrorText(fields: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, value instanceof Error ? outline(value) : value]),
  )
}

/** An error's message and fields may quote a prompt or an endpoint. Its kind and where it was thrown do not. */
function outline(error: Error, causesLeft = 3): JsonObject {
  const frames = error.stack?.replace(error.message, '').match(/(?<=^ {4}at ).+/gm)
  const cause = error.cause instanceof Error && causesLeft > 0 ? outline(error.cause, causesLeft - 1) : undefined
  return { type: error.name, code: 'code' in error ? error.code : undefined, frames, cause }
}
