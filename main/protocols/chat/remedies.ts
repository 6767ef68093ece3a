import { COMMON_REMEDIES, type Remedy, turnOn } from '../options/remedy.ts'
import type { ChatOptions } from './options.ts'

/** A complaint about the limit's value, which the other field would not mend. */
const ABOUT_THE_VALUE =
  /too (large|high|low|small)|(less|greater) than|at (most|least)|between|range|exceed|was reached/i

export const REMEDIES: Remedy<ChatOptions>[] = [
  {
    reason: 'token_field',
    options: (said, { token_field = 'max_tokens' }) =>
      said.includes(token_field) &&
      !ABOUT_THE_VALUE.test(said) && {
        token_field: token_field === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens',
      },
  },
  {
    reason: 'stream_usage',
    options: (said, { stream_usage = true }) =>
      stream_usage && /stream_?options|include_usage/i.test(said) && { stream_usage: false },
  },
  turnOn('short_tool_ids', /tool.call.id.{0,120}length of 9/is),
  turnOn('assistant_after_tools', /role .user. after role .tool./i),
  turnOn(
    'reasoning_on_every_turn',
    /missing .?reasoning_content|reasoning_content.{0,60}(missing|passed back|required)/i,
  ),
  ...COMMON_REMEDIES,
]
