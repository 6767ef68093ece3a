// A session that began on an OpenAI model may hold calls of the tools that OpenAI defines and the client runs. They
// are the agent's work so far, so they become ordinary calls and results.
import type { JsonObject } from '#shared/json.ts'
import { object } from '../reading/loose.ts'
import { asName, type DroppedFields } from '../serving/fields.ts'
import { readContent } from '../serving/openai-parts.ts'
import type { Turns } from '../serving/turns.ts'

const BUILT_IN = /^(local_shell|shell|apply_patch|computer)_call(_output)?$/
export const OUTPUT = { at: 'input[].output', prefix: 'input.output.' }

/** Returns false if the item is of another type. */
export function readBuiltInCall(type: string, item: JsonObject, turns: Turns, dropped: DroppedFields): boolean {
  const [, name, isOutput] = BUILT_IN.exec(type) ?? []
  if (!name) return false
  const id = asName(item.call_id ?? item.id, 'input[].call_id')
  const { action, operation, actions, output, status } = item
  if (!isOutput)
    turns.assistant({ type: 'tool_call', id, name, input: actions ? { actions } : object(action ?? operation) })
  else if (name === 'computer') turns.result(id, readContent([output], OUTPUT, dropped, false))
  else {
    const result = output ?? status ?? ''
    turns.result(id, [{ type: 'text', text: typeof result === 'string' ? result : JSON.stringify(result) }])
  }
  return true
}
