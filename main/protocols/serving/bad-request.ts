import { ModelbayError } from '#shared/errors.ts'

/** `problem` is in English, for the client's programmer. It may name fields and types, but quotes no content. */
export function badRequest(problem: string): ModelbayError {
  return new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'bad_request', params: { problem } })
}
