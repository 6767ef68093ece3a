import { ModelbayError } from '#shared/errors.ts'
import type { ModelRequest } from '#shared/neutral.ts'

/** Refuses, before anything is sent, a request that no endpoint could answer. */
export function checkRequest(request: ModelRequest): void {
  checkTools(request)
  const { messages } = request
  const calls = new Set<string>()
  let hasUserInput = false
  for (const { role, content } of messages) {
    for (const block of content) {
      if (role === 'user' && (block.type !== 'text' || block.text.trim() !== '')) hasUserInput = true
      if (block.type === 'tool_call') calls.add(block.id)
      if (block.type === 'tool_result' && !calls.delete(block.tool_call_id)) {
        throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'result_without_call' })
      }
    }
  }
  if (!hasUserInput) throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'no_messages' })
}

export function checkTools({ tools = [], tool_choice }: Pick<ModelRequest, 'tools' | 'tool_choice'>): void {
  const names = new Set<string>()
  for (const { name } of tools) {
    if (names.has(name))
      throw new ModelbayError('MODEL_INVALID_REQUEST', { field: 'tools', reason: 'tool_repeated', params: { name } })
    names.add(name)
  }
  if (typeof tool_choice === 'object' && !names.has(tool_choice.name)) {
    throw new ModelbayError('MODEL_INVALID_REQUEST', { field: 'tool_choice', reason: 'tool_choice_unknown' })
  }
}
