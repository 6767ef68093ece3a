import type { ModelRequest } from '#shared/neutral.ts'

const BYTES_PER_TOKEN = 3.5

/** About what the vendors charge for a large picture. */
const TOKENS_PER_IMAGE = 1500

/** A count without the model's tokenizer. Bytes rather than letters, so that Chinese is not counted at a third. */
export function estimateTokens({ system, messages, tools }: ModelRequest): number {
  let images = 0
  const text = JSON.stringify([system, messages, tools], (key, value: unknown) => {
    if (key === 'type' && value === 'image') images++
    return key === 'source' || key === 'type' ? undefined : value
  })
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + images * TOKENS_PER_IMAGE
}
