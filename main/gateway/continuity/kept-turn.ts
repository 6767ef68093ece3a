import type { AssistantBlock, Message, ToolCallBlock } from '#shared/neutral.ts'
import { carriedId, fitsInId } from './call-ids.ts'

/** A reply as the endpoint sent it, without the calls' arguments, which the client sends back itself. */
export interface KeptTurn {
  content: AssistantBlock[]
  /** The ids that the client got, in the order of the calls. */
  minted: string[]
}

const isCall = (block: AssistantBlock): block is ToolCallBlock => block.type === 'tool_call'

/** Returns undefined if the client's copy of the reply loses nothing. */
export function turnToKeep(content: readonly AssistantBlock[], minted: string[]): KeptTurn | undefined {
  if (minted.length === 0 || !content.some(isLostOnClient)) return undefined
  const sentBack = content.filter(({ type }) => type !== 'search')
  return { content: sentBack.map((block) => (isCall(block) ? { ...block, input: {} } : block)), minted }
}

function isLostOnClient(block: AssistantBlock): boolean {
  if (block.type === 'reasoning' || block.type === 'opaque' || (isCall(block) && !fitsInId(block.id))) return true
  return Object.values(block.native?.data ?? {}).some((value) => value !== undefined)
}

/** The history with the endpoints' own ids, and with the turns in `kept`, which is keyed by minted id. */
export function restoreHistory(messages: readonly Message[], kept: ReadonlyMap<string, KeptTurn>): Message[] {
  const originals = new Map<string, ToolCallBlock>()
  for (const { content, minted } of new Set(kept.values())) {
    for (const [index, call] of content.filter(isCall).entries()) originals.set(minted[index] ?? '', call)
  }
  const originalId = (id: string): string => originals.get(id)?.id ?? carriedId(id)

  function restoreCall(block: AssistantBlock): AssistantBlock {
    if (!isCall(block)) return block
    const native = originals.get(block.id)?.native
    return { ...block, id: originalId(block.id), ...(native && { native }) }
  }

  // A client may split parallel calls over several turns. Their reasoning belongs to the first.
  const placed = new Set<KeptTurn>()
  return messages.map((message): Message => {
    if (message.role === 'user') {
      const content = message.content.map((block) =>
        block.type === 'tool_result' ? { ...block, tool_call_id: originalId(block.tool_call_id) } : block,
      )
      return { role: 'user', content }
    }
    const turn = kept.get(message.content.filter(isCall).find(({ id }) => kept.has(id))?.id ?? '')
    if (!turn || placed.has(turn)) return { role: 'assistant', content: message.content.map(restoreCall) }
    placed.add(turn)
    return { role: 'assistant', content: arrange(turn, message.content).map(restoreCall) }
  })
}

/** Merges the client's calls and text with the stored blocks, in the endpoint's original order. */
function arrange({ content, minted }: KeptTurn, sent: readonly AssistantBlock[]): AssistantBlock[] {
  const calls = sent.filter(isCall)
  const isEdited = visibleText(sent) !== visibleText(content)
  // A signature is valid only for its original text, so text that the client has edited goes without one.
  const edited = isEdited ? sent.filter((block) => !isCall(block)) : []
  const arranged: AssistantBlock[] = []
  let callCount = 0
  for (const block of content) {
    if (block.type === 'reasoning' || block.type === 'opaque') {
      arranged.push(block)
      continue
    }
    arranged.push(...edited.splice(0))
    if (isCall(block)) {
      const id = minted[callCount++]
      const at = calls.findIndex((call) => call.id === id)
      if (at >= 0) arranged.push(...calls.splice(at, 1))
    } else if (!isEdited) arranged.push(block)
  }
  return [...arranged, ...calls]
}

function visibleText(content: readonly AssistantBlock[]): string {
  return content.map((block) => (block.type === 'text' || block.type === 'refusal' ? block.text : '')).join('')
}
