// Grounding with Google Search, in both directions.
import type { GroundingMetadata } from '@google/genai'
import type { JsonObject } from '#shared/json.ts'
import { type Reply, textOf, type WebSearch } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'
import type { ReplyBuilder } from '../reading/reply-builder.ts'
import { without } from '../sending/paths.ts'
import type { DroppedFields } from '../serving/fields.ts'
import { citationsOf, readDomains } from '../serving/web-search.ts'
import { camelCased, eitherSpelling, fieldsOf, listOf } from './spelling.ts'

/** The search tool's name, and its older one. */
export const SEARCH_FIELDS = ['googleSearch', 'googleSearchRetrieval']

const TOOL_FIELDS = eitherSpelling(['excludeDomains'])

/** One entry of `tools` may hold several tools. */
export function searchToolIn(entry: JsonObject): unknown {
  const { googleSearch, googleSearchRetrieval } = camelCased(entry)
  return googleSearch ?? googleSearchRetrieval ?? undefined
}

export function isSearchTool(entry: JsonObject): boolean {
  return searchToolIn(entry) !== undefined && objects(camelCased(entry).functionDeclarations).length === 0
}

export function readSearchTool(tool: unknown, dropped: DroppedFields): WebSearch {
  dropped.unknown(object(tool), TOOL_FIELDS, 'web_search.')
  return { blocked_domains: readDomains(fieldsOf(tool, 'googleSearch').excludeDomains, 'excludeDomains') }
}

export function withoutSearch(body: JsonObject): JsonObject {
  const entries = listOf(body.tools ?? [], 'tools')
  if (!entries.some(searchToolIn)) return body
  const tools = entries.filter((entry) => !isSearchTool(entry)).map((entry) => without(entry, ...SEARCH_FIELDS))
  return without({ ...body, tools }, 'toolConfig.includeServerSideToolInvocations')
}

/** The same metadata also reports a search of stored files, which has no web sources. */
export function readGrounding(metadata: JsonObject, reply: ReplyBuilder): void {
  const sources = objects(metadata.groundingChunks)
    .map(({ web }) => object(web))
    .map(({ uri, title }) => ({ url: string(uri), title: string(title) }))
  for (const { segment, groundingChunkIndices: indices } of objects(metadata.groundingSupports)) {
    for (const index of Array.isArray(indices) ? indices : []) {
      const source = sources[Number(index)]
      if (source) reply.citations.add(source, string(object(segment).text))
    }
  }
  const queries = Array.isArray(metadata.webSearchQueries) ? metadata.webSearchQueries.map(string) : []
  const billed = new Set(queries.filter(Boolean)).size
  if (queries.length > 0 || sources.some(({ url }) => url)) reply.addSearch({ queries, sources, billed })
}

/** Google measures a segment in bytes. */
export function writeGrounding(reply: Reply): GroundingMetadata | undefined {
  const searches = reply.content.filter((block) => block.type === 'search')
  if (searches.length === 0) return undefined
  const citations = citationsOf(reply)
  const titles = new Map(
    [...searches.flatMap(({ sources }) => sources), ...citations].map(({ url, title }) => [url, title]),
  )
  const urls = [...titles.keys()]
  const text = textOf(reply.content)
  const passages = Map.groupBy(
    citations.filter(({ start, end }) => end > start),
    ({ start, end }) => `${start} ${end}`,
  )
  return {
    webSearchQueries: searches.flatMap(({ queries }) => queries),
    groundingChunks: Array.from(titles, ([uri, title]) => ({ web: { uri, title } })),
    groundingSupports: Array.from(passages.values(), (cited) => {
      const { start, end } = cited[0] ?? {}
      const passage = text.slice(start, end)
      const startIndex = Buffer.byteLength(text.slice(0, start))
      return {
        segment: { startIndex, endIndex: startIndex + Buffer.byteLength(passage), text: passage },
        groundingChunkIndices: [...new Set(cited.map(({ url }) => urls.indexOf(url)))],
      }
    }),
  }
}
