import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { Attachment, BodyFormat, ReplaceAttachment } from '../reshaping/body-format.ts'
import { mapAt, valuesAt, without } from '../sending/paths.ts'
import { partsOf, withFields, withoutReasoning } from './forward.ts'
import { camelCased, listOf } from './spelling.ts'
import { withoutSearch } from './web-search.ts'

const CALLING = 'toolConfig.functionCallingConfig'
const SCHEMAS = ['generationConfig.responseJsonSchema', 'generationConfig.responseSchema']

/** Gemini matches results to calls by name. */
const resultOf = (part: JsonObject): unknown => object(part.functionResponse ?? part.function_response).name

export const bodyFormat: BodyFormat = {
  fields: {
    history: 'contents',
    parts: 'parts',
    system: 'systemInstruction',
    limit: ['generationConfig.maxOutputTokens'],
    thinking: ['generationConfig.thinkingConfig'],
    tool_schemas: ['tools.functionDeclarations.parametersJsonSchema', 'tools.functionDeclarations.parameters'],
    json: ['generationConfig.responseMimeType', ...SCHEMAS],
  },
  turnsOf: (body) => listOf(body.contents, 'contents'),
  roleOf(turn) {
    if (turn.role === 'model') return 'assistant'
    if (turn.role === 'system') return 'system'
    return partsOf(turn).some(resultOf) ? 'tool' : 'user'
  },
  partsOf,
  withText: (turn, text) => ({ role: 'user', ...turn, parts: [...partsOf(turn ?? {}), { text }] }),
  replaceAttachments(turn, replace) {
    const given = partsOf(turn)
    const parts = given.flatMap((part) => replacedPart(part, replace))
    return parts.every((part, at) => part === given[at]) ? turn : { ...turn, parts }
  },
  callsIn: (turn) => valuesAt(turn, 'parts.functionCall.name'),
  resultOf,
  forcedTool(body) {
    const { mode, allowedFunctionNames: names } = camelCased(object(valuesAt(body, CALLING)[0]))
    if (string(mode).toUpperCase() !== 'ANY') return false
    return Array.isArray(names) && names.length > 0 ? names.map(string).join(' or ') : true
  },
  withFreeToolChoice: (body) => mapAt(body, CALLING, () => ({ mode: 'AUTO' })),
  withThinkingOff(body) {
    const config = object(camelCased(body).generationConfig)
    return withFields(body, { generationConfig: withFields(config, { thinkingConfig: { thinkingBudget: 0 } }) })
  },
  withoutReasoning,
  withoutSearch,
  jsonOf(body) {
    if (valuesAt(body, 'generationConfig.responseMimeType')[0] !== 'application/json') return undefined
    const [schema] = valuesAt(body, ...SCHEMAS)
    return { schema: schema ? object(schema) : undefined }
  },
}

/** A function's response can hold attachments but no text, so what replaces one follows the response. */
function replacedPart(part: JsonObject, replace: ReplaceAttachment): JsonObject[] {
  const textFor = (inner: JsonObject): string | undefined => {
    const attachment = attachmentOf(inner)
    return attachment && replace(attachment)
  }
  const own = textFor(part)
  if (own !== undefined) return [{ text: own }]
  const inner = objects(valuesAt(part, 'functionResponse.parts')[0])
  const texts = inner.map(textFor)
  const kept = inner.filter((_, at) => texts[at] === undefined)
  if (kept.length === inner.length) return [part]
  const path = 'functionResponse.parts'
  const response = kept.length > 0 ? mapAt(part, path, () => kept) : without(part, path)
  return [response, ...texts.flatMap((text) => (text === undefined ? [] : [{ text }]))]
}

function attachmentOf(part: JsonObject): Attachment | undefined {
  const { inlineData, fileData } = camelCased(part)
  if (!inlineData && !fileData) return undefined
  const { mimeType, data, fileUri, displayName } = camelCased(object(inlineData ?? fileData))
  const media_type = string(mimeType)
  const source = inlineData
    ? { media_type, data: string(data) }
    : { url: string(fileUri), media_type: media_type || undefined }
  return media_type.startsWith('image/')
    ? { type: 'image', source }
    : { type: 'file', source, name: string(displayName) }
}
