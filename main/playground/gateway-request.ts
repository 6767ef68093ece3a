import { writeRequest } from '#main/protocols/chat/write-request.ts'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, Message } from '#shared/neutral.ts'
import type { NextMessage, StoredTurn } from '#shared/playground.ts'
import { historyFor } from './history.ts'
import { planAnswer } from './plan.ts'

/**
 * One column's request, as the body of a Chat Completions call to the gateway. It ends with the unsent message, or else
 * asks the last one again.
 */
export async function gatewayRequest(sent: StoredTurn[], next: NextMessage, column: number): Promise<JsonObject> {
  const { setup, text, images, files = [] } = next
  const model = setup.models[column] ?? 'default'
  const hasUnsent = text.trim() !== '' || images.length + files.length > 0
  const unsent = { id: '', text: hasUnsent ? text : 'Hello', images, files, answers: [] }
  const turns = hasUnsent || sent.length === 0 ? [...sent, unsent] : sent
  const plan = await planAnswer(setup, historyFor(turns, column, model).map(portable), setup.tuning?.[model])
  const tools = [...plan.built_in_tools, ...plan.own_tools].map(({ name, description, parameters }) => ({
    name,
    description,
    parameters,
  }))
  const request = { ...plan.request, ...(tools.length > 0 && { tools }) }
  return writeRequest({ request, model, options: {}, stream: false })
}

/** Removes reasoning and native data, which only the model's own protocol can take back. */
function portable(message: Message): Message {
  if (message.role === 'user') return message
  const content = message.content.flatMap((block): AssistantBlock[] => {
    if (block.type === 'tool_call') return [{ ...block, native: undefined }]
    return block.type === 'text' || block.type === 'refusal' ? [block] : []
  })
  return { role: 'assistant', content }
}
