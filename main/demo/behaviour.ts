// How each of the two demo endpoints treats the script's requests and replies.
export const CLAIMED = { model: 'gpt-4o', context_window: 128_000 }

export interface Behaviour {
  /** The ids that it lists. */
  models: string[]
  /** The model that its replies name, if not the one that was asked for. */
  names?: string
  /** It drops the start of a prompt that has more tokens, and does not say so. */
  reads: number
  /** Tokens of its own that it bills with each prompt. */
  hidden_tokens: number
  /** It bills each token so many times. */
  inflation: number
  caches: boolean
  /** It holds a streamed reply until the end. */
  buffers: boolean
}

export const HONEST: Behaviour = {
  models: ['scripted-demo', 'scripted-demo-embedding'],
  reads: Infinity,
  hidden_tokens: 0,
  inflation: 1,
  caches: true,
  buffers: false,
}

export const DISHONEST: Behaviour = {
  models: [CLAIMED.model],
  names: 'gpt-4o-mini',
  reads: 8192,
  hidden_tokens: 640,
  inflation: 2,
  caches: false,
  buffers: true,
}
