import { fork } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { COMPILE_CACHE } from '#e2e/support/compile-cache.ts'
import type { StandIn } from './index.ts'

interface Launch {
  env: NodeJS.ProcessEnv
  input?: string
  answers?: Partial<StandIn['answers']>
}

/** Runs the built desktop entry in a process of its own. If a window opens, the user quits. */
export async function launch(args: string[], { env, input, answers = {} }: Launch) {
  const child = fork(new URL('executable.ts', import.meta.url), args, {
    env: { ...env, ...COMPILE_CACHE, STAND_IN_ANSWERS: JSON.stringify(answers) },
    execArgv: [],
    silent: true,
  })
  let record!: StandIn['record']
  child.once('message', (message: StandIn['record']) => (record = message))
  child.stdin!.end(input)
  const [stdout, stderr] = await Promise.all([text(child.stdout!), text(child.stderr!), once(child, 'close')])
  return { status: child.exitCode, stdout, stderr, record }
}
