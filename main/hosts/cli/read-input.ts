import { createReadStream } from 'node:fs'
import { addAbortSignal, type Readable } from 'node:stream'
import { isatty } from 'node:tty'
import { MAX_TEXT_BYTES, textOf } from '#main/files/read-file.ts'
import { ModelbayError } from '#shared/errors.ts'

const MAX_SECRETS_BYTES = 256 * 1024

async function unlessInterrupted<Value>(reading: Promise<Value>, signal: AbortSignal): Promise<Value> {
  try {
    return await reading
  } catch (error) {
    const interrupted = signal.aborted || (error instanceof Error && error.name === 'ExitPromptError')
    throw interrupted ? new ModelbayError('MODEL_CANCELLED') : error
  }
}

async function askHidden(message: string, signal: AbortSignal): Promise<string> {
  const { default: password } = await import('@inquirer/password')
  return password({ message, mask: true }, { output: process.stderr, signal })
}

/** On Windows, Electron replaces `process.stdin` with an empty stream that has no descriptor. */
function standardInput(): Readable {
  if (process.stdin.fd === 0) return process.stdin
  // A console does not wait for a graphical program, so what is typed would go to the shell as well.
  if (isatty(0)) throw new ModelbayError('INPUT_INVALID', { reason: 'stdin_unreadable' })
  return createReadStream('', { fd: 0, autoClose: false })
}

/** Stops reading once it has more than `limit` bytes. */
async function readPiped(limit: number, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of addAbortSignal(signal, standardInput()) as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  return Buffer.concat(chunks)
}

async function readPipedSecrets(signal: AbortSignal): Promise<string> {
  const bytes = await readPiped(MAX_SECRETS_BYTES, signal)
  if (bytes.length <= MAX_SECRETS_BYTES) return bytes.toString()
  throw new ModelbayError('INPUT_INVALID', { reason: 'field_too_long', params: { max: MAX_SECRETS_BYTES } })
}

/** Secrets from standard input, one a line. A terminal is asked for a single one, which it does not show. */
export async function readLines(what: string, signal: AbortSignal): Promise<string[]> {
  const reading = process.stdin.isTTY ? askHidden(what, signal) : readPipedSecrets(signal)
  return (await unlessInterrupted(reading, signal)).split(/\r\n?|\n/)
}

/** Asks a yes-or-no question at the terminal. Ctrl-C and Ctrl-D mean no. */
export async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  const { createInterface } = await import('node:readline')
  process.stderr.write(`${question} [y/N] `)
  const lines = createInterface({ input: standardInput(), signal })
  const { value = '' } = await lines[Symbol.asyncIterator]().next()
  // An open reader would keep the process alive.
  lines.close()
  return /^y(es)?$/i.test(value.trim())
}

export async function readKeys(what: string, signal: AbortSignal): Promise<string[]> {
  return (await readLines(what, signal)).filter((line) => line.trim() !== '')
}

/** All of standard input, under the rules for a text file. */
export async function readText(field: string, signal: AbortSignal): Promise<string> {
  return textOf(await unlessInterrupted(readPiped(MAX_TEXT_BYTES, signal), signal), field)
}
