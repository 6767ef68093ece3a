// A hosted web search, as each vendor reports one. Its first source is cited for the whole text.
import type { JsonObject } from '#shared/json.ts'
import type { FullAnswer, Search } from './answer.ts'

/** What Anthropic's blocks hold in place of a page. It refuses any other. */
export const ENCRYPTED_PAGE = 'ZW5jcnlwdGVk'

export function anthropicSearch({ query, sources }: Search): [call: JsonObject, result: JsonObject] {
  const content = sources.map((source) => ({ type: 'web_search_result', ...source, encrypted_content: ENCRYPTED_PAGE }))
  return [
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query } },
    { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content },
  ]
}

export function anthropicCitations({ search }: FullAnswer): JsonObject[] | undefined {
  const fields = { type: 'web_search_result_location', cited_text: 'As the page says', encrypted_index: ENCRYPTED_PAGE }
  return search?.sources.slice(0, 1).map((source) => ({ ...fields, ...source }))
}

/** OpenAI lists the sources only where `include` asks for them. */
export function openaiSearch({ query, sources }: Search, request: JsonObject | undefined): JsonObject {
  const lists = Array.isArray(request?.include) && request.include.includes('web_search_call.action.sources')
  const action = {
    type: 'search',
    query,
    sources: lists ? sources.map(({ url }) => ({ type: 'url', url })) : undefined,
  }
  return { type: 'web_search_call', id: 'ws_1', status: 'completed', action }
}

export function openaiCitations({ search, text }: FullAnswer): JsonObject[] {
  const span = { start_index: 0, end_index: Array.from(text.join('')).length }
  return search?.sources.slice(0, 1).map((source) => ({ type: 'url_citation', ...source, ...span })) ?? []
}

export function googleGrounding({ search, text }: FullAnswer): JsonObject | undefined {
  const segment = { endIndex: Buffer.byteLength(text.join('')), text: text.join('') }
  return (
    search && {
      webSearchQueries: [search.query],
      groundingChunks: search.sources.map(({ url, title }) => ({ web: { uri: url, title } })),
      groundingSupports: [{ segment, groundingChunkIndices: [0] }],
    }
  )
}
