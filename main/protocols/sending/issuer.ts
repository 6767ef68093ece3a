import { hash } from 'node:crypto'
import type { AssistantBlock, Message } from '#shared/neutral.ts'
import type { Address, Protocol } from '../protocol.ts'

const digest = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts), 'hex').slice(0, 12)

/** Names a model together with the key that answered, as `model.key`. Signatures hold for that pair alone. */
export function issuerOf(protocol: Protocol, { base_url, model }: Address, key: string | undefined): string {
  const endpoint = digest(protocol.id, base_url, model)
  return `${endpoint}.${digest(endpoint, key)}`
}

/** The history as `issuer` may see it: without anyone else's reasoning, signatures or own items. */
export function historyFor(issuer: string, messages: Message[]): Message[] {
  return messages.map((message) =>
    message.role === 'user'
      ? message
      : { ...message, content: message.content.flatMap((block) => blockFor(issuer, block)) },
  )
}

function blockFor(issuer: string, block: AssistantBlock): AssistantBlock[] {
  const { native } = block
  if (native?.issuer === issuer) return [block]
  if (block.type === 'opaque') return []
  if (block.type !== 'reasoning') return [{ ...block, native: undefined }]
  // The same model under another key still gets the reasoning that it sent in the clear.
  const field = native?.issuer.split('.')[0] === issuer.split('.')[0] ? native?.data.field : undefined
  return field ? [{ ...block, native: { issuer, data: { field } } }] : []
}

/** Who issued the latest native data in a history. */
export function latestIssuer(messages: readonly Message[]): string | undefined {
  const turn = messages.findLast(({ role, content }) => role === 'assistant' && content.some((block) => block.native))
  return turn?.role === 'assistant' ? turn.content.find((block) => block.native)?.native?.issuer : undefined
}
