import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Reply } from '#shared/neutral.ts'

/** Why a reply holds no answer, or undefined where it has text, a tool call or a refusal. */
export function emptinessOf({
  content,
  stop_reason,
}: Pick<Reply, 'content' | 'stop_reason'>): ModelbayError | undefined {
  const answered = content.some(
    (block) =>
      block.type === 'tool_call' || ((block.type === 'text' || block.type === 'refusal') && block.text.trim() !== ''),
  )
  if (answered) return undefined
  if (stop_reason === 'max_tokens') return new ModelbayError('MODEL_OUTPUT_TRUNCATED')
  const filtered = stop_reason === 'content_filter' || stop_reason === 'refusal'
  return new ModelbayError(filtered ? 'MODEL_CONTENT_BLOCKED' : 'MODEL_EMPTY_OUTPUT')
}

const JSON_MODE =
  /\b(?:response_?(?:format|json_?schema|schema|mime_?type)|json[_ ]?(?:object|schema|mode)|text\W{1,3}format|output_(?:config|format)|structured[_ ]output)/i

export function refusesJsonMode(error: ModelbayError): boolean {
  return error instanceof EndpointError && error.refuses(JSON_MODE)
}
