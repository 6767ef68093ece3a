// Calls a function on the other side of a message port. Arguments and results are copied by structured cloning.
import { MessageChannel, type MessagePort, type Transferable } from 'node:worker_threads'
import type { ErrorCode } from '#shared/error-codes.ts'
import { type ErrorDetails, ModelbayError } from '#shared/errors.ts'

interface Request {
  method: string
  args: never[]
  replyTo: MessagePort
}

type Reply = { result: unknown } | { error: SentError }

/** Cloning an error would drop its class and its code. */
interface SentError {
  name: string
  message: string
  stack?: string
  code?: unknown
  details?: ErrorDetails
  cause?: SentError
}

/** The other thread ended before it replied. */
export class Disconnected extends Error {}

export function answerCalls(port: MessagePort, methods: Record<string, (...args: never[]) => unknown>): void {
  async function answer({ method, args, replyTo }: Request): Promise<void> {
    try {
      replyTo.postMessage({ result: await methods[method]?.(...args) } satisfies Reply)
    } catch (error) {
      replyTo.postMessage({ error: encodeError(error) } satisfies Reply)
    }
  }
  port.on('message', (request: Request) => void answer(request))
}

export function call<Result>(
  target: Pick<MessagePort, 'postMessage'>,
  method: string,
  args: unknown[],
  transfer: Transferable[] = [],
): Promise<Result> {
  const { port1: replies, port2: replyTo } = new MessageChannel()
  return new Promise<Result>((resolve, reject) => {
    target.postMessage({ method, args, replyTo }, [replyTo, ...transfer])
    replies.once('message', (reply: Reply) =>
      'error' in reply ? reject(decodeError(reply.error)) : resolve(reply.result as Result),
    )
    replies.once('close', () => reject(new Disconnected()))
  }).finally(() => replies.close())
}

function encodeError(thrown: unknown): SentError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown))
  return {
    name: error.name,
    message: error.message,
    stack: error.stack,
    code: 'code' in error ? error.code : undefined,
    details: error instanceof ModelbayError ? error.details : undefined,
    cause: error.cause === undefined ? undefined : encodeError(error.cause),
  }
}

function decodeError({ details, cause, ...fields }: SentError): Error {
  const options = cause && { cause: decodeError(cause) }
  const error = details ? new ModelbayError(fields.code as ErrorCode, details, options) : new Error('', options)
  return Object.assign(error, fields)
}
