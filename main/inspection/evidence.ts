import { scrub } from '#main/log/scrub.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { Sentence } from '#shared/inspection.ts'

const QUOTED_LENGTH = 200

/** `key` is one of the check's own sentences, or a common one. */
export const say = (key: string, params?: Sentence['params']): Sentence => ({ key, params })

/** An endpoint's words on one short line, for evidence. */
export function quote(text: string): string {
  const line = text
    .slice(0, QUOTED_LENGTH * 4)
    .replaceAll(/\s+/g, ' ')
    .trim()
  return (line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH)}…` : line).toWellFormed()
}

/** A failed request, as evidence. */
export function failureOf(error: ModelbayError): Sentence {
  const said = quote(debugRecordOf(error)?.said ?? '')
  return said ? say('failed_saying', { code: error.code, said }) : say('failed_with', { code: error.code })
}

/** What an SDK threw on reading a reply, as evidence. */
export function sdkErrorOf(thrown: unknown, secrets: readonly string[]): Sentence {
  return say('threw', { said: quote(scrub(thrown instanceof Error ? thrown.message : String(thrown), secrets)) })
}
