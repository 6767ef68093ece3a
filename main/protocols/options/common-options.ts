import { z } from 'zod'
import { REASONING_EFFORTS } from '#shared/neutral.ts'
import { choice, flag, numeric, type Option, type OptionValues, structured, token } from './option.ts'

const customPath = (): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .regex(/^\/(?!\/)[\w./:{}~%@-]*$/)
    .optional()

export const ATTACHMENT_KINDS = ['image', 'pdf', 'audio', 'video', 'file'] as const
export type AttachmentKind = (typeof ATTACHMENT_KINDS)[number]

export const PATTERN_KINDS = ['unicode', 'lookaround', 'backreference', 'all'] as const
export type PatternKind = (typeof PATTERN_KINDS)[number]

const listOf = <const Value extends string>(values: readonly Value[], example: Value[]): Option<Value[]> =>
  structured(() => z.array(z.enum(values)).max(100), example)

/** The options that change a request's turns, tools or attachments. `reshaping/` applies them. */
const RESHAPING_OPTIONS = {
  unsupported_input: listOf(ATTACHMENT_KINDS, ['image', 'pdf']),
  forced_tools: choice(['native', 'without_thinking', 'prompt'], 'native'),
  tool_schemas: choice(['unchanged', 'typed', 'flat'], 'unchanged'),
  describe_patterns: listOf(PATTERN_KINDS, ['unicode']),
  drop_reasoning: flag({ default: false }),
  user_turn_last: flag({ default: false }),
  results_after_calls: flag({ default: false }),
  system_first: flag({ default: false }),
  no_web_search: flag({ default: false }),
}

/** For the protocols that send an effort by name. `reshaping/` applies these too. */
export const EFFORT_OPTIONS = {
  accepted_efforts: listOf(REASONING_EFFORTS, ['low', 'medium', 'high']),
  tools_effort: choice(REASONING_EFFORTS),
}

/** For a server that has only a part of Responses. `responses/body-format.ts` applies these. */
export const PARTIAL_RESPONSES_OPTIONS = {
  always_instructions: flag({ default: false }),
  never_store: flag({ default: false }),
  flat_tools: flag({ default: false }),
  omit_tools: structured(() => z.array(z.string().regex(/^[\w.:-]{1,100}$/)).max(100), ['image_generation']),
}

/** The names of all that `reshaping/` applies. */
export const RESHAPES: ReadonlySet<string> = new Set([
  ...Object.keys({ ...RESHAPING_OPTIONS, ...EFFORT_OPTIONS, ...PARTIAL_RESPONSES_OPTIONS }),
  'refused_reasoning',
  'json_in_words',
])

export const COMMON_OPTIONS = {
  reasoning_effort: choice(REASONING_EFFORTS),
  top_p: numeric({ min: 0, max: 1 }),
  auth_header: choice(['native', 'bearer', 'both', 'api-key'], 'native'),
  json_mode: choice(['native', 'prompt'], 'native'),
  stream_only: flag({ default: false }),
  text_tool_calls: flag({ default: false }),
  starts_in_reasoning: flag({ default: false }),
  ...RESHAPING_OPTIONS,
  paths: structured(() => z.strictObject({ chat: customPath(), models: customPath(), embeddings: customPath() }), {
    chat: '/generate',
  }),
  omit: structured(() => z.array(z.string().regex(/^[\w.-]{1,100}$/)).max(100), ['context_management']),
  extra_body: structured(() => z.record(z.string(), z.unknown()), { top_k: 40 }),
}

export type CommonOptions = OptionValues<typeof COMMON_OPTIONS>

/** A model's options together with its mends. The last three have no option, and only a mend sets them. */
export interface MendedOptions
  extends CommonOptions, OptionValues<typeof EFFORT_OPTIONS & typeof PARTIAL_RESPONSES_OPTIONS> {
  /** Fingerprints of the signatures that the endpoint has refused. */
  refused_reasoning?: string[]
  /** Fingerprints of the images and files that the endpoint has refused. */
  refused_attachments?: string[]
  /** Asks for JSON in the prompt. Unlike `json_mode`, it also changes a passed-on request. */
  json_in_words?: boolean
}

/** What Chat Completions and Responses have in common. */
export const OPENAI_OPTIONS = {
  // Sent only beside tools, since it is refused without them.
  parallel_tool_calls: flag(),
  organization: token('org-abc123', { header: 'openai-organization' }),
  project: token('proj_abc123', { header: 'openai-project' }),
  ...EFFORT_OPTIONS,
}
