import { COMMON_OPTIONS } from '../options/common-options.ts'
import { choice, numeric, type OptionValues, token } from '../options/option.ts'

export const GEMINI_OPTIONS = {
  thinking_style: choice(['budget', 'level'], 'budget'),
  reasoning_budget: numeric({ min: 0, max: 1_000_000, integer: true }),
  safety_threshold: choice(['OFF', 'BLOCK_NONE', 'BLOCK_ONLY_HIGH', 'BLOCK_MEDIUM_AND_ABOVE', 'BLOCK_LOW_AND_ABOVE']),
  api_version: token('v1beta'),
  ...COMMON_OPTIONS,
}

export type GeminiOptions = OptionValues<typeof GEMINI_OPTIONS>
