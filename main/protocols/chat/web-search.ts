// A Chat Completions client's web search. A model of this protocol is never asked for one: most servers would ignore it.
import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import { type Reply, textOf, type WebSearch } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import { asObject, type DroppedFields, optional } from '../serving/fields.ts'
import { writeCitations } from '../serving/openai-citations.ts'
import { citationsOf, isEveryTool, readLocation, withoutTools } from '../serving/web-search.ts'

const OPTION_FIELDS = new Set(['type', 'user_location'])

/** OpenAI has `web_search_options`. OpenRouter, Zhipu and Groq each have a type of tool. */
export function isSearchTool({ type }: JsonObject): boolean {
  return /^(?:openrouter:web|web|browser)_search$/.test(string(type))
}

export function onlySearches({ web_search_options, tools }: JsonObject): boolean {
  return Array.isArray(tools) && tools.length > 0 ? isEveryTool(tools, isSearchTool) : Boolean(web_search_options)
}

export function readSearch({ web_search_options, tools }: JsonObject, dropped: DroppedFields): WebSearch | undefined {
  const options = optional(asObject, web_search_options, 'web_search_options') ?? objects(tools).find(isSearchTool)
  if (!options) return undefined
  dropped.unknown(options, OPTION_FIELDS, 'web_search.')
  return { location: readLocation(object(options.user_location).approximate) }
}

export function withoutSearch(body: JsonObject): JsonObject {
  return withoutTools(body.web_search_options ? { ...body, web_search_options: undefined } : body, isSearchTool)
}

/** Annotations are the protocol's only place for sources, so a reply that cites nothing lists them all, at its start. */
export function writeAnnotations(reply: Reply): OpenAI.ChatCompletionMessage.Annotation[] | undefined {
  const searches = reply.content.filter((block) => block.type === 'search')
  if (searches.length === 0) return undefined
  const cited = citationsOf(reply)
  const found = searches.flatMap(({ sources }) => sources.map((source) => ({ ...source, start: 0, end: 0 })))
  const citations = writeCitations(cited.length > 0 ? cited : found, textOf(reply.content))
  return citations.map((url_citation) => ({ type: 'url_citation', url_citation }))
}
