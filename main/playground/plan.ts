import type { z } from 'zod'
import { readSchema, readTools } from '#main/client/read-definitions.ts'
import type { RunnableTool } from '#main/client/run-tools.ts'
import { invalidInput } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Message, ModelRequest, ToolDefinition } from '#shared/neutral.ts'
import type { Setup, Tuning } from '#shared/playground.ts'
import { BUILT_IN } from './built-in-tools.ts'

/** All that one answer asks of its model. */
export interface Plan {
  request: ModelRequest
  validator?: z.ZodType<JsonObject>
  built_in_tools: RunnableTool[]
  own_tools: ToolDefinition[]
}

/** Reads the setup as it was typed, and refuses what is wrong with it. */
export async function planAnswer(setup: Setup, messages: Message[], tuning?: Tuning): Promise<Plan> {
  const built_in_tools = [...new Set(setup.built_in_tools)].map((name) => BUILT_IN[name])
  const own_tools = setup.own_tools.trim() ? await readTools(setup.own_tools) : []
  const clash = own_tools.find((own) => built_in_tools.some(({ name }) => name === own.name))
  if (clash) throw invalidInput('tools', 'tool_is_built_in', { name: clash.name })

  const request = { messages, ...tuning, ...(setup.system.trim() && { system: setup.system }) }
  if (!setup.json) return { request, built_in_tools, own_tools }
  const { schema, validator } = setup.schema.trim() ? await readSchema(setup.schema) : {}
  if (built_in_tools.length + own_tools.length > 0) throw invalidInput('tools', 'json_with_tools')
  return { request: { ...request, json: { schema } }, validator, built_in_tools, own_tools }
}
