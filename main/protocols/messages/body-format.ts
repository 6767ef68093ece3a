import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import {
  type Attachment,
  type BodyFormat,
  mapParts,
  type ReplaceAttachment,
  withContentText,
} from '../reshaping/body-format.ts'
import { withoutReasoning, withoutThinking } from './forward.ts'
import { withoutSearch } from './web-search.ts'

const partsOf = (turn: JsonObject): JsonObject[] => objects(turn.content)
const resultOf = ({ type, tool_use_id }: JsonObject): unknown => (type === 'tool_result' ? tool_use_id : undefined)

export const bodyFormat: BodyFormat = {
  fields: {
    history: 'messages',
    parts: 'content',
    system: 'system',
    limit: ['max_tokens'],
    effort: 'output_config.effort',
    thinking: ['thinking', 'output_config.effort'],
    tool_schemas: ['tools.input_schema'],
    json: ['output_config.format', 'output_format'],
  },
  turnsOf: (body) => objects(body.messages),
  roleOf(turn) {
    if (turn.role === 'assistant' || turn.role === 'system') return turn.role
    return partsOf(turn).some(resultOf) ? 'tool' : 'user'
  },
  partsOf,
  withText: (turn, text) => withContentText(turn, text, 'text'),
  replaceAttachments,
  callsIn: (turn) => partsOf(turn).flatMap(({ type, id }) => (type === 'tool_use' ? [id] : [])),
  resultOf,
  forcedTool({ tool_choice }) {
    const { type, name } = object(tool_choice)
    return type === 'tool' ? string(name) : type === 'any'
  },
  withFreeToolChoice: (body) => ({
    ...body,
    tool_choice: { ...object(body.tool_choice), type: 'auto', name: undefined },
  }),
  withThinkingOff: (body) => ({ ...withoutThinking(body), thinking: { type: 'disabled' } }),
  withoutReasoning,
  withoutSearch,
  jsonOf({ output_config, output_format }) {
    const { schema } = object(object(output_config).format ?? output_format)
    return schema ? { schema: object(schema) } : undefined
  },
}

function replaceAttachments(holder: JsonObject, replace: ReplaceAttachment): JsonObject {
  return mapParts(holder, 'content', (block) => {
    if (block.type === 'tool_result') return replaceAttachments(block, replace)
    const attachment = attachmentOf(block)
    const text = attachment && replace(attachment)
    return text === undefined ? block : { type: 'text', text, cache_control: block.cache_control }
  })
}

function attachmentOf({ type, source, title }: JsonObject): Attachment | undefined {
  if (type === 'image') return { type, source: sourceOf(object(source)) }
  return type === 'document' ? { type: 'file', source: sourceOf(object(source)), name: string(title) } : undefined
}

function sourceOf({ type, media_type, data, content, url, file_id }: JsonObject): Attachment['source'] {
  if (type === 'base64') return { media_type: string(media_type), data: string(data) }
  if (type !== 'text' && type !== 'content') return { url: string(url ?? file_id) }
  const paragraphs = objects(content).map(({ text }) => string(text))
  const text = string(data ?? content) || paragraphs.join('\n\n')
  return { media_type: 'text/plain', data: Buffer.from(text).toString('base64') }
}
