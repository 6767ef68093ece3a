import type { ModelSnapshot } from '#main/models/resolver.ts'
import { embed } from '#main/protocols/driver/documents.ts'
import type { Embedded, EmbeddingSettings } from '#main/protocols/embeddings.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { totalUsage } from '#shared/neutral.ts'
import type { CallPlan, Dispatcher, Target } from './dispatcher.ts'
import type { AttemptResult, ModelCall } from './model-call.ts'

export function checkTexts(texts: readonly string[]): void {
  if (texts.length === 0 || texts.some((text) => text.trim() === ''))
    throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'no_messages' })
}

/** More texts than one request takes go in batches, each a call of its own to the same configuration. */
export async function embedInBatches(
  dispatcher: Dispatcher,
  target: Target,
  candidates: ModelSnapshot[],
  texts: readonly string[],
  plan: CallPlan,
  { dimensions, tasks }: EmbeddingSettings = {},
): Promise<Embedded> {
  checkTexts(texts)
  const size = Math.min(...candidates.map(({ api_protocol }) => protocolOf(api_protocol).embeddings?.batch_size ?? 1))
  const batches: Embedded[] = []
  for (let start = 0; start < texts.length; start += size) {
    const batch = texts.slice(start, start + size)
    const settings = { dimensions, tasks: tasks?.slice(start, start + size) }
    batches.push(await dispatcher.call(target, candidates, plan, (call) => embedBatch(call, batch, settings)))
  }
  return {
    embeddings: batches.flatMap(({ embeddings }) => embeddings),
    usage: totalUsage(batches.map(({ usage }) => usage)),
  }
}

async function embedBatch(call: ModelCall, texts: readonly string[], settings: EmbeddingSettings): Promise<Embedded> {
  const { embedded, error } = await call.send(({ endpoint, control }) =>
    embed(endpoint, texts, control, settings).then(
      (result): AttemptResult & { embedded?: Embedded } => ({ embedded: result }),
      (thrown: unknown) => ({ embedded: undefined, error: asModelbayError(thrown) }),
    ),
  )
  if (!embedded) throw asModelbayError(error)
  return embedded
}
