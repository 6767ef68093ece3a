import { COMMON_OPTIONS } from '../common-options.ts'
import { OPENAI_OPTIONS } from '../openai-options.ts'
import type { OptionValues } from '../option.ts'

export const RESPONSES_OPTIONS = {
  ...OPENAI_OPTIONS,
  ...COMMON_OPTIONS,
}

export type ResponsesOptions = OptionValues<typeof RESPONSES_OPTIONS>
