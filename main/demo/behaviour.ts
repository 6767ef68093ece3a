// How each of the two demo endpoints treats the script's requests and replies.
export const CLAIMED = { model: 'gpt-4o', context_window: 128_000 }

export interface Behaviour {
  /** The ids that it lists. */
  models: string[]
  /** The model that its replies name, if not the one that was asked for. */
  reported_model?: string
  /** The most tokens that it reads. It silently drops the start of a longer prompt. */
  context_window: number
  /** Tokens of its own that it bills with each prompt. */
  hidden_tokens: number
  /** The factor by which it inflates token counts. */
  inflation: number
  caches: boolean
  /** It holds a streamed reply until the end. */
  buffers: boolean
}

export const HONEST: Behaviour = {
  models: ['scripted-demo', 'scripted-demo-embedding'],
  context_window: Infinity,
  hidden_tokens: 0,
  inflation: 1,
  caches: true,
  buffers: false,
}

export const DISHONEST: Behaviour = {
  models: [CLAIMED.model],
  reported_model: 'gpt-4o-mini',
  context_window: 8192,
  hidden_tokens: 640,
  inflation: 2,
  caches: false,
  buffers: true,
}
