// Applies the options that change a body's turns and tools, whether Modelbay or a gateway client wrote the body.
import type { JsonObject } from '#shared/json.ts'
import type { MendedOptions } from '../options/common-options.ts'
import type { Note } from '../sending/request-format.ts'
import { fingerprintOf } from './attachments.ts'
import type { BodyFormat, Reshaped } from './body-format.ts'
import { withAcceptedEffort, withToolsEffort } from './effort.ts'
import { withDescribedPatterns, withForcedTool, withObjectSchemas, withoutSearch } from './tools.ts'
import { withJsonInWords, withResultsAfterCalls, withSystemFirst, withUserTurnLast } from './turns.ts'

export * from './attachments.ts'
export { withTurns } from './turns.ts'

export function reshape(given: JsonObject, format: BodyFormat, options: MendedOptions, note: Note): Reshaped {
  const reshaped = format.reshape?.(given, options, note) ?? { body: given }

  /** Runs a step if its option is set, and logs it as `field` if it changed anything. */
  function apply<Value>(
    value: Value | false | undefined,
    field: string,
    step: (body: JsonObject, format: BodyFormat, value: Value) => JsonObject,
  ): void {
    const body = value ? step(reshaped.body, format, value) : reshaped.body
    if (body !== reshaped.body) note('rewritten', field)
    reshaped.body = body
  }

  apply(options.drop_reasoning, 'drop_reasoning', (body) => format.withoutReasoning(body, () => true))
  apply(options.refused_reasoning && new Set(options.refused_reasoning), 'drop_reasoning', (body, _, refused) =>
    format.withoutReasoning(body, (signature) => refused.has(fingerprintOf(signature))),
  )
  apply(options.no_web_search, 'no_web_search', withoutSearch)
  apply(options.results_after_calls, 'results_after_calls', withResultsAfterCalls)
  apply(options.json_in_words, 'json_mode', withJsonInWords)
  apply(options.system_first, 'system_first', withSystemFirst)
  apply(options.user_turn_last, 'user_turn_last', withUserTurnLast)
  apply(options.describe_patterns, 'describe_patterns', withDescribedPatterns)
  apply(options.tool_schemas, 'tool_schemas', withObjectSchemas)
  apply(options.accepted_efforts, 'reasoning_effort', withAcceptedEffort)
  apply(options.tools_effort, 'tools_effort', withToolsEffort)
  apply(
    options.forced_tools,
    options.forced_tools === 'prompt' ? 'forced_tool_in_words' : 'thinking_off',
    withForcedTool,
  )
  return reshaped
}
