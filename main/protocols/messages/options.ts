import { COMMON_OPTIONS, EFFORT_OPTIONS } from '../options/common-options.ts'
import { choice, numeric, type OptionValues, token } from '../options/option.ts'

export const MESSAGES_OPTIONS = {
  thinking_style: choice(['budget', 'adaptive'], 'budget'),
  reasoning_budget: numeric({ min: 0, max: 1_000_000, integer: true }),
  // Compatible servers speak this version, whatever the SDK's own default is.
  api_version: token('2023-06-01', { header: 'anthropic-version', default: '2023-06-01' }),
  beta: token('interleaved-thinking-2025-05-14', { header: 'anthropic-beta', is_list: true }),
  ...EFFORT_OPTIONS,
  ...COMMON_OPTIONS,
}

export type MessagesOptions = OptionValues<typeof MESSAGES_OPTIONS>
