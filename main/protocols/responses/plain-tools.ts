// For a Responses server that takes only plain functions. A client's namespaced and custom tools are flattened as
// translation flattens them, and the calls in the reply get their own names and types back.
import { isObject, type JsonObject } from '#shared/json.ts'
import type { MendedOptions } from '../options/common-options.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import { object, objects, string } from '../reading/loose.ts'
import { mapParts, type Reshaped } from '../reshaping/body-format.ts'
import { mapAt } from '../sending/paths.ts'
import type { Note } from '../sending/request-format.ts'
import { portableName } from '../sending/tool-aliases.ts'
import { DroppedFields } from '../serving/fields.ts'
import { readArguments } from '../serving/openai-requests.ts'
import { eventFrame } from '../serving/streams.ts'
import { type ClientTool, customInput, FlatTools } from './flat-tools.ts'

const isClientSearch = ({ type, execution }: JsonObject): boolean =>
  string(type).startsWith('tool_search') && execution === 'client'

/** Whether a tool, or an item of the history, must be flattened before a plain server accepts it. */
const needsFlattening = (item: JsonObject): boolean =>
  /^(namespace|custom|additional_tools)/.test(string(item.type)) || Boolean(item.namespace) || isClientSearch(item)

export function withPlainTools(
  given: JsonObject,
  { flat_tools, omit_tools = [] }: MendedOptions,
  note: Note,
): Reshaped {
  const tools = objects(given.tools)
  const kept = tools.filter(({ type }) => !omit_tools.includes(string(type)))
  // With no tool left, the model would answer from memory, and the client would take that for the tool's work.
  const omits = kept.length > 0 && kept.length < tools.length
  if (omits) for (const tool of tools) if (!kept.includes(tool)) note('dropped', `tools.${string(tool.type)}`)
  const body = omits ? { ...given, tools: kept } : given
  if (!flat_tools || ![...kept, ...objects(body.input)].some(needsFlattening)) return { body }
  note('rewritten', 'flat_tools')
  return flattened(body)
}

function flattened(body: JsonObject): Reshaped {
  const flat = new FlatTools(new DroppedFields())
  const plain = objects(body.tools).filter((tool) => !needsFlattening(tool))
  const functions = plain.filter(({ type }) => type === 'function')
  const items = objects(body.input)
  flat.add([...functions, ...objects(body.tools).filter(needsFlattening)])
  for (const item of items) if (item.type === 'additional_tools' || isClientSearch(item)) flat.add(objects(item.tools))

  const taken = new Set(functions.map(({ name }) => name))
  const added = (flat.toolUse(undefined).tools ?? []).filter(({ name }) => !taken.has(name))
  const asFunction = (tool: JsonObject): JsonObject =>
    needsFlattening(tool) ? { type: 'function', name: portableName(flat.nameFor(tool)) } : tool
  const choice = body.tool_choice
  const tools = [
    ...plain,
    ...added.map((tool) => ({
      type: 'function',
      ...tool,
      name: portableName(tool.name),
      strict: tool.strict ?? false,
    })),
  ]
  return {
    body: {
      ...body,
      tools: tools.length > 0 ? tools : undefined,
      tool_choice: isObject(choice) ? mapParts(asFunction(choice), 'tools', asFunction) : choice,
      input: Array.isArray(body.input) ? items.flatMap((item) => flatItem(item, flat)) : body.input,
    },
    restore: new CallRestorer(new Map(added.map(({ name }) => [portableName(name), flat.origin(name)]))),
  }
}

function flatItem(item: JsonObject, flat: FlatTools): JsonObject[] {
  if (!needsFlattening(item)) return [item]
  const { type, call_id } = item
  const call = (name: string, input: unknown): JsonObject[] => [
    { type: 'function_call', call_id, name: portableName(name), arguments: JSON.stringify(input) },
  ]
  const result = (output: unknown): JsonObject[] => [{ type: 'function_call_output', call_id, output }]
  switch (type) {
    case 'function_call':
      return [{ ...item, name: portableName(flat.nameFor(item)), namespace: undefined }]
    case 'custom_tool_call':
      return call(flat.nameFor(item), { input: item.input })
    case 'tool_search_call':
      return call(flat.searchName, object(item.arguments))
    case 'function_call_output':
    case 'custom_tool_call_output':
      return result(item.output)
    case 'tool_search_output':
      return result(flat.describeFound(objects(item.tools)))
    case 'additional_tools':
      return []
    default:
      return [item]
  }
}

/** Turns the calls of flattened tools in one reply back into calls of the client's own. */
class CallRestorer {
  readonly #origins: ReadonlyMap<string, ClientTool>
  /** The tools that are being called in a stream, by the call's place in the output. */
  readonly #calling = new Map<unknown, ClientTool | undefined>()

  constructor(origins: ReadonlyMap<string, ClientTool>) {
    this.#origins = origins
  }

  document(text: string): string {
    return JSON.stringify(this.#response(parseBounded(text)))
  }

  frames(text: string): string {
    return text
      .split(/(?<=\n\n)/)
      .map((frame) => (frame.includes('function_call') ? this.#frame(frame) : frame))
      .join('')
  }

  #frame(frame: string): string {
    const event = parseBounded(/^data:(.*)$/m.exec(frame)?.[1] ?? '')
    if (!isObject(event)) return frame
    const type = string(event.type) || (/^event: ?(.*)$/m.exec(frame)?.[1] ?? '')
    if (isObject(event.item)) {
      this.#calling.set(event.output_index, this.#origins.get(string(event.item.name)))
      return eventFrame({ ...event, type, item: this.#item(event.item) })
    }
    if (event.response) return eventFrame({ ...event, type, response: this.#response(event.response) })
    const tool = type.startsWith('response.function_call_arguments') && this.#calling.get(event.output_index)
    if (!tool) return frame
    const isDone = type.endsWith('.done')
    if (tool.kind === 'function') return isDone ? eventFrame({ ...event, type, name: tool.name }) : frame
    // A custom tool's input is known only when its arguments are whole.
    if (tool.kind === 'search' || !isDone) return ''
    const input = customInput(readArguments(event.arguments, 'arguments'))
    const { item_id, output_index, sequence_number } = event
    const address = { item_id, output_index, sequence_number }
    return (
      eventFrame({ type: 'response.custom_tool_call_input.delta', ...address, delta: input }) +
      eventFrame({ type: 'response.custom_tool_call_input.done', ...address, input })
    )
  }

  #response(response: unknown): JsonObject {
    return mapAt(object(response), 'output', (output) => objects(output).map((item) => this.#item(item)))
  }

  #item(item: JsonObject): JsonObject {
    const tool = item.type === 'function_call' && this.#origins.get(string(item.name))
    if (!tool) return item
    const { name, namespace, kind } = tool
    if (kind === 'function') return { ...item, name, namespace }
    const input = readArguments(item.arguments, 'arguments')
    if (kind === 'search')
      return { ...item, type: 'tool_search_call', execution: 'client', name: undefined, arguments: input }
    const text = item.arguments ? customInput(input) : ''
    return { ...item, type: 'custom_tool_call', name, namespace, input: text, arguments: undefined }
  }
}
