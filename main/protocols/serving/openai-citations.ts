// Citations as Chat Completions and Responses have them. OpenAI counts code points, where JavaScript counts UTF-16 units.
import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { Citation } from '#shared/neutral.ts'
import { count, object, string } from '../reading/loose.ts'
import type { ReplyBuilder } from '../reading/reply-builder.ts'

type UrlCitation = OpenAI.ChatCompletionMessage.Annotation.URLCitation

const SURROGATE_PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g

/** Chat Completions nests an annotation's fields, and Responses does not. */
export function readAnnotations(annotations: JsonObject[], text: string, reply: ReplyBuilder): void {
  if (annotations.length === 0) return
  const pairs = pairsIn(text)
  const offsetOf = (index: unknown): number => {
    const points = count(index) ?? 0
    return points + pairs.findLastIndex((at, earlier) => at - earlier < points) + 1
  }
  for (const annotation of annotations) {
    if (annotation.type !== 'url_citation') continue
    const { url, title, start_index, end_index } = object(annotation.url_citation ?? annotation)
    reply.citations.add(
      { url: string(url), title: string(title) },
      text.slice(offsetOf(start_index), offsetOf(end_index)),
    )
  }
}

export function writeCitations(citations: readonly Citation[], text: string): UrlCitation[] {
  if (citations.length === 0) return []
  const pairs = pairsIn(text)
  const indexOf = (offset: number): number => offset - pairs.findLastIndex((at) => at < offset) - 1
  return citations.map(({ url, title, start, end }) => ({
    url,
    title,
    start_index: indexOf(start),
    end_index: indexOf(end),
  }))
}

function pairsIn(text: string): number[] {
  return Array.from(text.matchAll(SURROGATE_PAIR), ({ index }) => index)
}
