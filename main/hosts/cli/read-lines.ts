import { addAbortSignal } from 'node:stream'
import { ModelbayError } from '#shared/errors.ts'

const MAX_INPUT_BYTES = 256 * 1024

async function askHidden(message: string, signal: AbortSignal): Promise<string> {
  const { default: password } = await import('@inquirer/password')
  return password({ message, mask: true }, { output: process.stderr, signal })
}

async function readPiped(signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_INPUT_BYTES)
      throw new ModelbayError('INPUT_INVALID', { reason: 'field_too_long', params: { max: MAX_INPUT_BYTES } })
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}

/** Secrets from standard input, one a line. A terminal is asked for a single one, which it does not show. */
export async function readLines(what: string, signal: AbortSignal): Promise<string[]> {
  try {
    return (await (process.stdin.isTTY ? askHidden(what, signal) : readPiped(signal))).split(/\r?\n/)
  } catch (error) {
    const interrupted = signal.aborted || (error instanceof Error && error.name === 'ExitPromptError')
    throw interrupted ? new ModelbayError('MODEL_CANCELLED') : error
  }
}
