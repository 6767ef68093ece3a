import { z } from 'zod'
import { COMMON_OPTIONS, OPENAI_OPTIONS } from '../options/common-options.ts'
import { choice, flag, numeric, type OptionValues, structured } from '../options/option.ts'
import { COMMON_REMEDIES, type Remedy, turnOn } from '../options/remedies.ts'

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

/** Matches an error about the limit's value, which renaming the field would not fix. */
const ABOUT_THE_VALUE =
  /too (large|high|low|small)|(less|greater) than|at (most|least)|between|range|exceed|was reached/i

export const REMEDIES: Remedy<ChatOptions>[] = [
  {
    reason: 'token_field',
    options: (message, { token_field = 'max_tokens' }) =>
      message.includes(token_field) &&
      !ABOUT_THE_VALUE.test(message) && {
        token_field: token_field === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens',
      },
  },
  {
    reason: 'stream_usage',
    options: (message, { stream_usage = true }) =>
      stream_usage && /stream_?options|include_usage/i.test(message) && { stream_usage: false },
  },
  turnOn('short_tool_ids', /tool.call.id.{0,120}length of 9/is),
  turnOn('assistant_after_tools', /role .user. after role .tool./i),
  turnOn(
    'reasoning_on_every_turn',
    /missing .?reasoning_content|reasoning_content.{0,60}(missing|passed back|required)/i,
  ),
  ...COMMON_REMEDIES,
]
