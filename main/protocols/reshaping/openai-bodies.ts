// What the bodies of Chat Completions and Responses have in common.
import { PDF, typeOfName } from '#shared/file-types.ts'
import type { JsonObject } from '#shared/json.ts'
import type { FileBlock, ModelRequest } from '#shared/neutral.ts'
import { object, string } from '../reading/loose.ts'
import { sourceAt } from './body-format.ts'

/** `file_data` is a data URL, though some clients send bare Base64 or an address. */
export function fileOf({ file_data, file_url, file_id, filename }: JsonObject): FileBlock {
  const [data, name] = [string(file_data), string(filename) || undefined]
  if (data === '' || /^(data|https?):/.test(data))
    return { type: 'file', name, source: sourceAt(data || string(file_url ?? file_id)) }
  return { type: 'file', name, source: { media_type: typeOfName(name ?? '') ?? PDF, data } }
}

export function audioOf({ input_audio }: JsonObject): FileBlock {
  const { format, data } = object(input_audio)
  return { type: 'file', source: { media_type: `audio/${string(format)}`, data: string(data) } }
}

export function forcedTool({ tool_choice }: JsonObject): string | boolean {
  const choice = object(tool_choice)
  if (choice.type === 'allowed_tools') return object(choice.allowed_tools ?? choice).mode === 'required'
  return tool_choice === 'required' || string(object(choice.function ?? choice.custom ?? choice).name) || false
}

/** `holder` is the object with the schema, which Chat Completions nests and Responses does not. */
export function jsonOf(type: unknown, holder: unknown): ModelRequest['json'] {
  if (type === 'json_schema') return { schema: object(object(holder).schema) }
  return type === 'json_object' ? {} : undefined
}
