// Refuses a prompt that an endpoint is known to cut in silence, since its answer would look sound and be wrong.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import { ModelbayError } from '#shared/errors.ts'
import { fileKind } from '#shared/file-types.ts'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, ModelRequest, UserBlock } from '#shared/neutral.ts'

/** A measured cut may be a tenth too low. */
const MARGIN = 1.2

/** Two Chinese characters, a word, or a run of signs. A tokenizer makes at least one token of each. */
const PIECE = /\p{sc=Han}{1,2}|[^\s\p{L}\p{N}]?(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}]){1,16}|[^\s\p{L}\p{N}]+/gu

export interface SilentCut {
  /** The model's. */
  name: string
  tokens: number
}

export function silentCutOf({ name, facts }: ModelSnapshot): SilentCut | undefined {
  const tokens = facts.context_window?.cut_at
  return tokens ? { name, tokens } : undefined
}

/** For a request that is passed on. */
export async function refuseBodyIfCut(protocol: Protocol, body: JsonObject, cut: SilentCut): Promise<void> {
  const adapter = await protocol.loadAdapter()
  let request: ModelRequest
  try {
    request = adapter.read(body).request
  } catch {
    // The endpoint may know what we do not, and nothing is refused on a guess.
    return
  }
  refuseIfCut(request, cut)
}

/** It counts low, so that a prompt which fits is never refused. */
export function refuseIfCut(request: ModelRequest, cut: SilentCut): void {
  const texts = [...textsOf(request)]
  let room = cut.tokens * MARGIN
  if (texts.reduce((length, text) => length + text.length, 0) <= room) return
  for (const text of texts) {
    PIECE.lastIndex = 0
    while (room >= 0 && PIECE.test(text)) room--
  }
  if (room < 0) throw new ModelbayError('MODEL_CONTEXT_TOO_LONG', { reason: 'would_be_cut', params: { ...cut } })
}

/** Only what every server puts in its prompt: a chat template may drop reasoning, and write schemas its own way. */
function* textsOf({ system = '', tools = [], messages }: ModelRequest): Generator<string> {
  yield system
  for (const { description = '' } of tools) yield description
  for (const { content } of messages) yield* textsIn(content)
}

function* textsIn(blocks: readonly (UserBlock | AssistantBlock)[]): Generator<string> {
  for (const block of blocks) {
    if (block.type === 'text') yield block.text
    else if (block.type === 'tool_result') yield* textsIn(block.content)
    else if (block.type === 'tool_call') yield* Object.values(block.input).filter((value) => typeof value === 'string')
    else if (block.type === 'file' && 'data' in block.source && fileKind(block) === 'text')
      yield Buffer.from(block.source.data, 'base64').toString()
  }
}
