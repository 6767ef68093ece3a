import type { Anthropic } from '@anthropic-ai/sdk'
import type { OpenAI } from 'openai'
import type { ProtocolId } from '#e2e/support/contract-server/index.ts'
import type { Conversation } from './conversations.ts'

/** As much of a protocol as it takes to ask and to check the answer. */
export interface Wire {
  label: string
  protocol: ProtocolId
  /** What follows the origin in a base URL. */
  base_path: string
  path: string
  headers: (key: string) => Record<string, string>
  body: (conversation: Conversation) => object
  /** Reads a whole reply, or one event of a stream. */
  read: (data: string) => { text?: string | null; stopped: boolean }
}

export const CHAT: Wire = {
  label: 'Chat',
  protocol: 'openai_chat_completions',
  base_path: '/v1',
  path: '/v1/chat/completions',
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  body: ({ system, question, tools, steps }) => ({
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: question },
      ...steps.flatMap(({ remark, id, tool, input, result }) => [
        {
          role: 'assistant',
          content: remark,
          tool_calls: [{ id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } }],
        },
        { role: 'tool', tool_call_id: id, content: result },
      ]),
    ],
    ...(tools.length > 0 && {
      tools: tools.map(({ schema, ...tool }) => ({ type: 'function', function: { ...tool, parameters: schema } })),
    }),
  }),
  read(data) {
    if (data === '[DONE]') return { stopped: false }
    const [choice] = (JSON.parse(data) as OpenAI.ChatCompletion | OpenAI.ChatCompletionChunk).choices
    const text = choice && ('delta' in choice ? choice.delta : choice.message).content
    // Portkey passes Anthropic's name for a normal stop on to Chat clients.
    return { text, stopped: choice?.finish_reason === 'stop' || String(choice?.finish_reason) === 'end_turn' }
  },
}

export const MESSAGES: Wire = {
  label: 'Messages',
  protocol: 'anthropic_messages',
  base_path: '',
  path: '/v1/messages',
  headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
  body: ({ system, question, tools, steps }) => ({
    system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }],
    messages: [
      { role: 'user', content: question },
      ...steps.flatMap(({ remark, id, tool, input, result }) => [
        {
          role: 'assistant',
          content: [
            { type: 'text', text: remark },
            { type: 'tool_use', id, name: tool, input },
          ],
        },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result }] },
      ]),
    ],
    ...(tools.length > 0 && { tools: tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema })) }),
  }),
  read(data) {
    const part = JSON.parse(data) as Anthropic.Message | Anthropic.RawMessageStreamEvent
    if (part.type === 'message') {
      const text = part.content.map((block) => (block.type === 'text' ? block.text : '')).join('')
      return { text, stopped: part.stop_reason === 'end_turn' }
    }
    return {
      text: part.type === 'content_block_delta' && part.delta.type === 'text_delta' ? part.delta.text : '',
      stopped: part.type === 'message_delta' && part.delta.stop_reason === 'end_turn',
    }
  },
}
