import { addAbortSignal } from 'node:stream'
import { ModelbayError } from '#shared/errors.ts'

const MAX_INPUT_BYTES = 256 * 1024

async function askHidden(signal: AbortSignal): Promise<string> {
  const { default: password } = await import('@inquirer/password')
  return password({ message: 'API key', mask: true }, { output: process.stderr, signal })
}

async function readPiped(signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_INPUT_BYTES) throw new ModelbayError('MODEL_CONFIG_INVALID', { field: 'keys' })
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}

/** One key for each line of standard input. A terminal is asked for a single one, which it does not show. */
export async function readKeys(signal: AbortSignal): Promise<string[]> {
  try {
    return (await (process.stdin.isTTY ? askHidden(signal) : readPiped(signal))).split(/\r?\n/)
  } catch (error) {
    const interrupted = signal.aborted || (error instanceof Error && error.name === 'ExitPromptError')
    throw interrupted ? new ModelbayError('MODEL_CANCELLED') : error
  }
}
