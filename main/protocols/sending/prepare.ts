import type { Message, ModelRequest } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'
import { historyFor, withThinkElement } from './history.ts'
import { withToolAliases } from './tool-aliases.ts'
import { withToolsAsText } from './tools-as-text.ts'

export function prepare(
  request: ModelRequest,
  options: CommonOptions,
  issuer: string,
  toolIdPattern: RegExp,
): ModelRequest {
  const hasTools = request.tools !== undefined && request.tools.length > 0
  const cleaned: ModelRequest = {
    ...withJsonInstruction({ ...request, messages: historyFor(issuer, request.messages).map(withThinkElement) }),
    tools: hasTools ? request.tools : undefined,
    tool_choice: hasTools ? request.tool_choice : undefined,
    stop: request.stop?.length ? request.stop : undefined,
    json: options.json_mode === 'prompt' ? undefined : request.json,
  }
  const aliased = withToolAliases(cleaned, toolIdPattern)
  return options.text_tool_calls ? withToolsAsText(aliased) : aliased
}

/**
 * Asks for JSON in words too, since some servers refuse JSON mode without the word, and others ignore the mode. Each of
 * the user's questions gets the sentence, so that a turn stays the same as the history grows: vendors bind reasoning,
 * and their caches, to the turns before it.
 */
function withJsonInstruction(request: ModelRequest): ModelRequest {
  const { json } = request
  if (!json) return request
  let asked = 0
  const messages = request.messages.map((message): Message => {
    if (message.role !== 'user') return message
    const isFirst = asked++ === 0
    const { content } = message
    const isResult = !isFirst && content.some(({ type }) => type === 'tool_result')
    const saysSo = !json.schema && content.some((block) => block.type === 'text' && /\bJSON object\b/.test(block.text))
    if (isResult || saysSo) return message
    return { ...message, content: [...content, { type: 'text', text: jsonInstruction(json, isFirst) }] }
  })
  return { ...request, messages }
}

/** Only the first question spells the schema out. A gateway client's may describe a list, or any other value. */
export function jsonInstruction({ schema }: NonNullable<ModelRequest['json']>, isFirst: boolean): string {
  if (!schema) return 'Answer with one JSON object and nothing else.'
  const rule = isFirst ? `this JSON Schema: ${JSON.stringify(schema)}` : 'the JSON Schema in my first message.'
  return `Answer with one JSON ${schema.type === 'object' ? 'object' : 'value'} and nothing else. It must match ${rule}`
}
