import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type Message, type ModelRequest, textOf } from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import { closingTag, THINK } from '../reading/think-splitter.ts'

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

/** Reasoning that arrived as an element such as `<think>` goes back as one, at the start of its turn's text. */
export function withThinkElement(message: Message): Message {
  if (message.role === 'user' || !message.content.some(cameAsElement)) return message
  const thoughts = message.content.filter(cameAsElement)
  const tag = string(thoughts[0]?.native?.data.tag) || THINK
  const element = tag + textOf(thoughts, 'reasoning') + closingTag(tag)
  const content = message.content.filter((block) => !cameAsElement(block))
  const at = content.findIndex(({ type }) => type !== 'reasoning' && type !== 'opaque')
  const answer = content[at]
  if (answer?.type === 'text') content[at] = { ...answer, text: element + answer.text }
  else if (answer) content.splice(at, 0, { type: 'text', text: element })
  return { ...message, content }
}

/** Whether the system prompt or the user's own words hold this text. */
export function promptMentions({ system, messages }: ModelRequest, text: string): boolean {
  const mentions = ({ role, content }: Message): boolean =>
    role === 'user' && content.some((block) => block.type === 'text' && block.text.includes(text))
  return Boolean(system?.includes(text)) || messages.some(mentions)
}

/** Native data going back to the endpoint that sent it. It has the vendor's type because the vendor wrote it. */
export function verbatim<VendorType>(data: JsonObject): VendorType {
  return data as VendorType
}
