// What the protocols have in common when they serve a client's web search.
import type { JsonObject } from '#shared/json.ts'
import type { Citation, ModelRequest, Reply, SearchBlock, WebSearch } from '#shared/neutral.ts'
import { object, objects } from '../reading/loose.ts'
import { unlessEmpty } from '../sending/body.ts'
import { asObject, asString, asStrings, optional } from './fields.ts'

type ToolUse = Pick<ModelRequest, 'tools' | 'tool_choice'>

export function isEveryTool(tools: unknown, isSearchTool: (tool: JsonObject) => boolean): boolean {
  return Array.isArray(tools) && tools.length > 0 && tools.every((tool) => isSearchTool(object(tool)))
}

/** Removes the search tools, and sets the fields of `rest`. Returns the same body if it has none. */
export function withoutTools(
  body: JsonObject,
  isSearchTool: (tool: JsonObject) => boolean,
  rest?: JsonObject,
): JsonObject {
  const tools = objects(body.tools)
  return tools.some(isSearchTool) ? { ...body, tools: tools.filter((tool) => !isSearchTool(tool)), ...rest } : body
}

/** `tool_choice` also governs the search: `none` drops it, and `required` forces it if there is no other tool. */
export function withSearch(use: ToolUse, search: WebSearch | undefined): ToolUse & Pick<ModelRequest, 'web_search'> {
  if (!search || use.tool_choice === 'none') return use
  if (use.tools?.length) return { ...use, web_search: search }
  return { web_search: use.tool_choice === 'required' ? { ...search, required: true } : search }
}

/** An empty list restricts nothing. */
export function readDomains(value: unknown, at: string): string[] | undefined {
  const domains = optional(asStrings, value, at)
  return domains?.length ? domains : undefined
}

export function readLocation(value: unknown): WebSearch['location'] {
  const fields: JsonObject = optional(asObject, value, 'user_location') ?? {}
  const part = (name: string): string | undefined => optional(asString, fields[name], `user_location.${name}`)
  return unlessEmpty({
    city: part('city'),
    region: part('region'),
    country: part('country'),
    timezone: part('timezone'),
  })
}

/** For a protocol that has one query for each search. */
export function queryOf({ queries }: SearchBlock): string {
  return queries.join('; ')
}

/** All of a reply's citations, placed in its joined text. */
export function citationsOf({ content }: Reply): Citation[] {
  let offset = 0
  return content.flatMap((block) => {
    if (block.type !== 'text') return []
    const before = offset
    offset += block.text.length
    return (block.citations ?? []).map((cited) => ({ ...cited, start: before + cited.start, end: before + cited.end }))
  })
}
