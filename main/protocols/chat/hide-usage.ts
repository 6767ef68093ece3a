// The gateway asks every stream for usage, to price it. A client that did not ask may fail on a chunk with no choices.
import { isObject, type JsonObject } from '#shared/json.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import { object, objects } from '../reading/loose.ts'

const USAGE = /"usage"\s*:\s*\{/
const NO_CHOICES = /"choices"\s*:\s*\[\s*\]/

const asksForUsage = ({ stream_options }: JsonObject): boolean => object(stream_options).include_usage === true

/** Returns a filter if only the gateway asked for usage. An OpenRouter client asks with `usage.include`. */
export function usageFilter(asked: JsonObject, sent: JsonObject): ((frame: string) => string) | undefined {
  return asksForUsage(sent) && !asksForUsage(asked) && !object(asked.usage).include ? withoutUsage : undefined
}

function withoutUsage(frame: string): string {
  if (!USAGE.test(frame)) return frame
  // Frames that lack the blank line between them arrive as one.
  const lines = frame.split('\n').flatMap(lineWithoutUsage).join('\n')
  return lines.includes('data:') ? lines : ''
}

function lineWithoutUsage(line: string): string[] {
  if (!line.startsWith('data:') || !USAGE.test(line)) return [line]
  if (NO_CHOICES.test(line)) return []
  const chunk = parseBounded(line.slice(5))
  if (!isObject(chunk) || !chunk.usage) return [line]
  return objects(chunk.choices).length > 0 ? [`data: ${JSON.stringify({ ...chunk, usage: undefined })}`] : []
}
