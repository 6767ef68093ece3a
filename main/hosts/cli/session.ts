import { type App, createApp } from '#main/app.ts'
import { openLog } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import { asModelbayError } from '#shared/errors.ts'
import { Output, type OutputFlags } from './output.ts'

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
const STOP_GRACE_MS = 5000

type SignalListener = (signal: NodeJS.Signals) => void

export interface GlobalFlags extends OutputFlags {
  workspace: string
}

/** What a command works with when the store may be unusable. */
export interface BareSession {
  platform: Platform
  workspace: string
  output: Output
  /** Aborted by Ctrl-C, by a request to terminate, and when the reader of standard output has gone. */
  signal: AbortSignal
  /** Hands signals to `listener` instead of stopping, until the function that it returns is called. */
  divertSignals(listener: SignalListener): () => void
}

export interface Session extends BareSession {
  app: App
}

/** A command's work. It gives an exit status, or nothing for success. */
export type Work<Given = Session> = (session: Given) => Promise<number | void>
export type Run = (work: Work) => Promise<void>
export type RunWithoutApp = (work: Work<BareSession>) => Promise<void>

function watchSignals(): Pick<BareSession, 'signal' | 'divertSignals'> {
  const controller = new AbortController()
  // npm and the launcher pass on a signal that the terminal has sent too, so a second one cannot mean "force".
  const stop = (): void => {
    controller.abort()
    setTimeout(() => process.exit(EXIT.failed), STOP_GRACE_MS).unref()
  }
  let onSignal: SignalListener = stop
  for (const name of STOP_SIGNALS) process.on(name, () => onSignal(name))
  process.stdout.on('error', stop)
  return {
    signal: controller.signal,
    divertSignals(listener) {
      onSignal = listener
      return () => void (onSignal = stop)
    },
  }
}

export async function runWithoutApp(
  platform: Platform,
  { workspace, ...format }: GlobalFlags,
  work: Work<BareSession>,
): Promise<number> {
  const output = new Output(format)
  try {
    return (await work({ platform, workspace, output, ...watchSignals() })) ?? EXIT.ok
  } catch (thrown) {
    const error = asModelbayError(thrown)
    if (error.code === 'INTERNAL_ERROR') openLog(platform.home).error({ err: error.cause }, 'A command failed')
    output.failure(error)
    return EXIT.failed
  }
}

export function runSession(platform: Platform, flags: GlobalFlags, work: Work): Promise<number> {
  return runWithoutApp(platform, flags, async (session) => {
    const app = await createApp(platform, (progress) => session.output.share('Backing up before an upgrade', progress))
    try {
      return await work({ ...session, app })
    } finally {
      await app.close()
    }
  })
}
