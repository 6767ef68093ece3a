import type { ModelRequest } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'
import { historyFor, withThinkElement } from './history.ts'
import { withToolAliases } from './tool-aliases.ts'
import { withToolsAsText } from './tools-as-text.ts'

export function prepare(
  request: ModelRequest,
  { options, issuer }: { options: CommonOptions; issuer: string },
  toolIdPattern: RegExp,
  json_by_prompt: boolean | undefined,
): ModelRequest {
  const hasTools = request.tools !== undefined && request.tools.length > 0
  const cleaned: ModelRequest = {
    ...withJsonInstruction({ ...request, messages: historyFor(issuer, request.messages).map(withThinkElement) }),
    tools: hasTools ? request.tools : undefined,
    tool_choice: hasTools ? request.tool_choice : undefined,
    stop: request.stop?.length ? request.stop : undefined,
    json: json_by_prompt || options.json_mode === 'prompt' ? undefined : request.json,
  }
  const aliased = withToolAliases(cleaned, toolIdPattern)
  return options.text_tool_calls ? withToolsAsText(aliased) : aliased
}

/**
 * Adds an instruction to answer in JSON to the last user turn. Some servers refuse JSON mode without the word there.
 */
function withJsonInstruction(request: ModelRequest): ModelRequest {
  const last = request.messages.findLast((message) => message.role === 'user')
  if (!request.json || !last) return request
  const { schema } = request.json
  if (!schema && last.content.some((block) => block.type === 'text' && /\bJSON object\b/.test(block.text)))
    return request
  // A gateway client's schema may describe a list, or any other value.
  const text = schema
    ? `Answer with one JSON ${schema.type === 'object' ? 'object' : 'value'} and nothing else. It must match this JSON Schema: ${JSON.stringify(schema)}`
    : 'Answer with one JSON object and nothing else.'
  const instructed = { ...last, content: [...last.content, { type: 'text' as const, text }] }
  return { ...request, messages: request.messages.map((message) => (message === last ? instructed : message)) }
}
