import { embed } from '#main/protocols/embed.ts'
import type { Embedded } from '#main/protocols/embeddings.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { ModelCall, Tried } from './model-call.ts'

/** The vectors of one batch of texts, out of one call's budget. */
export async function embedBatch(call: ModelCall, texts: readonly string[]): Promise<Embedded> {
  const { embedded, error } = await call.send(({ endpoint, supervision }) =>
    embed(endpoint, texts, supervision).then(
      (result): Tried & { embedded?: Embedded } => ({ embedded: result }),
      (thrown: unknown) => ({ embedded: undefined, error: asModelbayError(thrown) }),
    ),
  )
  if (!embedded) throw asModelbayError(error)
  return embedded
}
