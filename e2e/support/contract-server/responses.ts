// https://platform.openai.com/docs/api-reference/responses/create
import { z } from 'zod'
import type { JsonObject } from '#shared/json.ts'
import { argumentDeltas, type FullAnswer, RESPONSE_ID, type TokenCounts, type ToolCall } from './answer.ts'
import { CREATED, EFFORTS, mentionsJson, openai } from './openai.ts'
import { known, namedFrame, object, toolName, type Vendor } from './vendor.ts'
import { openaiCitations, openaiSearch } from './web-search.ts'

const inputPart = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('input_text'), text: z.string(), ...known('prompt_cache_breakpoint') }),
  z
    .strictObject({
      type: z.literal('input_image'),
      image_url: z.url().optional(),
      file_id: z.string().optional(),
      ...known('detail'),
    })
    .refine(({ image_url, file_id }) => !image_url !== !file_id, "Provide either 'image_url' or 'file_id'."),
  z
    .strictObject({
      type: z.literal('input_file'),
      filename: z.string().min(1).optional(),
      file_data: z
        .string()
        .regex(/^data:(application|text)\/[\w.+-]+;base64,/, 'unsupported MIME type')
        .optional(),
      file_url: z.url({ protocol: /^https?$/ }).optional(),
      file_id: z.string().optional(),
      ...known('detail'),
    })
    .refine(
      ({ filename, file_data, file_url, file_id }) =>
        file_url || file_id ? !filename && !file_data : filename && file_data,
      "Provide either 'file_url', 'file_id', or 'filename' and 'file_data'.",
    ),
])
const outputPart = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('output_text'), text: z.string(), ...known('annotations logprobs') }),
  z.strictObject({ type: z.literal('refusal'), refusal: z.string() }),
])
const inputContent = z.union([z.string(), z.array(inputPart).min(1)])
const messageType = z.literal('message').optional()

const item = z.union([
  z.looseObject({
    type: z
      .string()
      .regex(/^((web|file|tool)_search|code_interpreter|image_generation|mcp)_|^(compaction|additional_tools)$/)
      .transform(() => 'hosted' as const),
  }),
  z.strictObject({
    type: messageType,
    role: z.enum(['user', 'system', 'developer']),
    content: inputContent,
    ...known('id status'),
  }),
  z.strictObject({
    type: messageType,
    role: z.literal('assistant'),
    content: z.union([z.string(), z.array(outputPart)]),
    ...known('id status phase'),
  }),
  z.strictObject({
    type: z.literal('reasoning'),
    summary: z.array(z.strictObject({ type: z.literal('summary_text'), text: z.string() })),
    ...known('id status content encrypted_content'),
  }),
  z.strictObject({
    type: z.literal('function_call'),
    call_id: z.string().min(1).max(64),
    name: toolName,
    arguments: z.string(),
    ...known('id status namespace'),
  }),
  z.strictObject({
    type: z.literal('function_call_output'),
    call_id: z.string().min(1).max(64),
    output: inputContent,
    ...known('id status'),
  }),
  z.strictObject({ type: z.literal('item_reference'), id: z.string() }),
])

function callsAreAnswered(items: z.infer<typeof item>[]): boolean {
  const open = new Set<string>()
  for (const sent of items) {
    if (sent.type === 'function_call') open.add(sent.call_id)
    if (sent.type === 'function_call_output' && !open.delete(sent.call_id)) return false
  }
  return open.size === 0
}

const format = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['text', 'json_object']) }),
  z.strictObject({ type: z.literal('json_schema'), name: toolName, schema: object, ...known('description strict') }),
])
const tool = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('function'),
    name: toolName,
    parameters: object,
    ...known('description strict defer_loading'),
  }),
  z.looseObject({
    type: z.enum(['web_search', 'file_search', 'code_interpreter', 'image_generation', 'mcp']),
  }),
  z.looseObject({ type: z.enum(['namespace', 'tool_search']) }),
])

const body = z
  .strictObject({
    model: z.string().min(1),
    input: z.union([z.string(), z.array(item).min(1)]),
    instructions: z.string().optional(),
    max_output_tokens: z.int().min(16).optional(),
    temperature: z.number().min(0).max(2).optional(),
    top_p: z.number().min(0).max(1).optional(),
    reasoning: z.strictObject({ effort: z.enum(EFFORTS).optional(), ...known('summary context mode') }).optional(),
    store: z.boolean().optional(),
    stream: z.boolean().optional(),
    stream_options: z.strictObject(known('include_obfuscation')).optional(),
    text: z.strictObject({ format: format.optional(), ...known('verbosity') }).optional(),
    tools: z.array(tool).optional(),
    tool_choice: z
      .union([
        z.enum(['auto', 'none', 'required']),
        z.strictObject({ type: z.literal('function'), name: toolName }),
        z.strictObject({
          type: z.literal('allowed_tools'),
          mode: z.enum(['auto', 'required']),
          tools: z.array(object),
        }),
      ])
      .optional(),
    previous_response_id: z.string().nullish(),
    conversation: z.unknown().optional(),
    ...known(`background client_metadata context_management include max_tool_calls metadata moderation
      parallel_tool_calls prompt prompt_cache_key prompt_cache_options prompt_cache_retention
      safety_identifier service_tier top_logprobs truncation user`),
  })
  .refine(
    // The calls that a stored response made are not in the input.
    ({ input, previous_response_id, conversation }) =>
      typeof input === 'string' || previous_response_id || conversation || callsAreAnswered(input),
    'Each function call needs one tool output with its call_id.',
  )
  // The word does not count in `instructions`.
  .refine(
    (sent) => sent.text?.format?.type !== 'json_object' || mentionsJson(sent.input),
    "Response input messages must contain the word 'json' in some form to use 'text.format' of type 'json_object'.",
  )

/** An output item as it opens and as it ends, with the events between. */
interface Output {
  opened: JsonObject
  events: JsonObject[]
  done: JsonObject
}

function reasoningOutput({ reasoning, signature }: FullAnswer): Output {
  const opened = { type: 'reasoning', id: 'rs_1', summary: [] }
  const part = { type: 'summary_text', text: reasoning.join('') }
  const events = [
    { type: 'response.reasoning_summary_part.added', part: { ...part, text: '' } },
    ...reasoning.map((delta) => ({ type: 'response.reasoning_summary_text.delta', delta })),
    { type: 'response.reasoning_summary_text.done', text: part.text },
    { type: 'response.reasoning_summary_part.done', part },
  ].map((event) => ({ ...event, summary_index: 0 }))
  return { opened, events, done: { ...opened, summary: [part], encrypted_content: signature } }
}

function messageOutput(answer: FullAnswer): Output {
  const { text } = answer
  const opened = { type: 'message', id: 'msg_1', role: 'assistant', status: 'in_progress', content: [] }
  const part = { type: 'output_text', text: text.join(''), annotations: openaiCitations(answer) }
  const events = [
    { type: 'response.content_part.added', part: { ...part, text: '', annotations: [] } },
    ...text.map((delta) => ({ type: 'response.output_text.delta', delta, logprobs: [] })),
    { type: 'response.output_text.done', text: part.text, logprobs: [] },
    { type: 'response.content_part.done', part },
  ].map((event) => ({ ...event, content_index: 0 }))
  return { opened, events, done: { ...opened, status: 'completed', content: [part] } }
}

function callOutput(call: ToolCall): Output {
  const head = { type: 'function_call', id: `fc_${call.id}`, call_id: call.id, name: call.name }
  const json = JSON.stringify(call.input)
  return {
    opened: { ...head, status: 'in_progress', arguments: '' },
    events: [
      ...argumentDeltas(call).map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
      { type: 'response.function_call_arguments.done', name: call.name, arguments: json },
    ],
    done: { ...head, status: 'completed', arguments: json },
  }
}

function outputsOf(answer: FullAnswer, request: JsonObject | undefined): Output[] {
  const done = answer.search && openaiSearch(answer.search, request)
  return [
    ...(answer.reasoning.length > 0 ? [reasoningOutput(answer)] : []),
    ...(done ? [{ opened: { ...done, status: 'in_progress', action: undefined }, events: [], done }] : []),
    ...(answer.text.length > 0 ? [messageOutput(answer)] : []),
    ...answer.tool_calls.map(callOutput),
  ]
}

function usageOf(usage: TokenCounts): JsonObject {
  return {
    input_tokens: usage.input,
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    input_tokens_details: { cached_tokens: usage.cache_read, cache_write_tokens: usage.cache_write },
    output_tokens_details: { reasoning_tokens: usage.reasoning },
  }
}

const INCOMPLETE = { stop: null, tool_use: null, max_tokens: 'max_output_tokens', content_filter: 'content_filter' }
const HEAD = { id: RESPONSE_ID, object: 'response', created_at: CREATED, error: null }

function whole(answer: FullAnswer, request?: JsonObject): JsonObject {
  const reason = INCOMPLETE[answer.stop]
  return {
    ...HEAD,
    model: answer.model,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason && { reason },
    output: outputsOf(answer, request).map(({ done }) => done),
    usage: answer.usage && usageOf(answer.usage),
  }
}

function frames(answer: FullAnswer, request?: JsonObject): string[] {
  const begun = {
    ...HEAD,
    model: answer.model,
    status: 'in_progress',
    incomplete_details: null,
    output: [],
    usage: null,
  }
  return [
    { type: 'response.created', response: begun },
    { type: 'response.in_progress', response: begun },
    ...outputsOf(answer, request).flatMap(({ opened, events, done }, output_index) => [
      { type: 'response.output_item.added', output_index, item: opened },
      ...events.map((event) => ({ ...event, output_index, item_id: opened.id })),
      { type: 'response.output_item.done', output_index, item: done },
    ]),
    { type: INCOMPLETE[answer.stop] ? 'response.incomplete' : 'response.completed', response: whole(answer, request) },
  ].map((event, sequence_number) => namedFrame({ ...event, sequence_number }))
}

export const responses: Vendor = { ...openai, path: /^\/v1\/responses$/, body, whole, frames }
