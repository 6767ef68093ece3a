import { z } from 'zod'
import { COMMON_OPTIONS, OPENAI_OPTIONS } from '../options/common-options.ts'
import { choice, flag, numeric, type OptionValues, structured } from '../options/option.ts'

export const CHAT_OPTIONS = {
  token_field: choice(['max_tokens', 'max_completion_tokens'], 'max_tokens'),
  stream_usage: flag({ default: true }),
  thinking: structured(
    () => z.strictObject({ type: z.enum(['enabled', 'disabled']), clear_thinking: z.boolean().optional() }),
    { type: 'enabled' },
    { field: 'thinking' },
  ),
  frequency_penalty: numeric({ min: -2, max: 2 }, { field: 'frequency_penalty' }),
  presence_penalty: numeric({ min: -2, max: 2 }, { field: 'presence_penalty' }),
  seed: numeric({ integer: true }, { field: 'seed' }),
  short_tool_ids: flag({ default: false }),
  assistant_after_tools: flag({ default: false }),
  reasoning_on_every_turn: flag({ default: false }),
  ...OPENAI_OPTIONS,
  ...COMMON_OPTIONS,
}

export type ChatOptions = OptionValues<typeof CHAT_OPTIONS>
