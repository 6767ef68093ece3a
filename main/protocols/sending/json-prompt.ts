import type { ModelRequest } from '#shared/neutral.ts'

/** Asks for JSON in words, at the end of the last user turn, where the servers that insist on the word look for it. */
export function withJsonInstruction(request: ModelRequest): ModelRequest {
  const last = request.messages.findLast((message) => message.role === 'user')
  if (!request.json || !last) return request
  const { schema } = request.json
  if (!schema && last.content.some((block) => block.type === 'text' && /\bJSON object\b/.test(block.text)))
    return request
  // A gateway client's schema may describe a list, or any other value.
  const text = schema
    ? `Answer with one JSON ${schema.type === 'object' ? 'object' : 'value'} and nothing else. It must match this JSON Schema: ${JSON.stringify(schema)}`
    : 'Answer with one JSON object and nothing else.'
  const asked = { ...last, content: [...last.content, { type: 'text' as const, text }] }
  return { ...request, messages: request.messages.map((message) => (message === last ? asked : message)) }
}
