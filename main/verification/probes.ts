import { findObject } from '#main/client/find-object.ts'
import type { Outcome } from '#main/protocols/driver/generate.ts'
import { ModelbayError } from '#shared/errors.ts'
import { type ModelRequest, type Reply, textOf, userMessage } from '#shared/neutral.ts'
import type { ProbeId } from '#shared/verification.ts'

/** What a probe may do with the model under test. */
export interface ModelUnderTest {
  /** One request. It throws unless the reply has an answer in it. */
  ask(request: ModelRequest, stream?: boolean): Promise<Omit<Outcome, 'error'>>
  /** One request. It throws unless there is a vector. */
  embed(text: string): Promise<void>
}

export interface Probe {
  id: ProbeId
  /** An optional probe has its own deadline, and does not affect whether the model is trusted. */
  optional?: true
  /** Output tokens to allow for the answer. */
  tokens: number
  silence_ms: number
  /** Throws a ModelbayError where the model fails. */
  run(model: ModelUnderTest): Promise<void>
}

const GREETING: ModelRequest = { messages: [userMessage('Reply with one word: ready')] }

// Some servers refuse their JSON mode unless the user's message has the word JSON.
const JSON_TASK: ModelRequest = {
  messages: [userMessage('Reply with exactly this JSON object: {"ok": true}')],
  json: {},
}

function requireText({ content }: Pick<Reply, 'content'>): void {
  if (textOf(content).trim() !== '') return
  throw new ModelbayError(textOf(content, 'refusal') ? 'MODEL_CONTENT_BLOCKED' : 'MODEL_EMPTY_OUTPUT')
}

/** The probes that decide a chat model's trust, in order. */
export const CHAT_PROBES: readonly Probe[] = [
  {
    id: 'text',
    tokens: 32,
    silence_ms: 20_000,
    run: async (model) => requireText((await model.ask(GREETING)).reply),
  },
  {
    id: 'stream',
    tokens: 32,
    silence_ms: 20_000,
    async run(model) {
      const { reply, streamed } = await model.ask(GREETING, true)
      if (!streamed) throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'not_streamed' })
      requireText(reply)
    },
  },
  {
    id: 'json',
    tokens: 128,
    silence_ms: 30_000,
    async run(model) {
      const { reply } = await model.ask(JSON_TASK)
      const found = findObject(textOf(reply.content))
      if (found?.ok === true) return
      throw new ModelbayError(
        !found && reply.stop_reason === 'max_tokens' ? 'MODEL_OUTPUT_TRUNCATED' : 'MODEL_INVALID_JSON',
      )
    },
  },
]

export const EMBEDDING_PROBE: Probe = {
  id: 'embedding',
  tokens: 0,
  silence_ms: 20_000,
  run: (model) => model.embed('ready'),
}
