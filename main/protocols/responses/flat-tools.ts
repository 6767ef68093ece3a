// Other protocols have only functions, in one flat list. A custom tool becomes a function with one string parameter,
// and a namespace becomes a prefix of the name. FlatTools remembers the originals, so that calls can be translated
// back.
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ToolDefinition } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import { asName, asObjects, asString, type DroppedFields, nameOf, optional, untranslatable } from '../serving/fields.ts'
import { forcedTool, type ToolUse, toolUse, allowedTools, readFunction } from '../serving/openai-requests.ts'

export interface ClientTool {
  name: string
  namespace?: string
  kind: 'function' | 'custom' | 'search'
}

const SEARCH = 'tool_search'

const isCallable = ({ type }: JsonObject): boolean => type === 'function' || type === 'custom'

export class FlatTools {
  readonly #dropped: DroppedFields
  /** Both maps are keyed by the flattened name. */
  readonly #definitions = new Map<string, ToolDefinition>()
  readonly #origins = new Map<string, ClientTool>()

  constructor(dropped: DroppedFields) {
    this.#dropped = dropped
  }

  add(tools: JsonObject[]): void {
    for (const tool of tools) {
      if (tool.type !== 'namespace') this.#addTool(tool)
      else {
        const namespace = asName(tool.name, "A namespace's name")
        if (tool.description) this.#dropped.add('tools.namespace.description')
        for (const inner of asObjects(tool.tools, "A namespace's tools")) this.#addTool(inner, namespace)
      }
    }
  }

  /** The flat name of the tool that a call or a choice refers to. */
  nameFor({ name, namespace }: JsonObject): string {
    return this.#flatName(asName(name, "A tool's name"), optional(asString, namespace, 'namespace') || undefined)
  }

  /** The flat names of some tools that have been added. */
  namesOf(tools: JsonObject[], namespace?: unknown): string[] {
    return tools.flatMap((tool) => {
      if (tool.type === 'namespace') return this.namesOf(objects(tool.tools), tool.name)
      return isCallable(tool) ? [this.nameFor({ name: tool.name, namespace })] : []
    })
  }

  /** The tools that a search found are offered with the others, so its result need only name them. */
  describeFound(tools: JsonObject[]): string {
    return `Tools found, which you can now call: ${this.namesOf(tools).join(', ') || 'none'}`
  }

  get searchName(): string {
    return this.#flatName(SEARCH, undefined)
  }

  origin(name: string): ClientTool {
    return this.#origins.get(name) ?? { name, kind: 'function' }
  }

  toolUse(choice: unknown): ToolUse {
    const tools = [...this.#definitions.values()]
    if (!isObject(choice)) return toolUse(tools, choice)
    if (isCallable(choice)) return forcedTool(tools, this.nameFor(choice))
    if (choice.type !== 'allowed_tools') throw untranslatable(`A tool_choice of type ${nameOf(choice.type)}`)
    const allowed = asObjects(choice.tools, 'tool_choice.tools').filter(isCallable)
    return allowedTools(
      tools,
      allowed.map((tool) => this.nameFor(tool)),
      choice.mode,
    )
  }

  #addTool(tool: JsonObject, namespace?: string): void {
    if (tool.type === 'function') return this.#define('function', tool, namespace)
    if (tool.type === 'custom') return this.#define('custom', asFunction(tool), namespace)
    // Codex keeps its MCP tools behind a search that it runs itself.
    if (tool.type === SEARCH && tool.execution === 'client')
      return this.#define('search', { name: SEARCH, description: tool.description, parameters: tool.parameters })
    this.#dropped.hostedTool(`tools.${nameOf(asName(tool.type, 'tools[].type'))}`)
  }

  #define(kind: ClientTool['kind'], fields: JsonObject, namespace?: string): void {
    const definition = readFunction(fields, this.#dropped)
    const name = this.#flatName(definition.name, namespace)
    this.#origins.set(name, { name: definition.name, namespace, kind })
    this.#definitions.set(name, { ...definition, name })
  }

  #flatName(name: string, namespace: string | undefined): string {
    for (let flat = namespace ? `${namespace}__${name}` : name; ; flat += '_') {
      const holder = this.#origins.get(flat)
      if (!holder || (holder.name === name && holder.namespace === namespace)) return flat
    }
  }
}

function asFunction({ format, ...tool }: JsonObject): JsonObject {
  const { syntax, definition } = object(format)
  const grammar = definition ? ` It must match this ${string(syntax)} grammar:\n${string(definition)}` : ''
  const input = { type: 'string', description: `The tool's whole input, as plain text.${grammar}` }
  return { ...tool, parameters: { type: 'object', properties: { input }, required: ['input'] } }
}

/** The string in a call of a custom tool. A model that misnames its one argument is still understood. */
export function customInput(input: JsonObject): string {
  const values = Object.values(input)
  const text = values.length === 1 ? values[0] : input.input
  return typeof text === 'string' ? text : JSON.stringify(input)
}
