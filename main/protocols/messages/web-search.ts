// Anthropic's hosted web search, in both directions.
import { randomUUID } from 'node:crypto'
import type { Anthropic } from '@anthropic-ai/sdk'
import type { JsonObject } from '#shared/json.ts'
import type { Citation, SearchBlock, WebSearch } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ReplyBuilder } from '../reading/reply-builder.ts'
import { asCount, type DroppedFields, optional } from '../serving/fields.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { queryOf, readDomains, readLocation, withoutTools } from '../serving/web-search.ts'

export const SEARCH_NAME = 'web_search'

const TOOL_FIELDS = new Set(['type', 'name', 'allowed_domains', 'blocked_domains', 'max_uses', 'user_location'])
const OWN_ID = 'srvtoolu_modelbay'
/** Stands where Anthropic has the encrypted page, which it checks if a client sends the block back. */
const NOT_ENCRYPTED = ownSignature()

export function isSearchTool({ type }: JsonObject): boolean {
  return string(type).startsWith('web_search_')
}

export function readSearchTool(tool: JsonObject, dropped: DroppedFields): WebSearch {
  dropped.unknown(tool, TOOL_FIELDS, 'web_search.')
  return {
    allowed_domains: readDomains(tool.allowed_domains, 'allowed_domains'),
    blocked_domains: readDomains(tool.blocked_domains, 'blocked_domains'),
    max_uses: optional(asCount, tool.max_uses, 'max_uses'),
    location: readLocation(tool.user_location),
  }
}

/** The first version of the tool, since later ones need newer models. */
export function writeSearchTool(search: WebSearch): Anthropic.WebSearchTool20250305 {
  const { allowed_domains, blocked_domains, max_uses, location } = search
  return {
    type: 'web_search_20250305',
    name: SEARCH_NAME,
    allowed_domains,
    // Anthropic takes one list or the other.
    blocked_domains: allowed_domains ? undefined : blocked_domains,
    max_uses,
    user_location: location && { type: 'approximate', ...location },
  }
}

/** Returns a function that finds searches in a reply's Anthropic-only blocks. Call it with each whole one. */
export function createSearchReader(reply: ReplyBuilder): (block: JsonObject) => void {
  const queries = new Map<unknown, string>()
  return ({ type, id, input, tool_use_id, content }) => {
    if (type === 'server_tool_use') queries.set(id, string(object(input).query))
    if (type !== 'web_search_tool_result') return
    reply.addSearch({
      queries: [queries.get(tool_use_id) ?? ''],
      sources: objects(content).map(({ url, title }) => ({ url: string(url), title: string(title) })),
      failed: !Array.isArray(content),
    })
  }
}

export function readCitations(citations: JsonObject[], passage: string, reply: ReplyBuilder): void {
  for (const { url, title, cited_text } of citations)
    reply.citations.add({ url: string(url), title: string(title) }, passage, string(cited_text))
}

export function writeSearch(
  search: SearchBlock,
): [Anthropic.ServerToolUseBlockParam, Anthropic.WebSearchToolResultBlockParam] {
  const id = OWN_ID + randomUUID().replaceAll('-', '')
  const results = search.sources.map((source): Anthropic.WebSearchResultBlock => ({
    type: 'web_search_result',
    ...source,
    encrypted_content: NOT_ENCRYPTED,
    page_age: null,
  }))
  const failure = { type: 'web_search_tool_result_error', error_code: 'unavailable' } as const
  return [
    { type: 'server_tool_use', id, name: SEARCH_NAME, input: { query: queryOf(search) } },
    { type: 'web_search_tool_result', tool_use_id: id, content: search.failed ? failure : results },
  ]
}

/** Anthropic's citations belong to a whole block, so each page is listed once. */
export function writeCitations(citations: readonly Citation[]): Anthropic.CitationsWebSearchResultLocation[] {
  const distinct = new Map(citations.map((cited) => [`${cited.url} ${cited.quote}`, cited]))
  return Array.from(distinct.values(), ({ url, title, quote = '' }) => ({
    type: 'web_search_result_location',
    url,
    title,
    cited_text: quote,
    encrypted_index: NOT_ENCRYPTED,
  }))
}

export function withoutSearch(body: JsonObject): JsonObject {
  const isChosen = object(body.tool_choice).name === SEARCH_NAME
  return withoutTools(body, isSearchTool, isChosen ? { tool_choice: undefined } : {})
}

/**
 * Removes the searches and citations that Modelbay wrote from another vendor's, since Anthropic would refuse them.
 * Returns the same array if there are none.
 */
export function withoutOwnSearches(messages: JsonObject[]): JsonObject[] {
  const isOwn = (block: unknown): boolean => {
    const { type, id, tool_use_id, citations } = object(block)
    if (citations) return objects(citations)[0]?.encrypted_index === NOT_ENCRYPTED
    return (
      (type === 'server_tool_use' || type === 'web_search_tool_result') && string(id ?? tool_use_id).startsWith(OWN_ID)
    )
  }
  const hasOwn = ({ content }: JsonObject): boolean => Array.isArray(content) && content.some(isOwn)
  if (!messages.some(hasOwn)) return messages
  return messages.flatMap((message) => {
    if (!hasOwn(message)) return [message]
    const content = objects(message.content).flatMap((block) => {
      if (!isOwn(block)) return [block]
      return block.type === 'text' ? [{ ...block, citations: undefined }] : []
    })
    return content.length > 0 ? [{ ...message, content }] : []
  })
}
