import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type Message, textOf } from '#shared/neutral.ts'

/** Removes the reasoning, signatures and vendor items that another model or key produced. */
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
  if (block.type === 'opaque' || block.type === 'search') return []
  if (block.type !== 'reasoning') return [{ ...block, native: undefined }]
  // Unsigned reasoning still goes back to the same model, even under another key.
  const field = native?.issuer.split('.')[0] === issuer.split('.')[0] ? native?.data.field : undefined
  return field ? [{ ...block, native: { issuer, data: { field } } }] : []
}

/** The issuer of the most recent native data in a history. */
export function latestIssuer(messages: readonly Message[]): string | undefined {
  const turn = messages.findLast(({ role, content }) => role === 'assistant' && content.some((block) => block.native))
  return turn?.role === 'assistant' ? turn.content.find((block) => block.native)?.native?.issuer : undefined
}

const cameAsElement = ({ type, native }: AssistantBlock): boolean =>
  type === 'reasoning' && native?.data.field === 'think'

/** Reasoning that arrived as a `<think>` element goes back as one, at the start of its turn's text. */
export function withThinkElement(message: Message): Message {
  if (message.role === 'user' || !message.content.some(cameAsElement)) return message
  const element = `<think>${textOf(message.content.filter(cameAsElement), 'reasoning')}</think>`
  const content = message.content.filter((block) => !cameAsElement(block))
  const at = content.findIndex(({ type }) => type !== 'reasoning' && type !== 'opaque')
  const answer = content[at]
  if (answer?.type === 'text') content[at] = { ...answer, text: element + answer.text }
  else if (answer) content.splice(at, 0, { type: 'text', text: element })
  return { ...message, content }
}

/** Native data going back to the endpoint that sent it. It has the vendor's type because the vendor wrote it. */
export function verbatim<VendorType>(data: JsonObject): VendorType {
  return data as VendorType
}
