import { addAbortSignal, type Readable } from 'node:stream'
import { timeoutSignal } from '#main/events/clock.ts'
import { isLinkLocal } from '#main/net/address.ts'
import type { Network } from '#main/net/network.ts'
import { sniffImageType } from '#main/protocols/sending/image-type.ts'
import { MIB } from '#shared/attachments.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS } from '#shared/limits.ts'

/** The highest value of the image size setting. The user's own value is checked after the download. */
const MAX_MIB = 24
const MAX_REDIRECTS = 3
const DOWNLOAD_MS = 30_000
const HEADERS = { accept: 'image/png, image/jpeg, image/gif, image/webp' }

export interface FetchedImage {
  type: 'image'
  source: { media_type: string; data: string }
}

/** A name that resolves to a link-local address is refused later, by the network. */
export function readImageAddress(address: string): URL {
  const url = URL.parse(address.trim())
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw invalidInput('url', 'image_address_invalid')
  }
  if (isLinkLocal(url.hostname)) throw invalidInput('url', 'image_address_link_local')
  return url
}

export async function fetchImage(
  network: Network,
  url: URL,
  cancelled: AbortSignal,
  limit_ms = DOWNLOAD_MS,
): Promise<FetchedImage> {
  const deadline = timeoutSignal(limit_ms)
  const bytes = await download(network, url, AbortSignal.any([cancelled, deadline])).catch((thrown: unknown) => {
    if (cancelled.aborted) throw new ModelbayError('MODEL_CANCELLED')
    if (deadline.aborted) throw invalidInput('url', 'image_download_slow', { seconds: limit_ms / 1000 })
    if (thrown instanceof ModelbayError && thrown.details.field === 'url') throw thrown
    throw invalidInput('url', 'image_download_failed')
  })
  const media_type = sniffImageType(bytes)
  if (!media_type) throw invalidInput('url', 'image_download_not_image')
  return { type: 'image', source: { media_type, data: bytes.toString('base64') } }
}

async function download(network: Network, url: URL, signal: AbortSignal, redirects = 0): Promise<Buffer> {
  const { status, headers, body } = await network.send({ url, headers: HEADERS, connect_ms: CONNECT_MS, signal })
  if (status === 200) return readBounded(addAbortSignal(signal, body))
  body.on('error', () => {}).destroy()
  const isRedirect = status >= 300 && status < 400
  if (!isRedirect || typeof headers.location !== 'string')
    throw invalidInput('url', 'image_download_refused', { status })
  // The user chose this origin alone. Following it elsewhere would let a site reach into their own network.
  const next = URL.parse(headers.location, url.href)
  if (next?.origin !== url.origin || redirects === MAX_REDIRECTS) throw invalidInput('url', 'image_redirected')
  return download(network, next, signal, redirects + 1)
}

async function readBounded(body: Readable): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_MIB * MIB) throw invalidInput('url', 'image_download_too_large', { mib: MAX_MIB })
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
