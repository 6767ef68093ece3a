import type { IncomingMessage } from 'node:http'
import { decoderFor } from '#main/net/decompress.ts'
import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { badRequest } from '#main/protocols/serving/bad-request.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

const MAX_BODY_BYTES = 32 * 2 ** 20

export async function readJsonBody(request: IncomingMessage): Promise<JsonObject> {
  const text = (await readBytes(request)).toString()
  let body: unknown
  try {
    body = parseBounded(text)
  } catch {
    throw badRequest('The body is nested too deeply, or has too many parts.')
  }
  if (!isObject(body)) throw badRequest('The body is not a JSON object.')
  return body
}

/** After a refusal the rest is discarded rather than cut off, so that the client gets to read why. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers
    if (Number(length) > MAX_BODY_BYTES) throw new ModelbayError('GATEWAY_BODY_TOO_LARGE')
    const decoder = decoderFor(encoding)
    if (!decoder && encoding !== 'identity') throw badRequest('The Content-Encoding must be gzip, deflate, br or zstd.')
    const chunks: Buffer[] = []
    let size = 0
    const refuse = (error: ModelbayError): void => {
      chunks.length = 0
      request.unpipe().removeAllListeners('data').resume()
      decoder?.destroy()
      reject(error)
    }
    const source = decoder ? request.pipe(decoder) : request
    source.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size > MAX_BODY_BYTES) refuse(new ModelbayError('GATEWAY_BODY_TOO_LARGE'))
      else chunks.push(chunk)
    })
    source.on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)))
    decoder?.on('error', () => refuse(badRequest('The body cannot be decompressed.')))
    request.on('error', () => refuse(new ModelbayError('MODEL_CANCELLED')))
  })
}
