import { type App, createApp } from '#main/app.ts'
import type { Platform } from '#main/platform.ts'
import { asModelbayError } from '#shared/errors.ts'
import { Output } from './output.ts'

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
const STOP_GRACE_MS = 5000

export interface GlobalFlags {
  workspace: string
  json: boolean
  debug: boolean
}

/** What a command works with. */
export interface Session {
  app: App
  workspace: string
  output: Output
  /** Aborted by Ctrl-C, by a request to terminate, and when the reader of standard output has gone. */
  signal: AbortSignal
}

/** A command's work. It gives an exit status, or nothing for success. */
export type Work = (session: Session) => Promise<number | void>
export type Run = (work: Work) => Promise<void>

function stopSignal(): AbortSignal {
  const controller = new AbortController()
  // npm and the launcher pass on a signal that the terminal has sent too, so a second one cannot mean "force".
  const stop = (): void => {
    controller.abort()
    setTimeout(() => process.exit(EXIT.failed), STOP_GRACE_MS).unref()
  }
  for (const name of STOP_SIGNALS) process.on(name, stop)
  process.stdout.on('error', stop)
  return controller.signal
}

export async function runSession(
  platform: Platform,
  { workspace, ...format }: GlobalFlags,
  work: Work,
): Promise<number> {
  const output = new Output(format)
  const signal = stopSignal()
  let app: App | undefined
  try {
    app = await createApp(platform)
    return (await work({ app, workspace, output, signal })) ?? EXIT.ok
  } catch (thrown) {
    const error = asModelbayError(thrown)
    if (error.code === 'INTERNAL_ERROR') app?.log.error({ err: error.cause }, 'A command failed')
    output.failure(error)
    return EXIT.failed
  } finally {
    await app?.close()
  }
}
