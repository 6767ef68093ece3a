// Reads what the script needs from a request of any protocol. Their field names do not clash, so one reader serves.
import { object, objects, string } from '#main/protocols/loose.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { Message, ModelRequest, ToolChoice, ToolDefinition, UserBlock } from '#shared/neutral.ts'

export function readRequest(body: JsonObject): ModelRequest {
  const turns = objects(body.messages ?? body.input ?? body.contents)
  const config = object(body.generationConfig)
  const format = body.response_format ?? object(body.text ?? body.output_config).format
  const schema = config.responseJsonSchema ?? object(object(format).json_schema ?? format).schema
  const system =
    body.system ?? body.instructions ?? body.systemInstruction ?? turns.filter(({ role }) => role === 'system')
  const effort = body.reasoning_effort ?? object(body.reasoning).effort
  const thinksNot =
    effort === 'none' || object(body.thinking).type === 'disabled' || object(config.thinkingConfig).thinkingBudget === 0
  return {
    system: wordsIn(system),
    messages: messagesOf(turns),
    tools: objects(body.tools).flatMap(toolsIn),
    tool_choice: choiceOf(body),
    reasoning_effort: thinksNot ? 'none' : undefined,
    json: (format ?? config.responseMimeType) ? { schema: isObject(schema) ? schema : undefined } : undefined,
  }
}

/** Every protocol keeps its words in a string, or under `text` in lists called `content` or `parts`. */
export function wordsIn(value: unknown): string {
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return value.map(wordsIn).join('')
  return isObject(value) ? wordsIn(value.text ?? value.content ?? value.parts) : ''
}

/** The script never looks at its own turns, so they stay empty. */
function messagesOf(turns: JsonObject[]): Message[] {
  const messages: Message[] = []
  for (const turn of turns.filter(({ role }) => role !== 'system')) {
    const last = messages.at(-1)
    const isUsers = turn.role === 'user' || turn.role === 'tool' || turn.type === 'function_call_output'
    if (!isUsers) messages.push({ role: 'assistant', content: [] })
    else if (last?.role === 'user') last.content.push(...blocksIn(turn))
    else messages.push({ role: 'user', content: blocksIn(turn) })
  }
  return messages
}

function blocksIn(value: unknown): UserBlock[] {
  if (typeof value === 'string') return [{ type: 'text', text: value }]
  if (Array.isArray(value)) return value.flatMap(blocksIn)
  if (!isObject(value)) return []
  const { output, error } = object(object(value.functionResponse).response)
  if (value.functionResponse || value.tool_call_id || value.tool_use_id || value.call_id) {
    const text = wordsIn(output ?? error ?? value.output ?? value.content)
    const is_error = Boolean(value.is_error ?? error)
    return [{ type: 'tool_result', tool_call_id: '', content: [{ type: 'text', text }], is_error }]
  }
  const image = object(value.image_url).url ?? value.image_url ?? object(value.source ?? value.inlineData).data
  if (!image) return blocksIn(value.text ?? value.content ?? value.parts)
  return [{ type: 'image', source: { media_type: 'image/png', data: string(image).replace(/^data:[^,]*,/, '') } }]
}

function toolsIn(entry: JsonObject): ToolDefinition[] {
  return objects(entry.functionDeclarations ?? [entry.function ?? entry])
    .filter(({ name }) => name)
    .map((tool) => ({
      name: string(tool.name),
      parameters: object(tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema),
    }))
}

function choiceOf({ tool_choice, toolConfig }: JsonObject): ToolChoice {
  const choice = object(tool_choice ?? object(toolConfig).functionCallingConfig)
  const name = string(object(choice.function ?? choice).name ?? [choice.allowedFunctionNames].flat()[0])
  if (name) return { name }
  return string(choice.type ?? choice.mode ?? tool_choice).toLowerCase() === 'none' ? 'none' : 'auto'
}
