import type { IncomingMessage } from 'node:http'
import { decoderFor } from '#main/net/decompress.ts'
import { parseBody } from '#main/protocols/reading/long-strings.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

export const MAX_BODY_BYTES = 32 * 2 ** 20

export async function readJsonBody(
  request: IncomingMessage,
  share: BodyShare,
  onRead?: (bytes: Buffer) => void,
): Promise<JsonObject> {
  const bytes = await readBytes(request, share)
  onRead?.(bytes)
  let body: unknown
  try {
    body = parseBody(bytes, { admit: (values) => share.hold(bytes.length, values) })
  } catch (error) {
    const isExcessive = error instanceof ModelbayError && error.code === 'MODEL_INVALID_RESPONSE'
    throw isExcessive ? badRequest('The body is nested too deeply, or has too many parts.') : error
  }
  if (!isObject(body)) throw badRequest('The body is not a JSON object.')
  return body
}

/** After an error the rest of the body is read and discarded, so that the client still receives the response. */
function readBytes(request: IncomingMessage, share: BodyShare): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers
    const hold = (size: number): void => {
      if (size > MAX_BODY_BYTES) throw new ModelbayError('GATEWAY_BODY_TOO_LARGE')
      share.hold(size)
    }
    // The client may have hung up while its token was being checked, and then no event would ever come.
    if (request.destroyed) throw new ModelbayError('MODEL_CANCELLED')
    hold(Number(length ?? 0))
    const decoder = decoderFor(encoding)
    if (!decoder && encoding !== 'identity') throw badRequest('The Content-Encoding must be gzip, deflate, br or zstd.')
    const chunks: Buffer[] = []
    let size = 0
    const refuse = (error: unknown): void => {
      chunks.length = 0
      request.unpipe().removeAllListeners('data').resume()
      decoder?.destroy()
      reject(error)
    }
    const source = decoder ? request.pipe(decoder) : request
    source.on('data', (chunk: Buffer) => {
      try {
        hold((size += chunk.length))
        chunks.push(chunk)
      } catch (error) {
        refuse(error)
      }
    })
    // The listeners live as long as the request, so they must not keep the chunks.
    source.on('end', () => {
      const all = chunks.splice(0)
      resolve(all.length === 1 && all[0] ? all[0] : Buffer.concat(all))
    })
    decoder?.on('error', () => refuse(badRequest('The body cannot be decompressed.')))
    request.on('close', () => request.readableEnded || refuse(new ModelbayError('MODEL_CANCELLED')))
  })
}

/**
 * A body is held several times over: as text, parsed, translated and encoded again. This keeps the process under 1 GB.
 */
const BUDGET_BYTES = 64 * 2 ** 20
/** Parsed and copied, a value takes about as much memory as this much text. */
const BYTES_PER_VALUE = 32

/** Limits the total memory that the bodies of concurrent requests take. */
export class BodyBudget {
  #free = BUDGET_BYTES

  /** One request's share, which starts empty. */
  open(): BodyShare {
    let held = 0
    const growTo = (size: number): void => {
      if (size <= held) return
      if (size > BUDGET_BYTES) throw new ModelbayError('GATEWAY_BODY_TOO_LARGE', { reason: 'too_many_values' })
      if (size - held > this.#free)
        throw new ModelbayError('GATEWAY_BUSY', { reason: 'bodies_in_flight', retry_after_ms: 1000 })
      this.#free -= size - held
      held = size
    }
    return {
      hold: (bytes, values = 0) => growTo(bytes + values * BYTES_PER_VALUE),
      add: (bytes, values = 0) => growTo(held + bytes + values * BYTES_PER_VALUE),
      release: () => void (this.#free += held),
    }
  }
}

export interface BodyShare {
  /** Grows to hold a body of this size, or throws where there is no room. */
  hold(bytes: number, values?: number): void
  /** As `hold`, for what is added to the body. */
  add(bytes: number, values?: number): void
  release(): void
}
