import type { JsonObject } from '#shared/json.ts'
import { object, string } from '../reading/loose.ts'
import { argumentsText, type CallDraft, type ReplyBuilder } from '../reading/reply-builder.ts'

/** Matches each fragment to its call. Fragments may interleave, share or lack an index, and repeat or blank an id. */
export function createCallReader(reply: ReplyBuilder): (fragment: JsonObject, whole: boolean) => void {
  const byIndex = new Map<unknown, CallDraft>()
  const byId = new Map<string, CallDraft>()
  let latest: CallDraft | undefined

  function continued(index: unknown, id: string, name: string, piece: string): CallDraft | undefined {
    const atIndex = typeof index === 'number' ? byIndex.get(index) : latest
    const withId = byId.get(id)
    // An id decides where calls share an index, and an index where they share an id.
    const candidate = withId && atIndex && byId.get(atIndex.id) === atIndex ? withId : atIndex
    if (name === '') return candidate ?? withId ?? (id ? undefined : latest)
    if (!candidate || candidate.name === '') return candidate
    if (candidate.name !== name || (id && !withId)) return undefined
    // Under the same id, an object replaces a placeholder or repeats the arguments.
    const isSame =
      id !== '' && (candidate.arguments.text === '' || piece === candidate.arguments.text || piece === '{}')
    const startsAnother = piece.startsWith('{') && !isSame && candidate.arguments.isWhole
    return startsAnother ? undefined : candidate
  }

  return (fragment, whole) => {
    const id = string(fragment.id)
    const name = string(object(fragment.function).name)
    const piece = argumentsText(object(fragment.function).arguments)
    // Servers written in Go fill an unset call with empty values, which would be taken for the latest call.
    if (!id && !name && !piece && !fragment.extra_content) return
    const known = whole ? undefined : continued(fragment.index, id, name, piece)
    const draft = known ?? reply.openCall(id, name)
    if (draft.name === '') Object.assign(draft, { id: draft.id || id, name })
    if (fragment.extra_content) draft.data.extra_content = fragment.extra_content
    if (id && !byId.has(id)) byId.set(id, draft)
    byIndex.set(fragment.index, (latest = draft))
    reply.appendArguments(draft, piece)
  }
}
