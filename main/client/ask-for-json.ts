import type { z } from 'zod'
import { ModelbayError } from '#shared/errors.ts'
import { type ModelRequest, type Reply, textOf, userMessage } from '#shared/neutral.ts'
import type { ChatCall } from './chat-call.ts'
import { findObject } from './find-object.ts'

export type JsonReply<Value> = Reply & { object: Value }

export interface JsonOptions<Value> {
  validator?: z.ZodType<Value>
  /** Called with each unusable reply and its schema violations. An empty list means that the reply held no object. */
  onUnusable?: (reply: Reply, faults: string[]) => void
}

const MAX_ISSUES = 5

/** Asks until the reply holds a valid object. A repair shows the model its task, its bad reply and what was wrong. */
export async function askForJson<Value>(
  chat: ChatCall,
  request: ModelRequest,
  { validator, onUnusable }: JsonOptions<Value>,
): Promise<JsonReply<Value>> {
  const task = { ...request, json: request.json ?? {} }
  for (let next = task; ;) {
    const reply = await chat.ask(next)
    const text = textOf(reply.content) || textOf(reply.content, 'refusal')
    const found = findObject(text)
    const checked = found && (validator?.safeParse(found) ?? { success: true as const, data: found as Value })
    if (checked?.success) return { ...reply, object: checked.data }
    const issues = checked?.error.issues
      .slice(0, MAX_ISSUES)
      .map(({ path, message }) => `${path.join('.') || 'the object'}: ${message}`)
    onUnusable?.(reply, issues ?? [])
    if (!chat.canAskAgain) {
      const reason = reply.stop_reason === 'max_tokens' ? 'json_cut' : null
      throw chat.failure(new ModelbayError('MODEL_INVALID_JSON', { reason }), reply)
    }
    const feedback = `That reply cannot be used (${issues?.join('; ') ?? 'it holds no whole, valid JSON'}). Send the corrected JSON object alone.`
    next = {
      ...task,
      messages: [...task.messages, { role: 'assistant', content: [{ type: 'text', text }] }, userMessage(feedback)],
    }
  }
}
