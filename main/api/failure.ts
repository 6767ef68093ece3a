import { ORPCError } from '@orpc/server'
import type { App } from '#main/app.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { asModelbayError, type ErrorInfo, ModelbayError } from '#shared/errors.ts'

/** What the window is told of anything thrown. oRPC's own validation errors quote the input, so they are replaced. */
export function toFailure(thrown: unknown, log: App['log']): ORPCError<string, ErrorInfo> {
  const badInput = thrown instanceof ORPCError && thrown.code === 'BAD_REQUEST'
  const error = badInput ? new ModelbayError('INPUT_INVALID') : asModelbayError(thrown)
  if (error.code === 'INTERNAL_ERROR') log.error({ err: error.cause }, 'A request from the window failed')
  return new ORPCError(error.code, {
    status: traitsOf(error.code).status,
    message: error.message,
    data: error.toJSON(),
  })
}
