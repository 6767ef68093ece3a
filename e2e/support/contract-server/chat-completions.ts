// https://platform.openai.com/docs/api-reference/chat/create
import { z } from 'zod'
import { isObject, type JsonObject } from '#shared/json.ts'
import { argumentDeltas, type FullAnswer, RESPONSE_ID, type TokenCounts } from './answer.ts'
import { CREATED, EFFORTS, mentionsJson, openai } from './openai.ts'
import { dataFrame, known, object, toolName, type Vendor } from './vendor.ts'

const textPart = z.strictObject({ type: z.literal('text'), text: z.string() })
const imagePart = z.strictObject({
  type: z.literal('image_url'),
  image_url: z.strictObject({ url: z.url(), detail: z.enum(['auto', 'low', 'high']).optional() }),
})
const filePart = z.strictObject({
  type: z.literal('file'),
  file: z.strictObject({
    filename: z.string().min(1),
    file_data: z
      .string()
      .startsWith(
        'data:application/pdf;base64,',
        'Expected a base64-encoded data URL with an application/pdf MIME type',
      ),
  }),
})
const audioPart = z.strictObject({
  type: z.literal('input_audio'),
  input_audio: z.strictObject({
    data: z.base64(),
    format: z.enum(['wav', 'mp3', 'aac', 'aiff', 'flac', 'm4a', 'ogg', 'pcm16']),
  }),
})
/** OpenRouter's. */
const videoPart = z.strictObject({ type: z.literal('video_url'), video_url: z.strictObject({ url: z.url() }) })
/** Mistral's. */
const documentPart = z.strictObject({
  type: z.literal('document_url'),
  document_url: z.url(),
  ...known('document_name'),
})
const userPart = z.discriminatedUnion('type', [textPart, imagePart, filePart, audioPart, videoPart, documentPart])
/** Mistral's. */
const thinkingPart = z.strictObject({ type: z.literal('thinking'), thinking: z.array(textPart) })
const words = z.union([z.string(), z.array(textPart).min(1)])
const toolCall = z.strictObject({
  id: z.string().min(1),
  type: z.literal('function'),
  function: z.strictObject({ name: toolName, arguments: z.string() }),
  ...known('extra_content'),
})

const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'developer']), content: words, ...known('name') }),
  z.strictObject({
    role: z.literal('user'),
    ...known('name'),
    content: z.union([z.string(), z.array(userPart).min(1)]),
  }),
  z
    .strictObject({
      role: z.literal('assistant'),
      content: z.union([words, z.array(z.union([textPart, thinkingPart])).min(1)]).nullish(),
      refusal: z.string().nullish(),
      tool_calls: z.array(toolCall).min(1).optional(),
      ...known('name audio reasoning_content reasoning reasoning_text reasoning_details extra_content'),
    })
    .refine((turn) => (turn.content ?? turn.refusal ?? turn.tool_calls) !== undefined, 'content must be set'),
  z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: words }),
])

function callsAreAnswered(messages: z.infer<typeof message>[]): boolean {
  let open = new Set<string>()
  for (const turn of messages) {
    if (turn.role === 'tool' ? !open.delete(turn.tool_call_id) : open.size > 0) return false
    if (turn.role === 'assistant') open = new Set(turn.tool_calls?.map(({ id }) => id))
  }
  return open.size === 0
}

const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({ name: toolName, parameters: object.optional(), ...known('description strict') }),
})

const body = z
  .strictObject({
    model: z.string().min(1),
    messages: z
      .array(message)
      .min(1)
      .refine(callsAreAnswered, "each of 'tool_calls' must be followed by one message with role 'tool'"),
    max_tokens: z.int().min(1).optional(),
    max_completion_tokens: z.int().min(1).optional(),
    temperature: z.number().min(0).max(2).optional(),
    top_p: z.number().min(0).max(1).optional(),
    stop: z.union([z.string(), z.array(z.string()).min(1).max(4)]).optional(),
    reasoning_effort: z.enum(EFFORTS).optional(),
    stream: z.boolean().optional(),
    stream_options: z.strictObject(known('include_usage include_obfuscation')).optional(),
    response_format: z
      .discriminatedUnion('type', [
        z.strictObject({ type: z.enum(['text', 'json_object']) }),
        z.strictObject({
          type: z.literal('json_schema'),
          json_schema: z.strictObject({ name: toolName, schema: object, ...known('description strict') }),
        }),
      ])
      .optional(),
    tools: z.array(tool).min(1).optional(),
    tool_choice: z
      .union([
        z.enum(['auto', 'none', 'required']),
        z.strictObject({ type: z.literal('function'), function: z.strictObject({ name: toolName }) }),
      ])
      .optional(),
    parallel_tool_calls: z.boolean().optional(),
    ...known(`audio frequency_penalty logit_bias logprobs metadata modalities moderation n prediction presence_penalty
      prompt_cache_key prompt_cache_options prompt_cache_retention safety_identifier seed service_tier store top_logprobs
      user verbosity web_search_options`),
  })
  .refine((sent) => !(sent.max_tokens && sent.max_completion_tokens), 'Two token limits cannot be set at once.')
  .refine((sent) => !sent.stream_options || sent.stream, "'stream_options' is only allowed when 'stream' is enabled.")
  .refine(
    (sent) => sent.tools ?? (sent.tool_choice ?? sent.parallel_tool_calls) === undefined,
    "'tool_choice' and 'parallel_tool_calls' are only allowed when 'tools' are specified.",
  )
  .refine(
    (sent) => sent.response_format?.type !== 'json_object' || mentionsJson(sent.messages),
    "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.",
  )

const FINISH = { stop: 'stop', max_tokens: 'length', tool_use: 'tool_calls', content_filter: 'content_filter' }
const HEAD = { id: RESPONSE_ID, created: CREATED }

function usageOf(usage: TokenCounts): JsonObject {
  return {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cache_read, cache_write_tokens: usage.cache_write },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  }
}

function whole({ model, text, reasoning, tool_calls, stop, usage }: FullAnswer): JsonObject {
  const calls = tool_calls.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }))
  const said = {
    role: 'assistant',
    content: text.join('') || null,
    refusal: null,
    annotations: [],
    reasoning_content: reasoning.join('') || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  }
  return {
    ...HEAD,
    model,
    object: 'chat.completion',
    choices: [{ index: 0, message: said, logprobs: null, finish_reason: FINISH[stop] }],
    usage: usage ? usageOf(usage) : undefined,
  }
}

function frames({ model, text, reasoning, tool_calls, stop, usage }: FullAnswer, request?: JsonObject): string[] {
  const chunk = (fields: JsonObject): string =>
    dataFrame({ ...HEAD, model, object: 'chat.completion.chunk', ...fields })
  const wantsUsage = !request || (isObject(request.stream_options) && request.stream_options.include_usage === true)
  const choice = (delta: JsonObject, finish_reason: string | null = null): string =>
    chunk({ choices: [{ index: 0, delta, logprobs: null, finish_reason }], usage: wantsUsage ? null : undefined })
  return [
    choice({ role: 'assistant', content: '', refusal: null }),
    ...reasoning.map((reasoning_content) => choice({ reasoning_content })),
    ...text.map((content) => choice({ content })),
    ...tool_calls.flatMap((call, index) => [
      choice({ tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } }] }),
      ...argumentDeltas(call).map((piece) => choice({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
    choice({}, FINISH[stop]),
    ...(usage && wantsUsage ? [chunk({ choices: [], usage: usageOf(usage) })] : []),
    'data: [DONE]\n\n',
  ]
}

export const chatCompletions: Vendor = { ...openai, path: /^\/v1\/chat\/completions$/, body, whole, frames }
