import { pipeline, type Readable, type Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip, createZstdDecompress } from 'node:zlib'

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
  ['zstd', () => createZstdDecompress()],
])

export function decoderFor(contentEncoding: string | string[] | undefined): Transform | undefined {
  return contentEncoding ? DECODERS.get(String(contentEncoding).toLowerCase())?.() : undefined
}

/** The decoded body. Destroying it destroys its source, and a failure of either arrives as its error. */
export function decompress(body: Readable, contentEncoding: string | string[] | undefined): Readable {
  const decoder = decoderFor(contentEncoding)
  return decoder ? pipeline(body, decoder, () => {}) : body
}
