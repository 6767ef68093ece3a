import { type AssistantBlock, type Message, textOf } from '#shared/neutral.ts'

const cameAsElement = ({ type, native }: AssistantBlock): boolean =>
  type === 'reasoning' && native?.data.field === 'think'

/** Reasoning that came as a `<think>` element returns as one, at the head of its turn's text, on any protocol. */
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
