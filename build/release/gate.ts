import { execFile, type ExecFileOptions } from 'node:child_process'
import { promisify } from 'node:util'
import { readJson, StepFailed } from '../launcher/steps.js'

/** Runs a script's work. A failed step ends it with one message and status 1. */
export async function gate(work: () => Promise<string>): Promise<void> {
  try {
    console.log(await work())
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error
    console.error(error.message)
    process.exitCode = 1
  }
}

export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new StepFailed(otherwise)
}

/** What a program printed. If it fails, that goes into the failure's message. */
export async function outputOf(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { maxBuffer: Infinity, ...options, encoding: 'utf8' })).stdout
  } catch (error) {
    const { message, stdout = '' } = error as Error & { stdout?: string }
    throw new StepFailed(`${message}\n${stdout}`.trim())
  }
}

export function packageVersion(): string {
  return (readJson('package.json') as { version: string }).version
}
