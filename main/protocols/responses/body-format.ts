import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import { type Attachment, type BodyFormat, mapParts, sourceAt, withContentText } from '../reshaping/body-format.ts'
import { audioOf, fileOf, forcedTool, jsonOf } from '../reshaping/openai-bodies.ts'
import { withoutReasoning } from './forward.ts'
import { withPlainTools } from './plain-tools.ts'
import { withoutSearch } from './web-search.ts'

const NEUTRAL_INSTRUCTIONS = 'You are a helpful assistant.'

const isOutput = ({ type }: JsonObject): boolean => string(type).endsWith('_output')

export const bodyFormat: BodyFormat = {
  fields: {
    history: 'input',
    parts: 'content',
    system: 'instructions',
    limit: ['max_output_tokens'],
    effort: 'reasoning.effort',
    thinking: ['reasoning'],
    tool_schemas: ['tools.parameters', 'tools.tools.parameters', 'input.tools.parameters'],
    json: ['text.format'],
  },
  turnsOf: ({ input }) => (typeof input === 'string' ? [{ role: 'user', content: input }] : objects(input)),
  roleOf(item) {
    if (item.role === 'system' || item.role === 'developer') return 'system'
    if (item.role === 'user' || item.type === 'agent_message') return 'user'
    return isOutput(item) ? 'tool' : 'assistant'
  },
  partsOf: (item) => objects(item.content),
  withText: (item, text) => withContentText(item ?? { type: 'message', content: [] }, text, 'input_text'),
  replaceAttachments: (item, replace) =>
    mapParts(item, isOutput(item) ? 'output' : 'content', (part) => {
      const attachment = attachmentOf(part)
      const text = attachment && replace(attachment)
      return text === undefined ? part : { type: 'input_text', text }
    }),
  callsIn: (item) => (item.call_id && !isOutput(item) ? [item.call_id] : []),
  resultOf: (item) => (isOutput(item) ? item.call_id : undefined),
  forcedTool,
  withFreeToolChoice: (body) => ({ ...body, tool_choice: 'auto' }),
  withThinkingOff: (body) => ({ ...body, reasoning: { effort: 'none' } }),
  withoutReasoning,
  withoutSearch,
  jsonOf({ text }) {
    const format = object(object(text).format)
    return jsonOf(format.type, format)
  },
  reshape(given, options, note) {
    let body = given
    if (options.always_instructions && !body.instructions) {
      body = { ...body, instructions: NEUTRAL_INSTRUCTIONS }
      note('rewritten', 'always_instructions')
    }
    if (options.never_store && body.store !== false) {
      body = { ...body, store: false }
      note('rewritten', 'never_store')
    }
    return withPlainTools(body, options, note)
  },
}

function attachmentOf(part: JsonObject): Attachment | undefined {
  if (part.type === 'input_image') return { type: 'image', source: sourceAt(string(part.image_url ?? part.file_id)) }
  if (part.type === 'input_audio') return audioOf(part)
  return part.type === 'input_file' ? fileOf(part) : undefined
}
