import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import { type Attachment, type BodyFormat, mapParts, sourceAt, withContentText } from '../reshaping/body-format.ts'
import { audioOf, fileOf, forcedTool, jsonOf } from '../reshaping/openai-bodies.ts'
import { withoutReasoning } from './forward.ts'
import { withoutSearch } from './web-search.ts'

export const bodyFormat: BodyFormat = {
  fields: {
    history: 'messages',
    parts: 'content',
    limit: ['max_tokens', 'max_completion_tokens'],
    effort: 'reasoning_effort',
    thinking: ['reasoning_effort', 'reasoning', 'thinking', 'enable_thinking'],
    tool_schemas: ['tools.function.parameters'],
    json: ['response_format'],
  },
  turnsOf: (body) => objects(body.messages),
  roleOf({ role }) {
    if (role === 'system' || role === 'developer') return 'system'
    return role === 'user' || role === 'assistant' ? role : 'tool'
  },
  partsOf: (turn) => objects(turn.content),
  withText: (turn, text) => withContentText(turn, text, 'text'),
  replaceAttachments(turn, replace) {
    const changed = mapParts(turn, 'content', (part) => {
      const attachment = attachmentOf(part)
      const text = attachment && replace(attachment)
      return text === undefined ? part : { type: 'text', text }
    })
    const parts = objects(changed.content)
    if (changed === turn || parts.some(({ type }) => type !== 'text')) return changed
    // A server that takes no attachments may take no parts at all.
    return { ...changed, content: parts.map(({ text }) => string(text)).join('\n\n') }
  },
  callsIn: (turn) => objects(turn.tool_calls).map(({ id }) => id),
  resultOf: (item) => item.tool_call_id,
  forcedTool,
  withFreeToolChoice: (body) => ({ ...body, tool_choice: 'auto' }),
  // The first switch is DeepSeek's, Moonshot's and Zhipu's, and the second is Qwen's.
  withThinkingOff: (body) => ({
    ...body,
    thinking: { type: 'disabled' },
    enable_thinking: false,
    reasoning_effort: undefined,
    reasoning: body.reasoning ? { enabled: false } : undefined,
  }),
  withoutReasoning,
  withoutSearch,
  jsonOf: ({ response_format: format }) => jsonOf(object(format).type, object(format).json_schema),
}

function attachmentOf(part: JsonObject): Attachment | undefined {
  const type = string(part.type)
  if (type === 'file') return fileOf(object(part.file))
  if (type === 'input_audio') return audioOf(part)
  const [, kind] = /^(image|audio|video|document)_url$/.exec(type) ?? []
  if (!kind) return undefined
  const source = sourceAt(string(object(part[type]).url ?? part[type]))
  if (kind === 'image') return { type: 'image', source }
  return { type: 'file', source: kind === 'document' ? source : { media_type: `${kind}/*`, ...source } }
}
