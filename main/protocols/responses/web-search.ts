// OpenAI's hosted web search, in both directions.
import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { SearchBlock, WebSearch } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ReplyBuilder } from '../reading/reply-builder.ts'
import { asObject, type DroppedFields, optional } from '../serving/fields.ts'
import { ownId } from '../serving/openai-replies.ts'
import { queryOf, readDomains, readLocation, withoutTools } from '../serving/web-search.ts'

/** Without this in `include`, a search does not list its sources. */
export const SEARCH_SOURCES = 'web_search_call.action.sources'

const TOOL_FIELDS = new Set(['type', 'filters', 'user_location'])

export function isSearchTool({ type }: JsonObject): boolean {
  return string(type).startsWith('web_search')
}

export function readSearchTool(tool: JsonObject, dropped: DroppedFields): WebSearch {
  dropped.unknown(tool, TOOL_FIELDS, 'web_search.')
  const filters = optional(asObject, tool.filters, 'filters') ?? {}
  return {
    allowed_domains: readDomains(filters.allowed_domains, 'filters.allowed_domains'),
    // The second spelling is xAI's.
    blocked_domains: readDomains(filters.blocked_domains ?? filters.excluded_domains, 'filters.blocked_domains'),
    location: readLocation(tool.user_location),
  }
}

export function writeSearchTool({ allowed_domains, location }: WebSearch): OpenAI.Responses.WebSearchTool {
  return {
    type: 'web_search',
    filters: allowed_domains && { allowed_domains },
    user_location: location && { type: 'approximate', ...location },
  }
}

export function withoutSearch(body: JsonObject): JsonObject {
  const include = Array.isArray(body.include) ? body.include.filter((name) => name !== SEARCH_SOURCES) : []
  return withoutTools(body, isSearchTool, { include: include.length > 0 ? include : undefined })
}

/** The same kind of item also reports that the model opened a page, which is no search. */
export function isSearch({ type, action }: JsonObject): boolean {
  return type === 'web_search_call' && (object(action).type ?? 'search') === 'search'
}

export function readSearch(item: JsonObject, reply: ReplyBuilder): void {
  if (!isSearch(item)) return
  const { query, queries, sources } = object(item.action)
  reply.addSearch({
    queries: Array.isArray(queries) && queries.length > 0 ? queries.map(string) : [string(query)],
    sources: Array.isArray(sources)
      ? objects(sources).map(({ url, title }) => ({ url: string(url), title: string(title) }))
      : undefined,
    failed: item.status === 'failed',
  })
}

export function writeSearch(search: SearchBlock): JsonObject & { id: string; type: string } {
  const sources = search.sources.map(({ url }) => ({ type: 'url' as const, url }))
  // Older clients read `query` alone.
  const action = { type: 'search' as const, query: queryOf(search), queries: search.queries, sources }
  return {
    id: ownId('ws_'),
    type: 'web_search_call',
    status: search.failed ? 'failed' : 'completed',
    action,
  } satisfies OpenAI.Responses.ResponseFunctionWebSearch
}
