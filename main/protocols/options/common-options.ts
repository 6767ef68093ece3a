import { z } from 'zod'
import { REASONING_EFFORTS } from '#shared/neutral.ts'
import { choice, flag, numeric, type OptionValues, structured, token } from './option.ts'

const customPath = (): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .regex(/^\/(?!\/)[\w./:{}~%@-]*$/)
    .optional()

export const COMMON_OPTIONS = {
  reasoning_effort: choice(REASONING_EFFORTS),
  top_p: numeric({ min: 0, max: 1 }),
  auth_header: choice(['native', 'bearer', 'both', 'api-key'], 'native'),
  json_mode: choice(['native', 'prompt'], 'native'),
  stream_only: flag({ default: false }),
  text_tool_calls: flag({ default: false }),
  starts_in_reasoning: flag({ default: false }),
  paths: structured(() => z.strictObject({ chat: customPath(), models: customPath(), embeddings: customPath() }), {
    chat: '/generate',
  }),
  omit: structured(() => z.array(z.string().regex(/^[\w.-]{1,100}$/)).max(100), ['context_management']),
  extra_body: structured(() => z.record(z.string(), z.unknown()), { top_k: 40 }),
}

export type CommonOptions = OptionValues<typeof COMMON_OPTIONS>

/** What Chat Completions and Responses have in common. */
export const OPENAI_OPTIONS = {
  // Sent only beside tools, since it is refused without them.
  parallel_tool_calls: flag(),
  organization: token('org-abc123', { header: 'openai-organization' }),
  project: token('proj_abc123', { header: 'openai-project' }),
}
