import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import manifest from '#package' with { type: 'json' }

type Env = Record<string, string>

/** Starts the built `modelbay` with no environment but `env`. It does not outlive the test. */
export function startCli(args: string[], env: Env) {
  const child = spawn(process.execPath, [manifest.bin.modelbay, ...args], { env })
  onTestFinished(() => void child.kill('SIGKILL'))
  const printed = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (printed.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (printed.stderr += text))
  const firstLine = once(createInterface({ input: child.stdout }), 'line').then(([line]) => line as string)
  const ended = once(child, 'close').then(([status]) => ({
    status: status as number | null,
    ...printed,
    json: () => JSON.parse(printed.stdout),
  }))
  return { child, printed, firstLine, ended }
}

export function runBuiltCli(args: string[], env: Env, input = '') {
  const { child, ended } = startCli(args, env)
  child.stdin.on('error', () => {}).end(input)
  return ended
}
