import { z } from 'zod'
import { COMMON_OPTIONS, OPENAI_OPTIONS, PARTIAL_RESPONSES_OPTIONS } from '../options/common-options.ts'
import { choice, type OptionValues, structured } from '../options/option.ts'

// Functions and custom tools are the caller's to run, so they come with a request.
const hostedTool = (): z.ZodType<{ type: string }> =>
  z.looseObject({ type: z.string().regex(/^(?!(function|custom)$)\w+$/) })

export const RESPONSES_OPTIONS = {
  ...OPENAI_OPTIONS,
  hosted_tools: structured(() => z.array(hostedTool()).max(64), [{ type: 'web_search' }]),
  transport: choice(['http', 'websocket'], 'http'),
  ...PARTIAL_RESPONSES_OPTIONS,
  ...COMMON_OPTIONS,
}

export type ResponsesOptions = OptionValues<typeof RESPONSES_OPTIONS>
