// What Chat Completions and Responses have in common.
import { openaiEmbedder } from './embeddings.ts'
import type { Vendor } from './vendor.ts'

export const CREATED = 1_750_000_000
export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const

export const openai = {
  base_path: '/v1',
  models_path: '/v1/models',
  embedder: openaiEmbedder,
  request_id_header: 'x-request-id',
  checkHeaders({ authorization }, key) {
    if (key === null || authorization === `Bearer ${key}`) return undefined
    if (!authorization) return { status: 401, message: "You didn't provide an API key." }
    // OpenAI quotes part of the key and relays quote all of it, which a client must never pass on.
    return { status: 401, code: 'invalid_api_key', message: `Incorrect API key provided: ${authorization.slice(7)}.` }
  },
  streams: (_url, body) => body.stream === true,
  error({ status, message, code = null }) {
    const type = status >= 500 ? 'server_error' : status === 429 ? 'requests' : 'invalid_request_error'
    return { error: { message, type, param: null, code } }
  },
  modelList: (ids) => ({
    object: 'list',
    data: ids.map((id) => ({ id, object: 'model', created: CREATED, owned_by: 'system' })),
  }),
} satisfies Partial<Vendor>

export function mentionsJson(messages: unknown): boolean {
  return /json/i.test(JSON.stringify(messages))
}
