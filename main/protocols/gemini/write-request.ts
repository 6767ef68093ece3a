import type {
  Content,
  FunctionCallingConfig,
  GenerationConfig,
  Part,
  SafetySetting,
  ThinkingConfig,
  Tool,
  ToolConfig,
} from '@google/genai'
import { mediaTypeOf, typeOfUrl } from '#shared/file-types.ts'
import type { JsonObject } from '#shared/json.ts'
import type {
  AssistantBlock,
  FileBlock,
  ImageBlock,
  ModelRequest,
  ToolCallBlock,
  ToolChoice,
  ToolResultBlock,
} from '#shared/neutral.ts'
import { unlessEmpty } from '../sending/body.ts'
import { isAttachment, nameLines } from '../sending/files.ts'
import { reasoningBudget, tokenLimit } from '../sending/reasoning-budget.ts'
import type { WriteContext } from '../sending/request-format.ts'
import { alternatingTurns, joinedText, resultText, type Turn } from '../sending/turns.ts'
import { systemWithSearchRules } from '../sending/web-search.ts'
import { FOREIGN_SIGNATURE, type AsJson, THINKING_LEVELS, TOOL_CHOICES } from './mappings.ts'
import type { GeminiOptions } from './options.ts'

const HARM_CATEGORIES = ['HARASSMENT', 'HATE_SPEECH', 'SEXUALLY_EXPLICIT', 'DANGEROUS_CONTENT'] as const

/** The SDK declares the parts of the REST body, but not the body itself. */
type GeminiRequest = AsJson<{
  systemInstruction?: Content
  contents: Content[]
  generationConfig?: GenerationConfig
  tools?: Tool[]
  toolConfig?: ToolConfig
}>

export function writeRequest(context: WriteContext<GeminiOptions>): JsonObject {
  const { request } = context
  const { tools, json } = request
  const system = systemWithSearchRules(context, [
    'required',
    'allowed_domains',
    'blocked_domains',
    'max_uses',
    'location',
  ])
  const budget = reasoningBudget(context)
  if (tools && request.parallel_tool_calls === false) context.note?.('dropped', 'parallel_tool_calls')
  if (tools?.some(({ strict }) => strict)) context.note?.('dropped', 'tools.strict')
  return {
    systemInstruction: system ? { parts: [{ text: system }] } : undefined,
    contents: writeContents(alternatingTurns(context)),
    generationConfig: unlessEmpty({
      maxOutputTokens: tokenLimit(context, budget),
      temperature: request.temperature,
      topP: request.top_p,
      topK: request.top_k,
      stopSequences: request.stop,
      thinkingConfig: writeThinking(context, budget),
      responseMimeType: json && 'application/json',
      responseJsonSchema: json?.schema,
    } satisfies AsJson<GenerationConfig>),
    ...writeTools(request),
  } satisfies GeminiRequest
}

/** The model's safety threshold applies unless the body has safety settings of its own. */
export function applyQuirks(body: JsonObject, { safety_threshold: threshold }: GeminiOptions): JsonObject {
  if (!threshold) return body
  const field = 'safety_settings' in body ? 'safety_settings' : 'safetySettings'
  const settings = HARM_CATEGORIES.map((name): AsJson<SafetySetting> => ({
    category: `HARM_CATEGORY_${name}`,
    threshold,
  }))
  return { ...body, [field]: body[field] ?? settings }
}

export function writeThinking(
  { request, options }: WriteContext<GeminiOptions>,
  budget: number | undefined,
): AsJson<ThinkingConfig> | undefined {
  const includeThoughts = budget ? true : undefined
  if (options.thinking_style !== 'level') return unlessEmpty({ thinkingBudget: budget, includeThoughts })
  return request.reasoning_effort && { thinkingLevel: THINKING_LEVELS[request.reasoning_effort], includeThoughts }
}

function writeTools({ tools, tool_choice, web_search }: ModelRequest): Pick<GeminiRequest, 'tools' | 'toolConfig'> {
  const functionDeclarations = tools?.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }))
  const functions = functionDeclarations && [{ functionDeclarations }]
  const functionCallingConfig = tool_choice && writeToolChoice(tool_choice)
  if (!web_search) return { tools: functions, toolConfig: unlessEmpty({ functionCallingConfig }) }
  if (!functions) return { tools: [{ googleSearch: {} }] }
  // Google mixes the two kinds of tool only with this flag, and then chooses the automatic mode itself.
  const mode = tool_choice === 'auto' ? undefined : functionCallingConfig
  return {
    tools: [...functions, { googleSearch: {} }],
    toolConfig: { functionCallingConfig: mode, includeServerSideToolInvocations: true },
  }
}

function writeToolChoice(choice: ToolChoice): AsJson<FunctionCallingConfig> {
  return typeof choice === 'object'
    ? { mode: 'ANY', allowedFunctionNames: [choice.name] }
    : { mode: TOOL_CHOICES[choice] }
}

function writeContents(turns: Turn[]): Content[] {
  const calls = new Map<string, { call: ToolCallBlock; place: number }>()
  return turns.map(({ role, content }) => {
    if (role === 'assistant') {
      const made = content.filter((block) => block.type === 'tool_call')
      for (const call of made) calls.set(call.id, { call, place: calls.size })
      return { role: 'model', parts: content.flatMap((block) => writePart(block, block === made[0])) }
    }
    // Gemini matches results to calls by name and order.
    const responses = content
      .filter((block) => block.type === 'tool_result')
      .flatMap((result) => {
        const made = calls.get(result.tool_call_id)
        return made ? [{ ...made, result }] : []
      })
      .sort((a, b) => a.place - b.place)
      .map(({ call, result }) => responsePart(call, result))
    return { role, parts: [...responses, ...content.flatMap((block) => writePart(block, false))] }
  })
}

/** What `read-reply.ts` kept of the part that a block came from. */
function nativeOf({ native }: AssistantBlock): { id?: string; signature?: string } {
  return native?.data ?? {}
}

function responsePart(call: ToolCallBlock, result: ToolResultBlock): Part {
  return {
    functionResponse: {
      id: nativeOf(call).id,
      name: call.name,
      response: { [result.is_error ? 'error' : 'output']: resultText(result) },
    },
  }
}

function attachmentParts(block: ImageBlock | FileBlock): Part[] {
  const { source } = block
  // The Gemini API refuses `displayName`, which only Vertex AI has.
  const name = block.type === 'file' ? nameLines(block).map((text) => ({ text })) : []
  if ('data' in source) return [...name, { inlineData: { mimeType: source.media_type, data: source.data } }]
  const mimeType = block.type === 'file' ? mediaTypeOf(block) : imageTypeAt(source.url)
  return [...name, { fileData: { mimeType, fileUri: source.url } }]
}

/** Vertex AI demands a type, so where the URL shows none, the most common is given. */
function imageTypeAt(url: string): string {
  const type = typeOfUrl(url)
  return type?.startsWith('image/') ? type : 'image/jpeg'
}

function writePart(block: Turn['content'][number], isFirstCall: boolean): Part[] {
  switch (block.type) {
    case 'text':
    case 'refusal':
      return [{ text: block.text, thoughtSignature: nativeOf(block).signature }]
    case 'reasoning':
      return [{ text: block.text, thought: true, thoughtSignature: nativeOf(block).signature }]
    case 'image':
    case 'file':
      return isAttachment(block) ? attachmentParts(block) : [{ text: joinedText([block]) }]
    case 'tool_call': {
      const { id, signature } = block.native
        ? nativeOf(block)
        : { signature: isFirstCall ? FOREIGN_SIGNATURE : undefined }
      return [{ functionCall: { id, name: block.name, args: block.input }, thoughtSignature: signature }]
    }
    case 'tool_result':
      return block.content.filter(isAttachment).flatMap(attachmentParts)
    case 'search':
      return []
    case 'opaque':
      return [block.native.data]
  }
}
