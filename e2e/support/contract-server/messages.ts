// https://docs.anthropic.com/en/api/messages
import { z } from 'zod'
import type { JsonObject } from '#shared/json.ts'
import { argumentDeltas, type FullAnswer, RESPONSE_ID, type TokenCounts } from './answer.ts'
import { known, merged, namedFrame, object, sameItems, toolName, type Vendor } from './vendor.ts'
import { anthropicCitations, anthropicSearch, ENCRYPTED_PAGE } from './web-search.ts'

const CACHED = known('cache_control')
const nonBlank = z.string().regex(/\S/, 'text content blocks must contain non-whitespace text')
const encrypted = z.literal(ENCRYPTED_PAGE, 'Invalid `encrypted_content` in `search_result` block')
const citations = z.array(z.looseObject({ encrypted_index: encrypted.optional() })).nullish()
const textBlock = z.strictObject({ type: z.literal('text'), text: nonBlank, citations, ...CACHED })
const urlSource = z.strictObject({ type: z.literal('url'), url: z.url({ protocol: /^https?$/ }) })
const fileSource = z.strictObject({ type: z.literal('file'), file_id: z.string() })
const imageBlock = z.strictObject({
  type: z.literal('image'),
  source: z.discriminatedUnion('type', [
    urlSource,
    fileSource,
    z.strictObject({
      type: z.literal('base64'),
      media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
      data: z.base64(),
    }),
  ]),
  ...CACHED,
})
const documentBlock = z.strictObject({
  type: z.literal('document'),
  source: z.discriminatedUnion('type', [
    urlSource,
    fileSource,
    z.strictObject({ type: z.literal('base64'), media_type: z.literal('application/pdf'), data: z.base64() }),
    z.strictObject({ type: z.literal('text'), media_type: z.literal('text/plain'), data: z.string() }),
  ]),
  title: z.string().min(1).max(500).nullish(),
  ...known('cache_control citations context'),
})
const toolReference = z.strictObject({ type: z.literal('tool_reference'), tool_name: toolName, ...CACHED })
const userBlock = z.discriminatedUnion('type', [
  textBlock,
  imageBlock,
  documentBlock,
  z.strictObject({ type: z.literal('container_upload'), file_id: z.string(), ...CACHED }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.union([textBlock, imageBlock, documentBlock, toolReference]))]).optional(),
    is_error: z.boolean().optional(),
    ...CACHED,
  }),
])
const assistantBlock = z.discriminatedUnion('type', [
  textBlock,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string().min(1) }),
  z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.looseObject({ type: z.literal('server_tool_use'), id: z.string().regex(/^srvtoolu_\w+$/) }),
  z.looseObject({
    type: z.literal('web_search_tool_result'),
    content: z.array(z.looseObject({ encrypted_content: encrypted })),
  }),
  z.strictObject({
    type: z.literal('tool_use'),
    id: z.string().regex(/^[\w-]+$/),
    name: toolName,
    input: object,
    ...known('cache_control caller'),
  }),
  z.looseObject({
    type: z.enum([
      'compaction',
      'advisor_tool_result',
      'bash_code_execution_tool_result',
      'code_execution_tool_result',
      'text_editor_code_execution_tool_result',
      'tool_search_tool_result',
      'web_fetch_tool_result',
    ]),
  }),
])
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: z.union([nonBlank, z.array(userBlock).min(1)]) }),
  z.strictObject({ role: z.literal('assistant'), content: z.union([nonBlank, z.array(assistantBlock).min(1)]) }),
  z.strictObject({
    role: z.literal('system'),
    content: z.union([
      nonBlank,
      z.array(z.union([textBlock, z.looseObject({ type: z.literal('tool_addition') })])).min(1),
    ]),
  }),
])
type Turn = z.infer<typeof message>

type Content = Exclude<Turn['content'], string>[number][]

function contentOf(turn?: Turn): Content {
  return typeof turn?.content === 'string' ? [{ type: 'text', text: turn.content }] : (turn?.content ?? [])
}

/** A system turn takes no part in the rules of order. */
function conversation(turns: Turn[]): Turn[] {
  return merged(
    turns.filter(({ role }) => role !== 'system'),
    (first, second) => ({ ...first, content: [...contentOf(first), ...contentOf(second)] }) as Turn,
  )
}

function idsAreUnique(turns: Turn[]): boolean {
  const ids = turns.flatMap(contentOf).flatMap((block) => (block.type === 'tool_use' ? [block.id] : []))
  return new Set(ids).size === ids.length
}

function toolLoopOpensWithThinking(turns: Turn[]): boolean {
  const asked = turns.findLastIndex((turn) => turn.role === 'user' && contentOf(turn)[0]?.type !== 'tool_result')
  return contentOf(turns[asked + 1])[0]?.type.endsWith('thinking') ?? true
}

function callsAreAnswered(turns: Turn[]): boolean {
  return [undefined, ...turns].every((turn, next) => {
    const calls = contentOf(turn).flatMap((block) => (block.type === 'tool_use' ? [block.id] : []))
    const following = contentOf(turns[next])
    const results = following.flatMap((block) => (block.type === 'tool_result' ? [block.tool_use_id] : []))
    return sameItems(calls, results) && following.slice(0, calls.length).every(({ type }) => type === 'tool_result')
  })
}

function callsEndTheirTurn(turns: Turn[]): boolean {
  return turns
    .map(contentOf)
    .every((blocks) => blocks.at(-1)?.type !== 'text' || !blocks.some(({ type }) => type === 'tool_use'))
}

function prefillIsTrimmed(turns: Turn[]): boolean {
  const [turn, block] = [turns.at(-1), contentOf(turns.at(-1)).at(-1)]
  return turn?.role !== 'assistant' || block?.type !== 'text' || !/\s$/.test(block.text)
}

const inputSchema = object.refine(
  ({ oneOf, allOf, anyOf }) => !oneOf && !allOf && !anyOf,
  'input_schema does not support oneOf, allOf, or anyOf at the top level',
)

const functionTool = z.strictObject({
  name: toolName,
  input_schema: inputSchema,
  ...known('type description strict cache_control defer_loading eager_input_streaming'),
})
const builtInTool = z.looseObject({
  type: z.string().regex(/^(advisor|code_execution|memory|tool_search_tool_\w+|web_fetch)_\d{8}$/),
  name: toolName,
})
const searchTool = z
  .strictObject({
    type: z.string().startsWith('web_search_'),
    name: z.literal('web_search'),
    user_location: z.looseObject({ type: z.literal('approximate') }).nullish(),
    allowed_domains: z.array(z.string()).nullish(),
    blocked_domains: z.array(z.string()).nullish(),
    ...known('max_uses cache_control'),
  })
  .refine((tool) => !tool.allowed_domains || !tool.blocked_domains, 'Use allowed_domains or blocked_domains, not both.')

const body = z
  .strictObject({
    model: z.string().min(1),
    max_tokens: z.int().min(1),
    messages: z
      .array(message)
      .min(1)
      .refine(([first]) => first?.role !== 'system', "use the top-level 'system' parameter for the initial prompt")
      .transform(conversation)
      .refine(idsAreUnique, '`tool_use` ids must be unique')
      .refine(callsAreAnswered, 'each `tool_use` block must have a `tool_result` block immediately after')
      .refine(callsEndTheirTurn, '`tool_use` ids were found without `tool_result` blocks immediately after')
      .refine(prefillIsTrimmed, 'final assistant content cannot end with trailing whitespace'),
    system: z.union([z.string(), z.array(textBlock)]).optional(),
    temperature: z.number().min(0).max(1).optional(),
    top_p: z.number().min(0).max(1).optional(),
    stop_sequences: z.array(nonBlank).optional(),
    stream: z.boolean().optional(),
    thinking: z
      .discriminatedUnion('type', [
        z.strictObject({ type: z.literal('enabled'), budget_tokens: z.int().min(1024), ...known('display') }),
        z.strictObject({ type: z.literal('adaptive'), ...known('display') }),
        z.strictObject({ type: z.literal('disabled') }),
      ])
      .optional(),
    output_config: z
      .strictObject({
        effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
        format: z.strictObject({ type: z.literal('json_schema'), schema: object }).optional(),
        ...known('task_budget'),
      })
      .optional(),
    tools: z
      .array(z.union([functionTool, searchTool, builtInTool]))
      .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, 'Tool names must be unique.')
      .optional(),
    tool_choice: z
      .discriminatedUnion('type', [
        z.strictObject({ type: z.enum(['auto', 'any', 'none']), ...known('disable_parallel_tool_use') }),
        z.strictObject({ type: z.literal('tool'), name: toolName, ...known('disable_parallel_tool_use') }),
      ])
      .optional(),
    ...known('cache_control container context_management inference_geo metadata service_tier speed top_k'),
  })
  .refine(
    ({ thinking, max_tokens }) => thinking?.type !== 'enabled' || thinking.budget_tokens < max_tokens,
    '`max_tokens` must be greater than `thinking.budget_tokens`.',
  )
  .refine(
    (sent) => sent.thinking?.type !== 'enabled' || toolLoopOpensWithThinking(sent.messages),
    'When `thinking` is enabled, a final `assistant` message must start with a thinking block.',
  )
  .refine(
    ({ thinking, tool_choice }) => thinking?.type !== 'enabled' || !['any', 'tool'].includes(tool_choice?.type ?? ''),
    'Thinking may not be enabled when tool_choice forces tool use.',
  )

/** A content block as it opens and as a whole, with the deltas between. */
interface Block {
  opened: JsonObject
  deltas: JsonObject[]
  done: JsonObject
}

function blocksOf(answer: FullAnswer): Block[] {
  const { text, reasoning, signature, tool_calls, search } = answer
  const cited = anthropicCitations(answer)
  const thought = {
    opened: { type: 'thinking', thinking: '', signature: '' },
    deltas: [
      ...reasoning.map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature },
    ],
    done: { type: 'thinking', thinking: reasoning.join(''), signature },
  }
  const said = {
    opened: { type: 'text', text: '' },
    deltas: [
      ...(cited ?? []).map((citation) => ({ type: 'citations_delta', citation })),
      ...text.map((piece) => ({ type: 'text_delta', text: piece })),
    ],
    done: { type: 'text', text: text.join(''), citations: cited },
  }
  const searched = (search ? anthropicSearch(search) : []).map((done) => ({
    opened: done.input ? { ...done, input: {} } : done,
    deltas: done.input ? [{ type: 'input_json_delta', partial_json: JSON.stringify(done.input) }] : [],
    done,
  }))
  const calls = tool_calls.map((call) => ({
    opened: { type: 'tool_use', ...call, input: {} },
    deltas: argumentDeltas(call).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    done: { type: 'tool_use', ...call },
  }))
  return [...(reasoning.length > 0 ? [thought] : []), ...searched, ...(text.length > 0 ? [said] : []), ...calls]
}

/** Anthropic's input count leaves the cache out. */
function inputUsage({ input, cache_read, cache_write }: TokenCounts): JsonObject {
  return {
    input_tokens: input - (cache_read ?? 0) - (cache_write ?? 0),
    cache_read_input_tokens: cache_read ?? null,
    cache_creation_input_tokens: cache_write ?? null,
  }
}

function outputUsage({ output, reasoning }: TokenCounts): JsonObject {
  return {
    output_tokens: output,
    output_tokens_details: reasoning === undefined ? null : { thinking_tokens: reasoning },
  }
}

const STOP = { stop: 'end_turn', max_tokens: 'max_tokens', tool_use: 'tool_use', content_filter: 'refusal' }
const HEAD = { id: RESPONSE_ID, type: 'message', role: 'assistant', stop_sequence: null }

function whole(answer: FullAnswer): JsonObject {
  const { stop, usage } = answer
  return {
    ...HEAD,
    model: answer.model,
    content: blocksOf(answer).map(({ done }) => done),
    stop_reason: STOP[stop],
    ...(usage && { usage: { ...inputUsage(usage), ...outputUsage(usage) } }),
  }
}

function frames(answer: FullAnswer): string[] {
  const { stop, usage } = answer
  const firstUsage = usage && { usage: { ...inputUsage(usage), output_tokens: 1 } }
  const lastUsage = usage && { usage: outputUsage(usage) }
  return [
    { type: 'message_start', message: { ...HEAD, model: answer.model, content: [], stop_reason: null, ...firstUsage } },
    { type: 'ping' },
    ...blocksOf(answer).flatMap(({ opened, deltas }, index) => [
      { type: 'content_block_start', index, content_block: opened },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: STOP[stop], stop_sequence: null }, ...lastUsage },
    { type: 'message_stop' },
  ].map(namedFrame)
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

export const messages: Vendor = {
  base_path: '',
  path: /^\/v1\/messages$/,
  models_path: '/v1/models',
  request_id_header: 'request-id',
  checkHeaders(headers, key) {
    if (key !== null && headers['x-api-key'] !== key) {
      return { status: 401, message: headers['x-api-key'] ? 'invalid x-api-key' : 'x-api-key header is required' }
    }
    if (!headers['anthropic-version']) return { status: 400, message: 'anthropic-version: header is required' }
    return undefined
  },
  body,
  streams: (_url, sent) => sent.stream === true,
  whole,
  frames,
  error: ({ status, message, code }) => ({
    type: 'error',
    error: { type: code ?? ERROR_TYPES[status] ?? 'api_error', message },
  }),
  modelList: (ids) => ({
    data: ids.map((id) => ({ type: 'model', id, display_name: id, created_at: '2025-06-15T00:00:00Z' })),
    has_more: false,
    first_id: ids[0],
    last_id: ids.at(-1),
  }),
}
